package dev.lapse.cli.audit;

import dev.lapse.cli.remote.Info;
import java.util.List;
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
    private static final String FOR_MEMORY =
            " For the memory of the ghosts, use --snapshot or audit an RDB file, from Redis 5.0 on.";

    /**
     * @param exact whether the tally's key counts are exact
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
        return new Census(
                stored,
                withDeadline,
                null,
                null,
                null,
                "INFO gives the stored keys only. For the rest, use --snapshot or audit an RDB file.");
    }

    /** A figure that is unknown for one part is unknown for the whole. */
    static Census sum(List<Census> parts, String method) {
        Census sum = new Census(0, 0, Figure.exact(0), Figure.exact(0), null, method);
        for (Census part : parts) {
            sum = new Census(
                    sum.stored + part.stored,
                    sum.withDeadline + part.withDeadline,
                    plus(sum.ghosts, part.ghosts),
                    plus(sum.ghostBytes, part.ghostBytes),
                    null,
                    method);
        }
        return sum;
    }

    private static @Nullable Figure plus(@Nullable Figure one, @Nullable Figure other) {
        return one == null || other == null ? null : one.plus(other);
    }

    @Nullable
    Figure live() {
        return ghosts == null ? null : ghosts.outOf(stored);
    }

    /** No command tells the size of a dead key, and the live ones are no guide to it. */
    Census withGhosts(Figure count, String how) {
        Figure capped = new Figure(Math.min(count.value(), withDeadline), count.exact(), count.margin());
        boolean none = capped.value() == 0 && capped.margin() == 0;
        return new Census(stored, withDeadline, capped, none ? capped : null, breakdown, none ? how : how + FOR_MEMORY);
    }

    Census withBreakdown(@Nullable Breakdown added) {
        return new Census(stored, withDeadline, ghosts, ghostBytes, added, method);
    }
}
