package dev.lapse.console;

import dev.lapse.bytes.Bytes;
import dev.lapse.command.stream.FeedTrimmer;
import dev.lapse.quorum.QuorumStatus;
import dev.lapse.replication.ReplicationStatus;
import java.util.List;
import java.util.Map;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * A node at one instant. Nothing in it changes afterwards, so any thread may read it.
 *
 * @param replication of asynchronous replication alone, so a member has no link, and the others are not its replicas
 * @param quorum null unless it is a member of one
 * @param cluster null unless it is in cluster mode
 * @param trouble why a member cannot tell of its data. There are then no databases, no feeds and no cluster
 * @param prefixes the counted prefixes, or null if the visitor may not know them
 */
record Figures(
        Server server,
        Memory memory,
        Activity activity,
        ReplicationStatus replication,
        @Nullable QuorumStatus quorum,
        @Nullable ClusterFigures cluster,
        @Nullable String trouble,
        @Nullable List<Bytes> prefixes,
        List<Keys> databases) {

    /** {@code nowMillis} is the time that deadlines are judged by, and {@code uptimeMillis} never steps. */
    record Server(
            String runId,
            int port,
            String expiryMode,
            long nowMillis,
            long uptimeMillis,
            boolean primary,
            Readiness readiness,
            boolean diskFailing) {}

    /** {@code countedBytes} is the part of {@code usedBytes} that counts against {@code maxBytes}. */
    record Memory(long usedBytes, long countedBytes, long maxBytes, List<FeedTrimmer.Holder> feedHolders) {}

    record Activity(long clients, long commands, long expiredKeys, long evictedKeys, Histogram expiryLagMillis) {}

    /** One database. {@code byPrefix} is empty while new prefixes are being counted: no figure is better than a wrong one. */
    record Keys(int database, Tally all, long ghostBytes, long oldestGhostAgeMillis, Map<Bytes, Tally> byPrefix) {
        Keys withoutPrefixes() {
            return new Keys(database, all, ghostBytes, oldestGhostAgeMillis, Map.of());
        }
    }

    record Tally(long live, long ghosts, long dyingInMinute, long dyingInHour) {
        static final Tally NONE = new Tally(0, 0, 0, 0);
    }
}
