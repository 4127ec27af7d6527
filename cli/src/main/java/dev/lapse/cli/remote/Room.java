package dev.lapse.cli.remote;

import dev.lapse.cli.text.Text;
import java.util.Optional;

/** Whether a server that follows has the memory to lead. It ignores maxmemory now, and would evict or refuse from its promotion on. */
public final class Room {
    /** A cache lives at its limit, a little over or under. */
    private static final double CACHE_TOLERANCE = 1.05;

    private Room() {}

    /** A sentence that names the limit which data of this size would exceed. */
    public static Optional<String> shortfall(Object server, Info info, long bytes) {
        long limit = info.number("maxmemory");
        long process = info.number("maxmemory_process");
        long machine = info.number("total_system_memory");
        double tolerance = info.text("maxmemory_policy").equals("noeviction") ? 1 : CACHE_TOLERANCE;
        if (limit > 0 && bytes > limit * tolerance) {
            return tooMuch(bytes, "the maxmemory of " + server + " is", limit);
        } else if (process > 0 && bytes > process) {
            return tooMuch(bytes, "the maxmemory-process of " + server + " is", process);
        } else if (machine > 0 && bytes > machine) {
            return tooMuch(bytes, "the machine of " + server + " has", machine);
        }
        return Optional.empty();
    }

    private static Optional<String> tooMuch(long bytes, String limit, long limitBytes) {
        return Optional.of(
                Text.format("The data takes %s, and %s %s.", Text.size(bytes), limit, Text.size(limitBytes)));
    }
}
