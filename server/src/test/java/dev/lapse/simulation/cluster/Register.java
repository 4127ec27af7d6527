package dev.lapse.simulation.cluster;

import dev.lapse.simulation.Promise;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A string that is counted up or appended to, so a write that is lost or applied twice shows in every later reply. */
final class Register extends Subject {
    private static final int MAX_LETTERS = 300_000;

    /** A value, and how many of the unsettled writes are behind it, applied or not. */
    private record State(String value, int passed) {}

    private final boolean large;

    /** More than one after a write whose outcome is unknown. */
    private Set<State> possible = Set.of(new State("", 0));

    /** Writes whose outcome is unknown. One may be committed even after a later read, but not after a later write. */
    private final List<UnaryOperator<String>> unsettled = new ArrayList<>();

    Register(Fleet fleet, String key, boolean large) {
        super(fleet, key);
        this.large = large;
    }

    @Override
    void act() {
        if (fleet.dice.oneIn(4) || values().count() > 2) {
            read();
        } else if (!large) {
            write("INCR " + key, value -> String.valueOf(Long.parseLong("0" + value) + 1), Long::valueOf);
        } else if (values().anyMatch(value -> value.length() > MAX_LETTERS)) {
            write("SET " + key + " new", value -> "new", value -> "OK");
        } else {
            String more = Character.toString(fleet.dice.nextInt('a', 'z')).repeat(fleet.dice.upTo(MAX_LETTERS));
            write("APPEND " + key + " " + more, value -> value + more, value -> (long) value.length());
        }
    }

    @Override
    void read() {
        caller.send("GET " + key, reply -> keepThoseThatGive(reply, value -> value.isEmpty() ? null : value), () -> {});
    }

    private void write(String line, UnaryOperator<String> change, Function<String, Object> replyAfter) {
        caller.send(
                line,
                reply -> {
                    keepThoseThatGive(reply, change.andThen(replyAfter));
                    possible = values().map(value -> new State(change.apply(value), 0))
                            .collect(Collectors.toSet());
                    unsettled.clear();
                },
                () -> {
                    unsettled.add(change);
                    possible = withUnsettledWrites();
                });
    }

    private void keepThoseThatGive(Object reply, Function<String, Object> replyTo) {
        possible = withUnsettledWrites().stream()
                .filter(state -> Objects.equals(replyTo.apply(state.value()), reply))
                .collect(Collectors.toSet());
        Promise.ONE_ORDER.require(!possible.isEmpty(), () -> "A write to " + key + " is lost or applied twice");
    }

    private Set<State> withUnsettledWrites() {
        Set<State> states = new HashSet<>(possible);
        for (int write = 0; write < unsettled.size(); write++) {
            for (State state : List.copyOf(states)) {
                if (state.passed() <= write) {
                    states.add(new State(unsettled.get(write).apply(state.value()), write + 1));
                }
            }
        }
        return states;
    }

    private Stream<String> values() {
        return possible.stream().map(State::value).distinct();
    }
}
