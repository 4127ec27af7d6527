package dev.lapse.ratis;

import dev.lapse.config.MemberAddress;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import org.apache.ratis.grpc.server.GrpcLogAppender;
import org.apache.ratis.grpc.server.GrpcServicesImpl;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.protocol.exceptions.AlreadyClosedException;
import org.apache.ratis.server.RaftServer.Division;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.raftlog.RaftLogIOException;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.thirdparty.io.grpc.ManagedChannel;
import org.apache.ratis.util.AwaitForSignal;
import org.apache.ratis.util.LifeCycle;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Ratis's sender of entries to one follower, with quicker heartbeats, and with {@link SnapshotSender} for snapshots. */
final class Appender extends GrpcLogAppender {
    private static final Logger LOGGER = LoggerFactory.getLogger(Appender.class);

    /** The next entry usually tells a follower of a commit. If none comes in this time, a heartbeat does. */
    private static final int COMMIT_NOTICE_MILLIS = 5;

    private final Exchanges exchanges;
    private final Followers followers;
    private final Snapshots snapshots;
    private final Links links;
    private final Seat seat;
    private final AwaitForSignal signal = new LastingSignal();
    private volatile long sendingSnapshot = -1;
    private volatile boolean commitAwaited;

    Appender(Division leader, Exchanges exchanges, FollowerInfo follower, Transport.Parts parts) {
        super(leader, exchanges, follower);
        this.exchanges = exchanges;
        this.followers = parts.followers();
        this.snapshots = parts.snapshots();
        this.links = parts.links();
        this.seat = parts.seat();
        // Or Ratis would want to send a snapshot to every new member, whatever it has.
        follower.setAttemptedToInstallSnapshot();
    }

    Exchanges exchanges() {
        return exchanges;
    }

    boolean isAnswering() {
        return sendingSnapshot >= 0 || exchanges.silentMillis() < Timing.ANSWER;
    }

    /** The follower needs every entry after this one. */
    long neededAfter() {
        return Math.max(sendingSnapshot, getFollower().getMatchIndex() - 1);
    }

    /** The follower has a read that waits for the latest commit. */
    void tellCommitAtOnce() {
        if (exchanges.toldCommit() < getRaftLog().getLastCommittedIndex()) {
            commitAwaited = true;
            notifyLogAppender();
        }
    }

    @Override
    public void start() {
        followers.add(this);
        super.start();
    }

    @Override
    public CompletableFuture<LifeCycle.State> stopAsync() {
        followers.remove(this);
        return super.stopAsync();
    }

    @Override
    public GrpcServicesImpl getServerRpc() {
        return ((PeerRpc) getServer().getRaftServer().getServerRpc()).grpc();
    }

    @Override
    public AwaitForSignal getEventAwaitForSignal() {
        return signal;
    }

    /** Ratis would replace an appender that fails, with one whose follower it never again takes for caught up. */
    @Override
    public void run() throws IOException {
        while (isRunning()) {
            try {
                super.run();
            } catch (AlreadyClosedException reconnecting) {
                LOGGER.debug("The connection to {} is being replaced", getFollowerId());
            }
        }
    }

    @Override
    public long getHeartbeatWaitTimeMs() {
        long sinceSent = getFollower().getLastRpcSendTime().elapsedTimeMs();
        return Math.min(
                super.getHeartbeatWaitTimeMs(), hasAppendEntries() ? Long.MAX_VALUE : Timing.HEARTBEAT - sinceSent);
    }

    @Override
    public long getWaitTimeMs() {
        if (hasAppendEntries()) {
            return neededSnapshot() != null && !isAnswering() ? getHeartbeatWaitTimeMs() : super.getWaitTimeMs();
        }
        if (!hasPendingDataRequests() && exchanges.toldCommit() < getRaftLog().getLastCommittedIndex()) {
            long left =
                    COMMIT_NOTICE_MILLIS - getFollower().getLastRpcSendTime().elapsedTimeMs();
            if (left > 0 && !commitAwaited) {
                return Math.min(left, super.getWaitTimeMs());
            }
            commitAwaited = false;
            triggerHeartbeat();
        }
        return super.getWaitTimeMs();
    }

    @Override
    public @Nullable AppendEntriesRequestProto newAppendEntriesRequest(long callId, boolean heartbeat)
            throws RaftLogIOException {
        Lock reading = followers.purging.readLock();
        reading.lock();
        try {
            boolean entriesGone = neededSnapshot() != null;
            return entriesGone && getHeartbeatWaitTimeMs() > 0
                    ? null
                    : super.newAppendEntriesRequest(callId, heartbeat || entriesGone);
        } catch (RaftLogIOException unreadable) {
            if (isRunning()) {
                seat.fail(unreadable);
            }
            throw unreadable;
        } finally {
            reading.unlock();
        }
    }

    /** Sends it too, so Ratis has none left to send. */
    @Override
    public @Nullable SnapshotInfo shouldInstallSnapshot() {
        Snapshots.Stored snapshot = neededSnapshot();
        if (snapshot != null && isAnswering()) {
            try {
                send(snapshot);
            } catch (InterruptedException stopping) {
                Thread.currentThread().interrupt();
            }
        }
        return null;
    }

    private Snapshots.@Nullable Stored neededSnapshot() {
        Snapshots.Stored snapshot = snapshots.latest();
        long next = getFollower().getNextIndex();
        return snapshot != null && next <= snapshot.index() && getRaftLog().getTermIndex(Math.max(next - 1, 0)) == null
                ? snapshot
                : null;
    }

    private void send(Snapshots.Stored snapshot) throws InterruptedException {
        MemberAddress member = MemberId.of(getFollowerId()).address();
        // Its own connection, so that no vote or read waits behind it.
        ManagedChannel channel = links.open(member);
        long began = System.nanoTime();
        sendingSnapshot = snapshot.index();
        try (InputStream content = snapshots.open(snapshot)) {
            LOGGER.info("Sending a snapshot of {} bytes to {}", snapshot.bytes(), member.name());
            if (new SnapshotSender(getServer(), exchanges.term(), getFollower(), snapshot).send(content, channel)) {
                LOGGER.info("Sent the snapshot to {} in {} ms", member.name(), Timing.millisSince(began));
            }
            getFollower().setSnapshotIndex(snapshot.index());
            exchanges.heard();
        } catch (IOException failure) {
            if (isRunning()) {
                LOGGER.warn("Cannot send a snapshot to {}: {}", member.name(), Failures.reason(failure));
                exchanges.forgetAnswers();
                Thread.sleep(Timing.HEARTBEAT);
            }
        } finally {
            sendingSnapshot = -1;
            channel.shutdownNow();
        }
    }

    /** Ratis's loses a signal that comes just before the wait, which would hold an entry up until the next heartbeat. */
    private static final class LastingSignal extends AwaitForSignal {
        private final Semaphore signals = new Semaphore(0);

        LastingSignal() {
            super("appender");
        }

        @Override
        public boolean await(long time, TimeUnit unit) throws InterruptedException {
            boolean signalled = signals.tryAcquire(time, unit);
            signals.drainPermits();
            return signalled;
        }

        @Override
        public void signal() {
            signals.release();
        }
    }
}
