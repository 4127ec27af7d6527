package dev.lapse.quorum;

import static java.util.Objects.requireNonNull;

import dev.lapse.config.PrimaryAddress;
import dev.lapse.config.QuorumSettings;
import dev.lapse.consensus.Standing;
import dev.lapse.engine.Engine;
import dev.lapse.engine.report.Info;
import dev.lapse.replication.ReplicationStatus;
import dev.lapse.replication.RoleReply;
import dev.lapse.replication.primary.Replica;
import dev.lapse.replication.primary.Replicas;
import dev.lapse.replication.stream.Context;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;

/** {@code ROLE}, the quorum's part of {@code INFO}, and the status. To clients, the members look like a primary and its replicas. */
final class QuorumReport {
    private static final PrimaryAddress NOBODY = new PrimaryAddress("?", 0);

    private final Context context;
    private final Replicas replicas;
    private final QuorumClock clock;
    private final Quorum quorum;
    private final Sightings sightings;

    QuorumReport(Context context, Replicas replicas, QuorumClock clock, Quorum quorum) {
        this.context = context;
        this.replicas = replicas;
        this.clock = clock;
        this.quorum = quorum;
        this.sightings = new Sightings(context.engine().host().clock());
    }

    void install() {
        Engine engine = context.engine();
        RoleReply.declare(
                engine.commands(),
                this::replicationStatus,
                () -> context.role().primary() == null ? "connecting" : "connected");
        engine.info().add(Info.Section.REPLICATION, this::describeReplication);
        engine.info().add(Info.Section.QUORUM, this::describe);

        context.report();
    }

    QuorumStatus status() {
        Member member = quorum.member();
        Standing standing =
                member == null ? new Standing(null, 0, null, false, -1, -1, null, null) : member.consensus.standing();
        Reign reign = quorum.reign();
        return new QuorumStatus(
                context.setting(QuorumSettings.QUORUM_NAME),
                standing.quorumId(),
                quorum.self(),
                member == null ? null : member.primary(),
                quorum.trouble(),
                standing.term(),
                standing.commitIndex(),
                member == null ? -1 : member.applier.index(),
                standing.snapshotIndex(),
                reign == null ? 0 : reign.uncommittedBytes(),
                member == null ? 0 : member.elections(),
                member == null
                        ? new Histogram(2)
                        : member.leadership.proposals().commitMicros().copy(),
                clock.offsetMillis(),
                members());
    }

    ReplicationStatus replicationStatus() {
        long offset = context.history().offset();
        Stream<ReplicationStatus.Follower> members = context.role().isReplica()
                ? Stream.empty()
                : members().stream()
                        .filter(member -> member.up() && !member.address().equals(quorum.self()))
                        .map(member -> follower(member, offset));
        return new ReplicationStatus(
                offset,
                clock.offsetMillis(),
                "quorum",
                context.role().isReplica() ? link() : null,
                Stream.concat(members, replicas.all().map(replica -> ReplicationStatus.Follower.of(replica, offset)))
                        .toList());
    }

    private ReplicationStatus.Follower follower(QuorumStatus.Member member, long offset) {
        Member own = requireNonNull(quorum.member());
        long reached = requireNonNull(own.leadership.reign())
                .offsetAt(own.consensus.standing().commitIndex() - member.lagEntries());
        long lagSeconds = member.lagEntries() == 0 ? 0 : member.silentMillis() / 1000;
        return new ReplicationStatus.Follower(
                member.address().forClients(), member.votes(), offset - reached, lagSeconds);
    }

    private ReplicationStatus.Link link() {
        Member member = quorum.member();
        PrimaryAddress primary = context.role().primary();
        long stalenessMillis = member == null ? 0 : member.reads.stalenessMillis();
        long seconds = stalenessMillis / 1000;
        boolean up = primary != null;
        return new ReplicationStatus.Link(
                Objects.requireNonNullElse(primary, NOBODY),
                up,
                up ? 0 : seconds,
                up ? seconds : -1,
                0,
                null,
                quorum.trouble(),
                stalenessMillis,
                quorum.trouble(),
                null);
    }

    private List<QuorumStatus.Member> members() {
        Member member = quorum.member();
        return member == null
                ? List.of()
                : sightings.of(
                        member.consensus.members(),
                        quorum.self(),
                        member.consensus.standing().commitIndex());
    }

    private void describeReplication(Info.Fields fields) {
        ReplicationStatus status = replicationStatus();
        ReplicationStatus.Link link = status.link();
        fields.add("role", link == null ? "master" : "slave");
        if (link != null) {
            // No Sentinel is to promote a member.
            link.describe(fields, status.offset(), false)
                    .add("slave_priority", 0)
                    .add("slave_read_only", true);
        }
        fields.add("connected_slaves", status.replicas().size());
        for (int i = 0; i < status.replicas().size(); i++) {
            ReplicationStatus.Follower follower = status.replicas().get(i);
            fields.add(
                    "slave" + i,
                    Replica.line(
                            follower.address(),
                            follower.online() ? "online" : "send_bulk",
                            status.offset() - follower.lagBytes(),
                            follower.lagSeconds()));
        }
        fields.add("master_failover_state", "no-failover");
        context.history().describe(fields);
    }

    private void describe(Info.Fields fields) {
        QuorumStatus status = status();
        fields.add("quorum_name", status.name())
                .add("quorum_id", Objects.toString(status.id(), ""))
                .add("quorum_address", status.self().toString())
                .add("quorum_primary", Objects.toString(status.primary(), ""))
                .add("quorum_trouble", Objects.toString(status.trouble(), ""))
                .add("quorum_term", status.term())
                .add("quorum_elections", status.elections())
                .add("quorum_commit_index", status.commitIndex())
                .add("quorum_applied_index", status.appliedIndex())
                .add("quorum_snapshot_index", status.snapshotIndex())
                .add("quorum_uncommitted_bytes", status.uncommittedBytes())
                .add("quorum_commit_p50_us", status.commitMicros().getValueAtPercentile(50))
                .add("quorum_commit_p99_us", status.commitMicros().getValueAtPercentile(99))
                .add("quorum_clock_offset_ms", status.clockOffsetMillis())
                .add("quorum_members", status.members().size());
        for (int i = 0; i < status.members().size(); i++) {
            QuorumStatus.Member member = status.members().get(i);
            fields.add(
                    "member" + i,
                    "address=" + member.address() + ",votes=" + (member.votes() ? 1 : 0) + ",up="
                            + (member.up() ? 1 : 0) + ",lag_entries=" + member.lagEntries() + ",silent_ms="
                            + member.silentMillis());
        }
    }
}
