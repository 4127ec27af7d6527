package dev.lapse.config;

import dev.lapse.bytes.Bytes;
import java.util.List;
import java.util.stream.Stream;

/** How a setting's value is spelled: the words after a directive's name. */
interface Syntax<T> {
    /** Some directives change only a part of the value, or add to it, so they are given the value so far. */
    T parse(List<Bytes> words, T previous);

    List<Bytes> format(T value);

    /** What may be written, for the reference page. */
    String hint();

    /** Whether the value is several words, which may also arrive as one with spaces in it. */
    default boolean isList() {
        return true;
    }

    /** The value as the words of one or more lines of a file. */
    default List<List<Bytes>> lines(T value) {
        return List.of(format(value));
    }

    /** Splits a value that is printed as plain words. */
    static List<Bytes> words(String text) {
        return Stream.of(text.split(" ", -1)).map(Bytes::of).toList();
    }

    /** A value of exactly one word. */
    interface Word<T> extends Syntax<T> {
        T read(Bytes word);

        default Bytes write(T value) {
            return Bytes.of(String.valueOf(value));
        }

        @Override
        default T parse(List<Bytes> words, T previous) {
            if (words.size() != 1) {
                throw new ConfigException("wrong number of arguments");
            }
            return read(words.get(0));
        }

        @Override
        default List<Bytes> format(T value) {
            return List.of(write(value));
        }

        @Override
        default boolean isList() {
            return false;
        }
    }
}
