package dev.lapse.ratis;

import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Lists as one line of text, in small files and in messages. */
final class Words {
    private Words() {}

    static String join(Collection<?> items) {
        return items.stream().map(String::valueOf).collect(Collectors.joining(" "));
    }

    static <T> List<T> split(String line, Function<String, T> parse) {
        return line.isEmpty()
                ? List.of()
                : Stream.of(line.split(" ")).map(parse).toList();
    }
}
