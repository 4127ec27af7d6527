package dev.lapse.replication.replica;

import dev.lapse.config.PrimaryAddress;
import dev.lapse.config.ReplicationSettings;
import dev.lapse.engine.Engine;
import dev.lapse.engine.report.Info;
import dev.lapse.engine.table.Obstacle;
import dev.lapse.keyspace.Role;
import dev.lapse.loop.TimeSlice;
import dev.lapse.persistence.folder.DataException;
import dev.lapse.persistence.snapshot.SnapshotTooLargeException;
import dev.lapse.replication.stream.Context;
import dev.lapse.resp.ErrorReply;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This node's tie to its primary. It makes a link, takes it through its {@link Phase}s, and makes another when that one
 * breaks. If the primary sends what cannot be applied it stops, until it is told again whom to follow.
 */
public final class Upstream {
    private static final Logger LOG = LoggerFactory.getLogger(Upstream.class);
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long MAX_RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** Each full sync costs the primary a snapshot, so the pause after one that failed doubles up to this. */
    private static final long MAX_SYNC_RETRY_NANOS = TimeUnit.SECONDS.toNanos(60);

    private record Link(Peer peer, Probe probe) {}

    private final Context context;
    private final Engine engine;
    private final Role role;
    private final PrimaryClock clock;
    private final Staleness staleness;

    private @Nullable Link link;
    private @Nullable Phase phase;
    private @Nullable Consumer<Boolean> handover;
    private @Nullable String lastFailure;

    /** It stands until the data has been replaced or this node is promoted. */
    private @Nullable String stopCause;

    private Runnable onStop = () -> {};
    private boolean stopped;

    /** It was promoted with keys of its own. They are still marked so, and as a replica it would expire them itself. */
    private boolean needsFullSync;

    private boolean wasUp;
    private boolean wasStale;
    private long downNanos;
    private long attemptNanos;
    private long retryNanos;
    private long syncRetryNanos;

    public Upstream(Context context) {
        this.context = context;
        this.engine = context.engine();
        this.role = engine.keyspace().role();
        this.clock = new PrimaryClock(engine.keyspace(), engine.host().clock());
        this.staleness = new Staleness(context);
        // Ahead of the requests too, which may have waited out a pause of this process.
        engine.chores().addCheck(this::admitIfStalenessChanged);
        engine.chores().add(this::work);
        engine.commitPoint().addSender(this::sendAcknowledgement);
        engine.lifecycle().onClose(this::disconnect);
        engine.config().watch(ReplicationSettings.REPLICA_READ_ONLY, readOnly -> admitClients());
        engine.config().watch(ReplicationSettings.REPLICA_SERVE_STALE_DATA, serve -> admitClients());
    }

    public void onStop(Runnable action) {
        onStop = action;
    }

    public PrimaryClock clock() {
        return clock;
    }

    public Staleness staleness() {
        return staleness;
    }

    /** Why this replica is stale, or null if it is not. */
    public @Nullable String staleCause() {
        if (!staleness.isStale()) {
            return null;
        }
        if (stopCause != null) {
            return "it has stopped following its primary";
        }
        if (isUp()) {
            return engine.pause().isActive() ? "it applies nothing while its clients are paused" : staleness.cause();
        }
        if (state().equals("sync")) {
            return "a full sync is under way";
        }
        return lastFailure == null ? "the link is down" : "the link is down: " + lastFailure;
    }

    /** Why the last attempt at a link failed, until one succeeds. */
    public @Nullable String linkError() {
        return stopped ? null : lastFailure;
    }

    public boolean isUp() {
        return phase instanceof Following;
    }

    /** Whether it has given up, and does not even try to connect. */
    public boolean isStopped() {
        return stopped;
    }

    /** Why it refuses reads, if it has met something that it cannot apply or hold. */
    public @Nullable String stopCause() {
        boolean isEmpty =
                context.persistence().isDataDropped() && engine.obstacles().errorOf(Obstacle.LOADING) == null;
        return stopCause == null && isEmpty
                ? "it has dropped its data for a snapshot that it could not load"
                : stopCause;
    }

    /** Whether Sentinel may promote it. */
    public boolean isFitToLead() {
        return stopCause == null && !context.persistence().isDataDropped();
    }

    /** As {@code ROLE} spells it. */
    public String state() {
        return phase == null ? "connect" : phase.state();
    }

    /** Zero while the link is up, and -1 if it never has been. */
    public long downSeconds() {
        return isUp() ? 0 : wasUp ? context.secondsSince(downNanos) : -1;
    }

    /** Since the primary was last heard, or -1 while the link is down. */
    public long silentSeconds() {
        return link != null && isUp() ? context.secondsSince(link.peer().heardNanos()) : -1;
    }

    /** What has arrived and is not applied yet. */
    public long unappliedBytes() {
        return phase instanceof Following following ? following.unappliedBytes() : 0;
    }

    /** Connects in a later turn. A replica that had stopped gets past the cause only with a full resync. */
    public void follow() {
        disconnect();
        if (stopped) {
            context.history().forget();
        }

        stopped = false;
        lastFailure = null;
        retryNanos = 0;
        syncRetryNanos = 0;
        attemptNanos = context.nanos();
        engine.keyspace().useTimeline(clock);
        admitClients();
    }

    /** Asks the node that is now followed to become the primary, and tells whether it has. */
    public void handOver(Consumer<Boolean> outcome) {
        handover = outcome;
    }

    public void unfollow(boolean hadLocalWrites) {
        disconnect();

        handover = null;
        stopCause = null;
        stopped = false;
        wasUp = false;
        needsFullSync |= hadLocalWrites;
        clock.slewAway();
        staleness.forget();
        admitClients();
    }

    public void acknowledge() {
        if (phase instanceof Following following) {
            following.acknowledger().request();
        }
    }

    public void describeSync(Info.Fields fields) {
        if (phase instanceof Transfer transfer) {
            transfer.describe(fields);
        }
        if (lastFailure != null && !stopped) {
            fields.add("master_link_error", lastFailure);
        }
    }

    boolean needsFullSync() {
        return needsFullSync;
    }

    boolean isHandingOver() {
        return handover != null;
    }

    /** A refusal changes this node's role, which must not happen under the running phase. */
    void endHandover(boolean accepted) {
        Consumer<Boolean> outcome = Objects.requireNonNull(handover);
        handover = null;
        engine.host().workers().post(() -> outcome.accept(accepted));
    }

    private long work(TimeSlice slice) {
        PrimaryAddress primary = role.primary();
        if (primary == null || stopped || context.persistence().isLoading()) {
            return TimeSlice.IDLE;
        }
        if (link == null && context.nanos() - attemptNanos >= retryNanos) {
            connect(primary);
        }
        try {
            advance(slice);
        } catch (CannotFollow e) {
            stop(String.valueOf(e.getMessage()));
        } catch (SnapshotTooLargeException e) {
            stopCause = "its snapshot does not fit in this replica's memory, even in place of the old data";
            retryAfter(stopCause);
        } catch (IOException e) {
            retryAfter(DataException.reason(e));
        }
        if (isUp()) {
            staleness.passMarks();
        }
        admitIfStalenessChanged();
        return phase != null && phase.isBehind() ? 0 : POLL_NANOS;
    }

    private void connect(PrimaryAddress primary) {
        attemptNanos = context.nanos();
        retryNanos = Math.min(MAX_RETRY_NANOS, Math.max(POLL_NANOS, 2 * retryNanos));
        Peer peer = new Peer(context, primary);
        link = new Link(peer, new Probe(context, primary, peer, clock, staleness));
        phase = new Handshake(context, peer, clock, this);
    }

    private void advance(TimeSlice slice) throws IOException {
        while (link != null && phase != null) {
            Phase current = phase;
            if (!(current instanceof Handshake)) {
                link.probe().advance();
            }
            Phase next = current.advance(slice);
            if (next.equals(current)) {
                return;
            }
            phase = next;
            admitClients();
            if (isUp()) {
                link.probe().linkCameUp();
                cameUp();
            }
        }
    }

    private void cameUp() {
        LOG.info(
                "Following the primary at {} from offset {}",
                role.primary(),
                context.history().offset());
        wasUp = true;
        needsFullSync = false;
        lastFailure = null;
        stopCause = null;
        retryNanos = POLL_NANOS;
        syncRetryNanos = 0;
        admitClients();
    }

    private void retryAfter(String failure) {
        if (!failure.equals(lastFailure)) {
            LOG.warn("No link to the primary at {}: {}. Trying again.", role.primary(), failure);
        }
        lastFailure = failure;
        if (state().equals("sync")) {
            attemptNanos = context.nanos();
            retryNanos = Math.max(retryNanos, syncRetryNanos);
            syncRetryNanos = Math.min(MAX_SYNC_RETRY_NANOS, Math.max(MAX_RETRY_NANOS, 2 * syncRetryNanos));
        }
        disconnect();
        admitClients();
    }

    private void stop(String cause) {
        LOG.error("Stopped following the primary at {}: {}. REPLICAOF starts a full resync.", role.primary(), cause);
        stopCause = cause;
        stopped = true;
        onStop.run();
        disconnect();
        admitClients();
    }

    private void disconnect() {
        if (link == null || phase == null) {
            return;
        }
        if (isUp()) {
            downNanos = context.nanos();
        }
        try {
            phase.abandon();
        } catch (IOException e) {
            LOG.warn("Cannot clear up after an unfinished sync: {}", e.toString());
        }
        link.peer().close();
        link.probe().close();
        staleness.linkEnded();
        link = null;
        phase = null;
    }

    private void sendAcknowledgement() {
        if (phase instanceof Following following) {
            following.acknowledger().send();
        }
    }

    private void admitIfStalenessChanged() {
        if (role.isReplica() && staleness.isStale() != wasStale) {
            admitClients();
        }
    }

    private void admitClients() {
        wasStale = staleness.isStale();
        boolean readOnly = role.isReplica() && context.setting(ReplicationSettings.REPLICA_READ_ONLY);
        engine.obstacles()
                .set(Obstacle.READ_ONLY, readOnly ? ErrorReply.readOnly().text() : null);
        engine.obstacles().set(Obstacle.STALE, refusal());
    }

    private @Nullable String refusal() {
        if (stopCause() != null) {
            return "MASTERDOWN This replica has stopped following its primary: " + stopCause();
        }
        return !role.isReplica()
                        || (isUp() && !wasStale)
                        || context.setting(ReplicationSettings.REPLICA_SERVE_STALE_DATA)
                ? null
                : "MASTERDOWN Link with MASTER is down and replica-serve-stale-data is set to 'no'.";
    }
}
