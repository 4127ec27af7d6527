package dev.lapse.cli.text;

import java.io.PrintWriter;
import java.util.concurrent.TimeUnit;

/** What the operator reads. */
public final class Console {
    private static final long PROGRESS_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final PrintWriter out;
    private String lastState = "";
    private long saidAtNanos = System.nanoTime() - PROGRESS_NANOS;

    public Console(PrintWriter out) {
        this.out = out;
    }

    public void say(String paragraph) {
        say("", paragraph);
    }

    public void say(String lead, String paragraph) {
        out.println(Text.wrap(lead, Text.printable(paragraph)));
        out.flush();
        saidAtNanos = System.nanoTime();
    }

    /** Dropped if it is no news, or if anything was said in the last second. */
    public void progress(String state) {
        if (System.nanoTime() - saidAtNanos >= PROGRESS_NANOS && !state.equals(lastState)) {
            lastState = state;
            say("  ", state);
        }
    }
}
