package dev.lapse.cli.cluster;

import dev.lapse.cli.quorum.Members;
import dev.lapse.cli.quorum.QuorumException;
import java.util.concurrent.TimeUnit;

/** A wait for something that mends itself, long enough for a shard to fail over or restart. */
final class Patience {
    private static final long NANOS = TimeUnit.SECONDS.toNanos(90);

    private final long startNanos = System.nanoTime();

    /** Sleeps a moment, or ends the command with this trouble. */
    void pause(String trouble) throws InterruptedException {
        if (System.nanoTime() - startNanos > NANOS) {
            throw QuorumException.failed(
                    "%s. A move that has begun goes on by itself: run this again to finish the rest",
                    trouble.replaceFirst("\\.$", ""));
        }
        Thread.sleep(Members.POLL_MILLIS);
    }
}
