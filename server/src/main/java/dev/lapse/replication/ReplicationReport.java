package dev.lapse.replication;

import dev.lapse.config.PrimaryAddress;
import dev.lapse.config.ReplicationSettings;
import dev.lapse.engine.Engine;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.report.Info;
import dev.lapse.engine.table.Category;
import dev.lapse.engine.table.Flag;
import dev.lapse.engine.table.Group;
import dev.lapse.keyspace.Database;
import dev.lapse.replication.primary.Replica;
import dev.lapse.replication.primary.Replicas;
import dev.lapse.replication.replica.PrimaryClock;
import dev.lapse.replication.replica.Upstream;
import dev.lapse.replication.stream.Context;
import dev.lapse.resp.Reply;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code ROLE}, replication's part of {@code INFO}, and the status. Sentinel and clients go by these names. */
record ReplicationReport(Context context, Replicas replicas, Upstream upstream, Failover failover) {
    void install() {
        Engine engine = context.engine();
        engine.commands()
                .family(Group.SERVER)
                .add("role", 1, "Tells whether this is a primary or a replica, and of whom.", this::role)
                .fast()
                .anyTime()
                .with(Flag.NOSCRIPT)
                .in(Category.ADMIN, Category.DANGEROUS);
        engine.info().add(Info.Section.REPLICATION, this::describe);
        engine.info().add(Info.Section.EXPIRY, this::describeClock);
        engine.info().add(Info.Section.MEMORY, this::describeMemory);
        engine.info().add(Info.Section.STATS, this::describeStats);
        engine.budget().countBuffers(context.history().backlog()::memoryBytes);
        engine.stats().onReset(context.stats()::reset);
    }

    ReplicationStatus status() {
        long offset = context.history().offset();
        PrimaryAddress primary = context.role().primary();
        ReplicationStatus.Link link = primary == null
                ? null
                : new ReplicationStatus.Link(
                        primary,
                        upstream.isUp(),
                        upstream.downSeconds(),
                        upstream.silentSeconds(),
                        upstream.unappliedBytes(),
                        upstream.stopCause(),
                        upstream.linkError(),
                        upstream.staleness().millis(),
                        upstream.staleCause(),
                        upstream.staleness().caveat());
        List<ReplicationStatus.Follower> followers = replicas.all()
                .map(replica -> new ReplicationStatus.Follower(
                        replica.address(),
                        replica.isOnline(),
                        offset - replica.acknowledgedOffset(),
                        replica.lagSeconds()))
                .toList();
        return new ReplicationStatus(
                offset, upstream.clock().offsetMillis(), upstream.clock().source(), link, followers);
    }

    private void role(Call call) {
        Reply reply = call.reply();
        PrimaryAddress primary = context.role().primary();
        if (primary != null) {
            reply.array(5)
                    .bulk("slave")
                    .bulk(primary.host())
                    .integer(primary.port())
                    .bulk(upstream.state());
            reply.integer(upstream.isUp() ? context.history().offset() : -1);
            return;
        }
        List<Replica> online = replicas.all().filter(Replica::isOnline).toList();
        reply.array(3).bulk("master").integer(context.history().offset()).array(online.size());
        for (Replica replica : online) {
            reply.array(3)
                    .bulk(replica.address().host())
                    .bulk(replica.address().port())
                    .bulk(replica.acknowledgedOffset());
        }
    }

    private void describe(Info.Fields fields) {
        PrimaryAddress primary = context.role().primary();
        fields.add("role", primary == null ? "master" : "slave");
        if (primary != null) {
            describeLink(primary, fields);
        }
        replicas.describe(fields);
        fields.add("master_failover_state", failover.state());
        context.history().describe(fields);
    }

    private void describeLink(PrimaryAddress primary, Info.Fields fields) {
        long offset = context.history().offset();
        fields.add("master_host", primary.host())
                .add("master_port", primary.port())
                .add("master_link_status", upstream.isUp() ? "up" : "down")
                .add("master_last_io_seconds_ago", upstream.silentSeconds())
                .add("master_sync_in_progress", upstream.state().equals("sync"))
                .add("slave_read_repl_offset", offset + upstream.unappliedBytes())
                .add("slave_repl_offset", offset);
        upstream.describeSync(fields);
        if (!upstream.isUp()) {
            fields.add("master_link_down_since_seconds", upstream.downSeconds());
        }
        fields.add("replica_staleness_ms", upstream.staleness().millis());
        addIfAny(fields, "replica_staleness_inferred", upstream.staleness().caveat());
        addIfAny(fields, "replica_stale_cause", upstream.staleCause());
        String stopCause = upstream.stopCause();
        addIfAny(fields, "replica_stop_cause", stopCause);
        fields.add("slave_priority", upstream.isFitToLead() ? context.setting(ReplicationSettings.REPLICA_PRIORITY) : 0)
                .add("slave_read_only", context.setting(ReplicationSettings.REPLICA_READ_ONLY))
                .add("replica_announced", context.setting(ReplicationSettings.REPLICA_ANNOUNCED));
    }

    private static void addIfAny(Info.Fields fields, String name, @Nullable String value) {
        if (value != null) {
            fields.add(name, value);
        }
    }

    private void describeClock(Info.Fields fields) {
        PrimaryClock clock = upstream.clock();
        if (context.role().isReplica()) {
            fields.add("primary_clock_offset_ms", clock.offsetMillis()).add("clock_source", clock.source());
        } else if (clock.offsetMillis() != 0) {
            fields.add("inherited_clock_offset_ms", clock.offsetMillis());
        }
    }

    private void describeStats(Info.Fields fields) {
        context.stats().describe(fields);
        Stream<Database> databases = context.engine().keyspace().databases();
        fields.add(
                "slave_expires_tracked_keys",
                databases.mapToLong(db -> db.counts().expiringLocally()).sum());
    }

    private void describeMemory(Info.Fields fields) {
        long bytes = context.history().backlog().memoryBytes();
        fields.add("mem_replication_backlog", Math.min(bytes, context.setting(ReplicationSettings.REPL_BACKLOG_SIZE)))
                .add("mem_total_replication_buffers", bytes);
    }
}
