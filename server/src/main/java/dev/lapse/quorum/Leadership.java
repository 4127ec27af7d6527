package dev.lapse.quorum;

import static java.util.Objects.requireNonNull;

import dev.lapse.config.MemberAddress;
import dev.lapse.consensus.Consensus;
import dev.lapse.consensus.Standing;
import dev.lapse.engine.Engine;
import dev.lapse.engine.client.Pause;
import dev.lapse.engine.table.Obstacle;
import dev.lapse.journal.JournalReader;
import dev.lapse.replication.stream.Context;
import dev.lapse.resp.ErrorReply;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Takes a member from following to leading and back.
 *
 * <p>Being elected is not enough to serve: the member appends a claim after the last entry that it has applied, and serves once
 * that is committed. When it steps down it may have effects that are not. It then tells of no data until they have been
 * committed after all, or another's claim has overtaken them and the data has been loaded anew.
 */
final class Leadership implements JournalReader {
    static final long BEAT_MILLIS = 100;

    private static final Logger LOG = LoggerFactory.getLogger(Leadership.class);

    /** Counted in beats, which a long script or a paused process does not make up. */
    private static final int MAX_STALLED_BEATS = 24;

    /** Writes wait beyond this. It also bounds what a follower applies in one go. */
    private static final long MAX_UNCOMMITTED_BYTES = 8 << 20;

    private final Context context;
    private final Engine engine;
    private final Consensus consensus;
    private final MemberAddress self;
    private final QuorumClock clock;
    private final SharedUsers users;
    private final FreshReads reads;
    private final Proposals proposals;
    private @Nullable Reign reign;
    private int stalledBeats;

    Leadership(
            Context context,
            Consensus consensus,
            MemberAddress self,
            QuorumClock clock,
            SharedUsers users,
            FreshReads reads) {
        this.context = context;
        this.engine = context.engine();
        this.consensus = consensus;
        this.self = self;
        this.clock = clock;
        this.users = users;
        this.reads = reads;
        this.proposals = new Proposals(consensus, engine.host().clock());
    }

    /** Null unless this member serves as the primary. */
    @Nullable
    Reign reign() {
        return reign;
    }

    Proposals proposals() {
        return proposals;
    }

    boolean isInDoubt() {
        return reign == null && proposals.haveEffects();
    }

    @Override
    public long catchUp() {
        return reign == null ? engine.keyspace().journal().position() : reign.catchUp();
    }

    /** Returns whether this committed entry is the next of its own. */
    boolean committed(LogEntry entry, long index) {
        Proposals.Proposal own = proposals.takeCommitted(entry.id());
        if (own != null && reign != null) {
            reign.committed(own, index);
        }
        return own != null;
    }

    /** For a claim of its own that has been applied. */
    void begin(long index) {
        if (!consensus.standing().leads()) {
            return;
        }
        LOG.info("This member is the primary, in term {}", consensus.standing().term());
        reign = new Reign(engine.keyspace(), proposals, users, new ReadIndex(consensus, engine.timers()), index);
        stalledBeats = 0;
        clock.lead(true);
        context.role().lead();
        context.history().recordEffects();
        engine.obstacles().set(Obstacle.READ_ONLY, null);
        engine.runner().readTime();
        users.allowChanges(true);
        reads.vouchAsPrimary();
    }

    /** Call it in every turn, after the committed entries have been applied as far as they can be had. */
    void review(Standing standing, Applier applier) {
        if (reign != null) {
            reign.applied(applier.index());
        } else if (standing.leads()
                && proposals.isEmpty()
                && applier.hasData()
                && applier.index() >= standing.commitIndex()) {
            proposals.claim(applier.last(), engine.host().random().nextLong(), clock.takeOver(), self);
        }
        engine.pause()
                .holdWritesWhile(
                        Pause.Reason.UNCOMMITTED, reign != null && reign.uncommittedBytes() > MAX_UNCOMMITTED_BYTES);
    }

    /** Returns whether it has waited too long for a commit, or for a read to be confirmed. */
    boolean beat() {
        boolean stalled = reign == null ? !proposals.isEmpty() : reign.hasStalled();
        stalledBeats = stalled ? stalledBeats + 1 : 0;
        boolean overdue = stalledBeats >= MAX_STALLED_BEATS;
        if (consensus.standing().leads() && (overdue || proposals.wereRefused())) {
            proposals.offerAgain();
        }
        stalledBeats = overdue ? 0 : stalledBeats;
        return overdue;
    }

    /** Stops serving. Clients that wait for what is not committed are closed, since their outcome is unknown. */
    void resign(String reason) {
        Reign ended = requireNonNull(reign);
        engine.commitPoint().commit();
        LOG.atLevel(ended.isSettled() ? Level.INFO : Level.WARN)
                .log("This member is no longer the primary: {}", reason);
        ended.end();
        reign = null;
        stalledBeats = 0;

        reads.vouchAsPrimary();
        if (proposals.haveEffects()) {
            context.persistence().stopSaving();
            reads.forget();
        } else if (!ended.isSettled()) {
            context.persistence().snapshots().cancelAll();
        }
        users.allowChanges(false);
        users.undoChanges();
        clock.lead(false);
        context.history().stopRecordingEffects();
        context.role().follow(null);
        engine.obstacles().set(Obstacle.READ_ONLY, ErrorReply.readOnly().text());
        engine.commitPoint().giveUp();
        engine.blocking().demote(null);
        engine.waits().demote();
    }
}
