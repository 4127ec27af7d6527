package dev.lapse.replication;

import dev.lapse.config.PrimaryAddress;
import dev.lapse.config.ReplicationSettings;
import dev.lapse.engine.Engine;
import dev.lapse.engine.report.Info;
import dev.lapse.replication.primary.Replicas;
import dev.lapse.replication.replica.PrimaryClock;
import dev.lapse.replication.replica.Upstream;
import dev.lapse.replication.stream.Context;
import java.util.List;

/** {@code ROLE}, replication's part of {@code INFO}, and the status. Sentinel and clients go by these names. */
record ReplicationReport(Context context, Replicas replicas, Upstream upstream, Failover failover) {
    void install() {
        Engine engine = context.engine();
        RoleReply.declare(engine.commands(), this::status, upstream::state);
        engine.info().add(Info.Section.REPLICATION, this::describe);
        engine.info().add(Info.Section.EXPIRY, this::describeClock);
        context.report();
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
                .map(replica -> ReplicationStatus.Follower.of(replica, offset))
                .toList();
        return new ReplicationStatus(
                offset, upstream.clock().offsetMillis(), upstream.clock().source(), link, followers);
    }

    private void describe(Info.Fields fields) {
        ReplicationStatus.Link link = status().link();
        fields.add("role", link == null ? "master" : "slave");
        if (link != null) {
            describeLink(link, fields);
        }
        replicas.describe(fields);
        fields.add("master_failover_state", failover.state());
        context.history().describe(fields);
    }

    private void describeLink(ReplicationStatus.Link link, Info.Fields fields) {
        link.describe(fields, context.history().offset(), upstream.state().equals("sync"));
        upstream.describeSync(fields);
        fields.add("slave_priority", upstream.isFitToLead() ? context.setting(ReplicationSettings.REPLICA_PRIORITY) : 0)
                .add("slave_read_only", context.setting(ReplicationSettings.REPLICA_READ_ONLY))
                .add("replica_announced", context.setting(ReplicationSettings.REPLICA_ANNOUNCED));
    }

    private void describeClock(Info.Fields fields) {
        PrimaryClock clock = upstream.clock();
        if (context.role().isReplica()) {
            fields.add("primary_clock_offset_ms", clock.offsetMillis()).add("clock_source", clock.source());
        } else if (clock.offsetMillis() != 0) {
            fields.add("inherited_clock_offset_ms", clock.offsetMillis());
        }
    }
}
