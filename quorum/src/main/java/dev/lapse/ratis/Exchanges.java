package dev.lapse.ratis;

import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto.AppendResult;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LeaderState;
import org.apache.ratis.server.leader.LogAppender;
import org.apache.ratis.server.protocol.TermIndex;
import org.jspecify.annotations.Nullable;

/** Stands between an appender and Ratis's leader, and notes what one follower was sent and has answered. */
final class Exchanges implements LeaderState {
    /** An answer to a request that is older than so many confirms nothing. */
    private static final int REMEMBERED = 256;

    private static final long LONG_AGO = Timing.nanos(3_600_000);

    private record Sent(long callId, long at) {}

    private final LeaderState leader;
    private final long term;
    private final Lease lease;
    private final long beganAt = System.nanoTime();
    private final AtomicReferenceArray<@Nullable Sent> sent = new AtomicReferenceArray<>(REMEMBERED);
    private final AtomicLong confirmedAt = new AtomicLong(System.nanoTime() - LONG_AGO);
    private volatile long heardAt = System.nanoTime() - LONG_AGO;
    private volatile long askedAt = System.nanoTime() - LONG_AGO;
    private volatile long toldCommit = -1;

    Exchanges(LeaderState leader, long term, Lease lease) {
        this.leader = leader;
        this.term = term;
        this.lease = lease;
    }

    long term() {
        return term;
    }

    boolean askedSince(long nanoTime) {
        return askedAt - nanoTime > 0;
    }

    /** Whether the follower has accepted this leader, in answer to a message that was made after this time. */
    boolean confirmedSince(long nanoTime) {
        return confirmedAt.get() - nanoTime > 0;
    }

    long silentMillis() {
        return Timing.millisSince(heardAt);
    }

    /** The same, but no longer than this member has led. */
    long unansweredMillis() {
        return Math.min(silentMillis(), Timing.millisSince(beganAt));
    }

    void heard() {
        heardAt = System.nanoTime();
    }

    void forgetAnswers() {
        heardAt = System.nanoTime() - LONG_AGO;
    }

    long toldCommit() {
        return toldCommit;
    }

    @Override
    public AppendEntriesRequestProto newAppendEntriesRequestProto(
            FollowerInfo follower, List<LogEntryProto> entries, @Nullable TermIndex previous, long callId) {
        askedAt = System.nanoTime();
        sent.set(slotOf(callId), new Sent(callId, askedAt));
        AppendEntriesRequestProto.Builder request =
                leader.newAppendEntriesRequestProto(follower, entries, previous, callId).toBuilder();
        if (previous == null) {
            // Ratis counts as if there were an entry before the first, and would commit one that it has not compared.
            request.setLeaderCommit(Math.min(request.getLeaderCommit(), entries.size() - 1));
        }
        toldCommit = Math.max(toldCommit, request.getLeaderCommit());
        Promise.ask(request, !lease.isSurrendered(term));
        return request.build();
    }

    @Override
    public void onAppendEntriesReply(LogAppender appender, AppendEntriesReplyProto reply) {
        heard();
        long callId = reply.getServerReply().getCallId();
        Sent request = sent.get(slotOf(callId));
        if (reply.getResult() != AppendResult.NOT_LEADER && request != null && request.callId() == callId) {
            confirmedAt.accumulateAndGet(request.at(), (old, latest) -> latest - old > 0 ? latest : old);
            lease.settle();
        }
        leader.onAppendEntriesReply(appender, reply);
    }

    @Override
    public void restart(LogAppender appender) {
        leader.restart(appender);
    }

    @Override
    public void checkHealth(FollowerInfo follower) {
        // Ratis would gather a report that nobody reads. The Watch says who is silent.
    }

    @Override
    public boolean onFollowerTerm(FollowerInfo follower, long followerTerm) {
        return leader.onFollowerTerm(follower, followerTerm);
    }

    @Override
    public void onFollowerCommitIndex(FollowerInfo follower, long commitIndex) {
        leader.onFollowerCommitIndex(follower, commitIndex);
    }

    @Override
    public void onFollowerSuccessAppendEntries(FollowerInfo follower) {
        leader.onFollowerSuccessAppendEntries(follower);
    }

    @Override
    public boolean isFollowerBootstrapping(FollowerInfo follower) {
        return leader.isFollowerBootstrapping(follower);
    }

    private static int slotOf(long callId) {
        return Math.floorMod(callId, REMEMBERED);
    }
}
