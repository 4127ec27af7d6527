package dev.lapse.cli.migrate;

import dev.lapse.cli.text.Text;
import java.io.PrintWriter;

/** What the operator reads. */
final class Console {
    private static final long PROGRESS_MILLIS = 1000;

    private final PrintWriter out;
    private String lastState = "";
    private Deadline quietUntil = Deadline.in(0);

    Console(PrintWriter out) {
        this.out = out;
    }

    void say(String paragraph) {
        say("", paragraph);
    }

    /** A server's own words may be quoted, and must not drive the terminal. */
    void say(String lead, String paragraph) {
        out.println(Text.wrap(lead, paragraph.replaceAll("\\p{Cc}", "?")));
        out.flush();
        quietUntil = Deadline.in(PROGRESS_MILLIS);
    }

    /** Dropped if it is no news, or if anything was said in the last second. */
    void progress(String state) {
        if (quietUntil.hasPassed() && !state.equals(lastState)) {
            lastState = state;
            say("  ", state);
        }
    }
}
