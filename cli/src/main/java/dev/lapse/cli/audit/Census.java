package dev.lapse.cli.audit;

import dev.lapse.cli.remote.Info;
import org.jspecify.annotations.Nullable;

/**
 * The keys of one node or file. A null figure is one that could not be had.
 *
 * @param withDeadline how many of the stored keys have a deadline
 * @param method how the figures were obtained, as a sentence
 */
record Census(
        long stored,
        long withDeadline,
        @Nullable Figure ghosts,
        @Nullable Figure ghostBytes,
        @Nullable Breakdown breakdown,
        String method) {

    /**
     * @param exact whether the tally's key counts are exact; its bytes are always estimates
     * @param seesGhosts whether the tally includes dead keys, as only that of a snapshot does
     */
    record Breakdown(Tally tally, boolean exact, boolean seesGhosts) {}

    /** What {@code INFO} alone tells. */
    static Census of(Info info) {
        long stored = info.storedKeys();
        long withDeadline = stored - info.keyspaceTotal("keys") + info.keyspaceTotal("expires");
        if (info.isLapse()) {
            Figure ghosts = Figure.exact(info.number("ghost_keys"));
            Figure bytes = Figure.exact(info.number("ghost_bytes"));
            return new Census(stored, withDeadline, ghosts, bytes, null, "Lapse counts its own ghosts.");
        }
        if (withDeadline == 0) {
            return new Census(stored, 0, Figure.exact(0), Figure.exact(0), null, "No key has a deadline.");
        }
        return new Census(stored, withDeadline, null, null, null, "INFO gives the stored keys only.");
    }

    @Nullable
    Figure live() {
        return ghosts == null ? null : ghosts.outOf(stored);
    }

    Census withGhosts(Figure count, double bytesEach, String how) {
        Figure capped = new Figure(Math.min(count.value(), withDeadline), count.exact(), count.margin());
        Figure bytes = capped.equals(Figure.exact(0)) ? capped : Figure.estimate(capped.value() * bytesEach, 0);
        return new Census(stored, withDeadline, capped, bytes, breakdown, how);
    }

    Census withBreakdown(@Nullable Breakdown added) {
        return new Census(stored, withDeadline, ghosts, ghostBytes, added, method);
    }

    /** For want of a better guide to the size of a ghost. */
    static double meanKeyBytes(Info info) {
        return (double) Math.max(0, info.heldBytes() - info.number("used_memory_startup"))
                / Math.max(1, info.storedKeys());
    }
}
