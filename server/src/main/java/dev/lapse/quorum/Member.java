package dev.lapse.quorum;

import static java.util.Objects.requireNonNullElse;

import dev.lapse.config.ConfigException;
import dev.lapse.config.MemberAddress;
import dev.lapse.consensus.Consensus;
import dev.lapse.consensus.Standing;
import dev.lapse.engine.Engine;
import dev.lapse.engine.client.Client;
import dev.lapse.engine.dispatch.Screen;
import dev.lapse.engine.table.Command;
import dev.lapse.engine.table.Flag;
import dev.lapse.loop.TimeSlice;
import dev.lapse.quorum.LogEntry.Kind;
import dev.lapse.replication.stream.Context;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A member whose log is open. In each turn it applies what has been committed, and then sees what follows from that. */
final class Member implements Applier.Listener {
    private static final long PROBE_MILLIS = 500;

    /** They answer whatever happens, but from what is current if that can be had. */
    private static final Set<String> CURRENT_IF_POSSIBLE = Set.of("info", "auth", "hello", "acl");

    final Consensus consensus;
    final Leadership leadership;
    final Applier applier;
    final FreshReads reads;
    final Handover handover;
    private final Context context;
    private final Engine engine;
    private final MemberAddress self;
    private final Compaction compaction;
    private final Latecomers latecomers;
    private final QuorumClock clock;
    private @Nullable MemberAddress primary;
    private long elections;
    private boolean subscribersHaveMissed;

    Member(
            Context context,
            Consensus consensus,
            MemberAddress self,
            QuorumClock clock,
            SharedUsers users,
            SharedState shared) {
        this.context = context;
        this.engine = context.engine();
        this.consensus = consensus;
        this.self = self;
        this.clock = clock;
        latecomers = new Latecomers(engine.clients(), engine.pause());
        reads = new FreshReads(engine.host().clock(), new ReadIndex(consensus, engine.timers()));
        leadership = new Leadership(context, consensus, self, clock, users, reads);
        applier = new Applier(context, consensus, clock, users, shared, this);
        handover = new Handover(engine, consensus, users, reads);
        compaction = new Compaction(context, consensus, leadership, applier, users, shared);

        engine.commitPoint().addReader(leadership);
        engine.budget().countBuffers(leadership.proposals()::bytes);
        engine.timers().every(Leadership.BEAT_MILLIS, this::beat);
        engine.timers().every(PROBE_MILLIS, this::probe);
        engine.timers()
                .every(1000, () -> Optional.ofNullable(leadership.reign()).ifPresent(Reign::tick));
        engine.timers().every(1000, clock::review);
    }

    /** The member that serves as the primary, as far as this one can tell. */
    @Nullable
    MemberAddress primary() {
        return primary;
    }

    long elections() {
        return elections;
    }

    /** Why it cannot tell of the data, or null if it can. */
    @Nullable
    String trouble() {
        if (leadership.reign() != null || reads.isInTouch()) {
            return null;
        }
        Standing standing = consensus.standing();
        if (standing.waitingFor() != null) {
            return "this member waits for " + standing.waitingFor();
        }
        if (applier.index() < standing.commitIndex() || applier.index() < standing.snapshotIndex()) {
            return "this member is catching up with the quorum";
        }
        return "this member cannot reach a majority of its quorum";
    }

    /** As {@link Screen#admit}. */
    boolean admit(Client client, Command command) {
        boolean needsData = Flag.tellOfData(command.flags());
        client.session().dataIsUnknown = false;
        if (!needsData
                && !CURRENT_IF_POSSIBLE.contains(
                        requireNonNullElse(command.parent(), command).name())) {
            return true;
        }
        if (handover.isHolding()) {
            handover.hold(client);
            return false;
        }
        if (leadership.reign() != null) {
            engine.keyspace().journal().advance();
            return true;
        }
        FreshReads.Verdict verdict = reads.judge(client, !needsData);
        if (verdict == FreshReads.Verdict.UNKNOWN && needsData) {
            throw Quorum.down(
                    engine.config(), requireNonNullElse(trouble(), "this member cannot keep up with its quorum"));
        }
        client.session().dataIsUnknown = verdict == FreshReads.Verdict.UNKNOWN;
        return verdict != FreshReads.Verdict.WAITING;
    }

    long work(TimeSlice slice) {
        Standing standing = consensus.standing();
        if (standing.fault() != null) {
            throw new ConfigException(standing.fault());
        }
        boolean behind = applier.advance(standing, slice);
        standing = consensus.standing();
        leadership.review(standing, applier);
        if (!standing.leads()) {
            resign("it has lost its majority, or handed over");
        }
        if (leadership.reign() == null) {
            reads.review(leadership.isInDoubt() ? -1 : applier.index());
        }
        if (reads.hasCaughtUp()) {
            resumeSaving();
            compaction.startIfDue();
            if (subscribersHaveMissed) {
                subscribersHaveMissed = false;
                dismiss(Client::isSubscribed);
            }
        }
        notePrimary(standing);
        handover.review(leadership.reign(), primary);
        return behind ? 0 : TimeSlice.IDLE;
    }

    void close() {
        applier.close();
        consensus.close();
    }

    @Override
    public boolean isOwn(LogEntry entry, long index) {
        return leadership.committed(entry, index);
    }

    @Override
    public boolean isOvertaken() {
        resign("another member has taken over");
        boolean inDoubt = leadership.isInDoubt();
        leadership.proposals().clear();
        return inDoubt;
    }

    @Override
    public void beforeReload() {
        isOvertaken();
        reads.forget();
        // Those who are blocked or subscribe would miss what happens meanwhile.
        dismiss(client -> client.isSubscribed() || client.suspension() != null);
    }

    @Override
    public boolean isCaughtUp() {
        return reads.hasCaughtUp();
    }

    @Override
    public void loaded(long bytes) {
        compaction.loaded(bytes);
        subscribersHaveMissed |= engine.pubSub().hasListeners();
    }

    @Override
    public void reached(Checkpoint checkpoint, Kind kind, boolean own, long bytes) {
        compaction.reached(checkpoint, bytes);
        // What it catches up with is not published, though it may be newer than a subscription.
        subscribersHaveMissed |= kind == Kind.EFFECTS
                && bytes > 0
                && !reads.hasCaughtUp()
                && engine.pubSub().hasListeners();
        if (kind == Kind.CLAIM) {
            elections += own || reads.hasCaughtUp() || elections > 0 ? 1 : 0;
            if (own) {
                leadership.begin(checkpoint.index());
            }
        }
        Reign reign = leadership.reign();
        if (reign != null) {
            reign.noteOffset(checkpoint.index(), context.history().backlog().end());
        }
    }

    private void dismiss(Predicate<Client> which) {
        Dismissal.of(engine.clients().all().stream().filter(which).toList(), engine.pubSub());
    }

    private void resumeSaving() {
        if (context.persistence().isDataDropped()) {
            context.persistence().replaceData();
        }
    }

    private void notePrimary(Standing standing) {
        MemberAddress claimant = applier.checkpoint().primary();
        boolean follows =
                reads.isInTouch() && claimant != null && !claimant.equals(self) && claimant.equals(standing.leader());
        if (follows) {
            clock.follow();
        }
        MemberAddress known = leadership.reign() != null ? self : follows ? claimant : null;
        if (!Objects.equals(known, primary)) {
            primary = known;
            if (leadership.reign() == null) {
                context.role().follow(known == null ? null : known.forClients());
            }
        }
    }

    private void beat() {
        Reign reign = leadership.reign();
        latecomers.beat(
                reign == null || handover.isHolding(),
                reign != null && reign.uncommittedBytes() > LogEntry.MAX_BODY_BYTES);
        if (leadership.beat() && leadership.reign() != null) {
            resign("a majority has not answered for too long");
            // Its own disk may be what stands still.
            var unused = consensus.handOver(null);
        }
    }

    private void probe() {
        if (leadership.reign() == null) {
            reads.probe();
        }
    }

    private void resign(String reason) {
        if (leadership.reign() != null) {
            leadership.resign(reason);
            if (!handover.isHolding()) {
                reads.loseTouch();
                Dismissal.of(engine.clients().all(), engine.pubSub());
            }
        }
    }
}
