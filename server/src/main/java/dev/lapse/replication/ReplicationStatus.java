package dev.lapse.replication;

import dev.lapse.config.PrimaryAddress;
import dev.lapse.engine.report.Info;
import dev.lapse.replication.primary.Replica;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Replication at one instant, for those who watch a node.
 *
 * @param link null on a primary
 * @param clockOffsetMillis what is added to this machine's clock; a promoted replica has some for a while
 * @param clockSource whose time it keeps: {@code primary}, {@code quorum}, {@code own}, or {@code denied} if the primary will not tell
 */
public record ReplicationStatus(
        long offset,
        long clockOffsetMillis,
        String clockSource,
        @Nullable Link link,
        List<Follower> replicas) {
    /**
     * A replica's link to its primary.
     *
     * @param downSeconds 0 while it is up, and -1 if it never has been
     * @param silentSeconds since the primary was last heard, and -1 while the link is down
     * @param unappliedBytes what has arrived and is not applied yet
     * @param stopCause why this replica refuses reads, if it could not apply something
     * @param error why the last attempt at a link failed, while it is down
     * @param stalenessMillis since this replica last knew that it had all that its primary had
     * @param staleCause null unless that is too long ago
     * @param stalenessCaveat why the staleness is inferred, if it is not measured
     */
    public record Link(
            PrimaryAddress primary,
            boolean up,
            long downSeconds,
            long silentSeconds,
            long unappliedBytes,
            @Nullable String stopCause,
            @Nullable String error,
            long stalenessMillis,
            @Nullable String staleCause,
            @Nullable String stalenessCaveat) {
        /** Adds its fields to INFO, for a replica at this offset. */
        public Info.Fields describe(Info.Fields fields, long offset, boolean syncing) {
            fields.add("master_host", primary.host())
                    .add("master_port", primary.port())
                    .add("master_link_status", up ? "up" : "down")
                    .add("master_last_io_seconds_ago", silentSeconds)
                    .add("master_sync_in_progress", syncing)
                    .add("slave_read_repl_offset", offset + unappliedBytes)
                    .add("slave_repl_offset", offset);
            if (!up) {
                fields.add("master_link_down_since_seconds", downSeconds);
            }
            fields.add("replica_staleness_ms", stalenessMillis);
            addIfAny(fields, "replica_staleness_inferred", stalenessCaveat);
            addIfAny(fields, "replica_stale_cause", staleCause);
            addIfAny(fields, "replica_stop_cause", stopCause);
            return fields;
        }

        private static void addIfAny(Info.Fields fields, String name, @Nullable String value) {
            if (value != null) {
                fields.add(name, value);
            }
        }
    }

    /** A replica of this node, with how far its last acknowledgement is behind, and how old. */
    public record Follower(PrimaryAddress address, boolean online, long lagBytes, long lagSeconds) {
        public static Follower of(Replica replica, long offset) {
            return new Follower(
                    replica.address(), replica.isOnline(), offset - replica.acknowledgedOffset(), replica.lagSeconds());
        }
    }
}
