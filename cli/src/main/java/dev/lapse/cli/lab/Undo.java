package dev.lapse.cli.lab;

import dev.lapse.cli.remote.Address;
import dev.lapse.cli.remote.Wire;
import dev.lapse.cli.remote.WireException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** The steps that put a pair back as it was, latest change first. Each uses a new connection, as the old may be lost. */
final class Undo {
    private static final long LOADING_PATIENCE_MILLIS = 20_000;

    private record Step(String description, Runnable action) {}

    private final Deque<Step> steps = new ArrayDeque<>();

    void note(String description, Runnable action) {
        steps.push(new Step(description, action));
    }

    void note(Wire node, String description, Consumer<Wire> action) {
        Address address = node.address();
        note(description + " on " + address, () -> {
            try (Wire wire = Wire.open(address)) {
                if (!new Pace().within(LOADING_PATIENCE_MILLIS, () -> doneUnlessLoading(wire, action))) {
                    action.accept(wire);
                }
            }
        });
    }

    /** A replica refuses most commands while it takes in a full sync, which an earlier step may have started. */
    private static boolean doneUnlessLoading(Wire wire, Consumer<Wire> action) {
        try {
            action.accept(wire);
            return true;
        } catch (WireException e) {
            if (e.getMessage().contains("LOADING")) {
                return false;
            }
            throw e;
        }
    }

    void command(Wire node, Object... words) {
        String description = Arrays.stream(words)
                .map(word -> word.toString().isEmpty() ? "\"\"" : word.toString())
                .collect(Collectors.joining(" ", "run ", ""));
        note(node, description, wire -> wire.call(words));
    }

    /** Runs a command. One whose reply is lost may have run, so only a refusal leaves nothing to undo. */
    void change(Wire node, List<Object> command, Object... inverse) {
        command(node, inverse);
        try {
            node.call(command.toArray());
        } catch (WireException e) {
            if (e.isRefusal()) {
                steps.pop();
            }
            throw e;
        }
    }

    void configure(Wire node, String setting, String value) {
        String old = Wire.text(node.list("CONFIG", "GET", setting).get(1));
        change(node, List.of("CONFIG", "SET", setting, value), "CONFIG", "SET", setting, old);
    }

    /** Tries every step, and returns a sentence for each that failed. */
    List<String> run() {
        List<String> failures = new ArrayList<>();
        while (!steps.isEmpty()) {
            Step step = steps.pop();
            try {
                step.action().run();
            } catch (WireException e) {
                failures.add("could not " + step.description() + " (" + e.getMessage() + ")");
            }
        }
        return failures;
    }
}
