package dev.lapse.simulation.cluster;

import dev.lapse.simulation.Promise;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A string that is counted up or appended to, so a write that is lost or applied twice shows in every later reply. */
final class Register extends Subject {
    private static final int MAX_LETTERS = 300_000;

    private final boolean large;

    /** More than one after a write whose outcome is unknown. */
    private Set<String> possible = Set.of("");

    Register(Fleet fleet, String key, boolean large) {
        super(fleet, key);
        this.large = large;
    }

    @Override
    void act() {
        if (fleet.dice.oneIn(4) || possible.size() > 2) {
            read();
        } else if (!large) {
            write("INCR " + key, value -> String.valueOf(Long.parseLong("0" + value) + 1), Long::valueOf);
        } else if (possible.stream().anyMatch(value -> value.length() > MAX_LETTERS)) {
            write("SET " + key + " new", value -> "new", value -> "OK");
        } else {
            String more = Character.toString(fleet.dice.nextInt('a', 'z')).repeat(fleet.dice.upTo(MAX_LETTERS));
            write("APPEND " + key + " " + more, value -> value + more, value -> (long) value.length());
        }
    }

    @Override
    void read() {
        write("GET " + key, value -> value, value -> value.isEmpty() ? null : value);
    }

    private void write(String line, UnaryOperator<String> change, Function<String, Object> replyAfter) {
        caller.send(
                line,
                reply -> {
                    possible = possible.stream()
                            .map(change)
                            .filter(value -> Objects.equals(replyAfter.apply(value), reply))
                            .collect(Collectors.toSet());
                    Promise.ONE_ORDER.require(
                            !possible.isEmpty(), () -> "A write to " + key + " is lost or applied twice");
                },
                () -> possible = possible.stream()
                        .flatMap(value -> Stream.of(value, change.apply(value)))
                        .collect(Collectors.toSet()));
    }
}
