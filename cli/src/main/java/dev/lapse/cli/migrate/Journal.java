package dev.lapse.cli.migrate;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lapse.cli.remote.WireException;
import dev.lapse.cli.text.Console;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;

/** Changes, each with the way to take it back. */
final class Journal {
    private record Entry(String task, Runnable undo) {}

    private final Deque<Entry> entries = new ArrayDeque<>();

    /** Call this before the change, which may take effect though its reply is lost. */
    void note(String task, Runnable undo) {
        entries.push(new Entry(task, undo));
    }

    void set(Server server, String setting, String value) {
        byte[] before = server.setting(setting);
        if (!Arrays.equals(before, value.getBytes(UTF_8))) {
            note("restore " + setting + " on " + server, () -> server.call("CONFIG", "SET", setting, before));
            server.call("CONFIG", "SET", setting, value);
        }
    }

    /** Latest first. One that fails does not stop the others. */
    void undo(Console console) {
        while (!entries.isEmpty()) {
            Entry entry = entries.pop();
            try {
                entry.undo().run();
            } catch (WireException e) {
                console.say("Could not " + entry.task() + ": " + e.getMessage() + ".");
            }
        }
    }
}
