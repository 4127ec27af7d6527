package dev.lapse.cli.lab;

import dev.lapse.cli.remote.Wire;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A numbered run of the lab's keys. Knowing every name lets the lab remove its own keys and no others. */
record Keys(String group, int from, int to) {
    private static final int BATCH = 1000;

    int size() {
        return to - from;
    }

    String name(int number) {
        return "lapse-lab:" + group + ":" + number;
    }

    Keys slice(int start, int end) {
        return new Keys(group, start, end);
    }

    /** Runs a command on each key, with the options after the key's name, and returns the replies. */
    List<@Nullable Object> each(Wire node, String command, Object... options) {
        return each(node, number -> words(command, name(number), options));
    }

    List<@Nullable Object> each(Wire node, IntFunction<List<Object>> commandOfNumber) {
        List<@Nullable Object> replies = new ArrayList<>(size());
        for (int start = from; start < to; start += BATCH) {
            replies.addAll(node.pipeline(IntStream.range(start, Math.min(to, start + BATCH))
                    .mapToObj(commandOfNumber)
                    .toList()));
        }
        return replies;
    }

    /** How many of the keys give a reply other than nil or 0. */
    long countAnswering(Wire node, String command, Object... options) {
        Predicate<@Nullable Object> answered = reply -> reply != null && !Objects.equals(reply, 0L);
        return each(node, command, options).stream().filter(answered).count();
    }

    private static List<Object> words(String command, String key, Object... options) {
        List<Object> words = new ArrayList<>(List.of(command, key));
        words.addAll(List.of(options));
        return words;
    }
}
