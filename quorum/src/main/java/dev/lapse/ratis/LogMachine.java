package dev.lapse.ratis;

import dev.lapse.bytes.Bytes;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RaftConfigurationProto;
import org.apache.ratis.proto.RaftProtos.RoleInfoProto;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftGroupMemberId;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.statemachine.impl.FileListSnapshotInfo;
import org.apache.ratis.util.LifeCycle;
import org.jspecify.annotations.Nullable;

/** Ratis's state machine. The state is the engine's, so this only passes on what is committed, and never waits. */
final class LogMachine extends BaseStateMachine {
    private final Seat seat;
    private final EntryCache entries;
    private final Rosters rosters;
    private final Snapshots snapshots;
    private final SnapshotReceiver receiver;
    private volatile boolean paused;

    LogMachine(Seat seat, EntryCache entries, Rosters rosters, Snapshots snapshots, SnapshotReceiver receiver) {
        this.seat = seat;
        this.entries = entries;
        this.rosters = rosters;
        this.snapshots = snapshots;
        this.receiver = receiver;
        reinitialize();
    }

    @Override
    public CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
        LogEntryProto entry = transaction.getLogEntry();
        updateLastAppliedTermIndex(entry.getTerm(), entry.getIndex());
        entries.add(entry.getIndex(), EntryCache.contentOf(entry));
        return CompletableFuture.completedFuture(Message.EMPTY);
    }

    /** Ratis makes no other entries of its own. This comes before it takes a new leader for ready. */
    @Override
    public void notifyConfigurationChanged(long term, long index, RaftConfigurationProto members) {
        rosters.add(Rosters.entry(TermIndex.valueOf(term, index), members));
        entries.add(index, Bytes.EMPTY);
    }

    @Override
    public @Nullable SnapshotInfo getLatestSnapshot() {
        Snapshots.Stored stored = snapshots.latest();
        return stored == null ? null : new FileListSnapshotInfo(List.of(), stored.last());
    }

    /** Ratis has received all of a snapshot, and is about to drop its log. */
    @Override
    public void pause() {
        receiver.keep();
        paused = true;
    }

    @Override
    public void reinitialize() {
        Snapshots.Stored stored = snapshots.latest();
        if (stored != null) {
            rosters.add(stored.members());
            setLastAppliedTermIndex(stored.last());
        }
        seat.wake();
    }

    /** Ratis asks only before it reinitializes, which a second snapshot can make it do twice in a row. */
    @Override
    public LifeCycle.State getLifeCycleState() {
        return paused ? LifeCycle.State.PAUSED : LifeCycle.State.RUNNING;
    }

    @Override
    public void notifyLeaderChanged(RaftGroupMemberId member, RaftPeerId leader) {
        seat.wake();
    }

    @Override
    public void notifyLeaderReady() {
        seat.wake();
    }

    @Override
    public void notifyNotLeader(Collection<TransactionContext> pending) {
        seat.wake();
    }

    /** Ratis stops the division of a member that stands for election and is told that it is none. */
    @Override
    public void notifyServerShutdown(RoleInfoProto role, boolean wholeServer) {
        if (!wholeServer) {
            seat.setRemoved(true);
        }
    }

    @Override
    public void notifyLogFailed(Throwable cause, @Nullable LogEntryProto entry) {
        seat.fail(cause);
    }
}
