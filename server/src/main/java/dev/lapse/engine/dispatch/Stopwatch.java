package dev.lapse.engine.dispatch;

import dev.lapse.config.Config;
import dev.lapse.config.ServerSettings;
import dev.lapse.engine.table.CommandStats;
import dev.lapse.engine.table.Flag;
import dev.lapse.host.Clock;

/**
 * Times commands, for their statistics and the slow log.
 *
 * <p>Reading the clock costs a tenth of a pipelined {@code GET}. So a command's end stands for the next one's start, and
 * brief calls of one command in a row share the reading after the last of them. A call that could have been slow is never
 * brief, so it is timed, and the slow log names it.
 */
final class Stopwatch {
    private static final int MAX_BRIEF_BYTES = 1024;
    private static final int MAX_BRIEF_EFFORT = 32;

    /** A batch of brief calls takes well under this, so no threshold from here on can tell them apart. */
    private static final long MIN_SHARING_THRESHOLD_MICROS = 1000;

    private final Clock clock;
    private boolean tracksLatency;
    private boolean mayShare;
    private long lastNanos;

    Stopwatch(Config config, Clock clock) {
        this.clock = clock;
        config.watch(ServerSettings.LATENCY_TRACKING, on -> tracksLatency = on);
        config.watch(
                ServerSettings.SLOWLOG_LOG_SLOWER_THAN,
                micros -> mayShare = micros < 0 || micros >= MIN_SHARING_THRESHOLD_MICROS);
    }

    long read() {
        lastNanos = clock.nanos();
        return lastNanos;
    }

    long lastReading() {
        return lastNanos;
    }

    /**
     * Adds the time of a call that has just run to its command's statistics, and returns it. That is zero if it is left to a
     * later call to take.
     *
     * @param effort its edits of large values, the KiB that it read from them, and the messages that it sent
     */
    long time(Call call, long startNanos, long effort) {
        CommandStats stats = call.command.stats();
        long calls = 1;
        if (mayShare && isBrief(call) && effort <= MAX_BRIEF_EFFORT) {
            if (!call.nested && call.client.repeatsCommand()) {
                stats.untimedCalls++;
                return 0;
            }
            calls += stats.untimedCalls;
            stats.untimedCalls = 0;
        }
        long elapsedNanos = read() - startNanos;
        stats.nanos += elapsedNanos;
        if (tracksLatency) {
            stats.recordLatency(calls == 1 ? elapsedNanos : elapsedNanos / calls, calls);
        }
        return elapsedNanos;
    }

    private static boolean isBrief(Call call) {
        return call.command.has(Flag.BRIEF)
                && call.command.firstKeyIndex() > 0
                && call.request.byteCount() + call.count() + call.replyBytes() <= MAX_BRIEF_BYTES;
    }
}
