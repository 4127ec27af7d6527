package dev.lapse.cli.audit;

import dev.lapse.cli.text.Text;
import java.io.PrintWriter;

/** Says what the audit is doing, and repeats itself at most once a second. */
final class Progress {
    private static final long INTERVAL_NANOS = 1_000_000_000;

    private final PrintWriter out;
    private String task = "";
    private long lastNanos;

    Progress(PrintWriter out) {
        this.out = out;
    }

    void begin(String newTask) {
        task = newTask;
        say(task);
    }

    void advance(long keys) {
        if (System.nanoTime() - lastNanos >= INTERVAL_NANOS) {
            say(task + ": " + Text.count(keys) + " keys");
        }
    }

    private void say(String line) {
        lastNanos = System.nanoTime();
        out.println(line);
        out.flush();
    }
}
