package dev.lapse.config;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Words;
import java.util.List;

/** Describes one directive. Its value is in a {@link Config}. */
public final class Setting<T> {
    final int slot;
    final Syntax<T> syntax;

    private final List<String> names;
    private final T defaultValue;
    private final String description;
    private final List<Trait> traits;

    Setting(int slot, List<String> names, Syntax<T> syntax, T defaultValue, String description, List<Trait> traits) {
        this.slot = slot;
        this.names = names;
        this.syntax = syntax;
        this.defaultValue = defaultValue;
        this.description = description;
        this.traits = traits;
    }

    public String name() {
        return names.get(0);
    }

    /** The name, and then the aliases. */
    public List<String> names() {
        return names;
    }

    public T defaultValue() {
        return defaultValue;
    }

    String description() {
        return description;
    }

    /** Reads a value as {@code CONFIG SET} takes it. Some settings keep what the text leaves out of the current value. */
    T parse(Bytes text, T current) {
        return syntax.parse(split(text), has(Trait.REPEATED) ? syntax.parse(List.of(), current) : current);
    }

    /** The value as {@code CONFIG GET} shows it, which {@code CONFIG SET} reads back as the same value. */
    Bytes format(T value) {
        Buffer text = new Buffer();
        for (Bytes word : syntax.format(value)) {
            boolean wouldSplit =
                    syntax.isList() && !word.isEmpty() && !List.of(word).equals(Words.split(word));
            (text.isEmpty() ? text : text.put(' ')).put(wouldSplit ? Bytes.of(word.quoted()) : word);
        }
        return text.view();
    }

    /** The words that one argument stands for. */
    List<Bytes> split(Bytes argument) {
        List<Bytes> words = syntax.isList() ? Words.split(argument) : List.of(argument);
        if (words == null) {
            throw new ConfigException("Unbalanced quotes in configuration line");
        }
        return words;
    }

    public boolean has(Trait trait) {
        return traits.contains(trait);
    }

    @Override
    public String toString() {
        return name();
    }
}
