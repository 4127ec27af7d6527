package dev.lapse.ratis;

import java.util.function.LongSupplier;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;

/**
 * The follower's half of the leader's lease: for a while after each message from the leader it votes for nobody. Ratis keeps
 * to that only in a pre-vote, and not after a restart.
 */
final class Promise {
    private final LongSupplier nanoTime;
    private long term = -1;
    private boolean released;

    private long madeAt;

    /** It binds at once, since the member may have promised just before it stopped. */
    Promise(LongSupplier nanoTime) {
        this.nanoTime = nanoTime;
        this.madeAt = nanoTime.getAsLong();
    }

    /** The request's timeout is free to carry this, since Ratis reads it only from clients. */
    static void ask(AppendEntriesRequestProto.Builder request, boolean wanted) {
        request.getServerRequestBuilder().setTimeoutMs(wanted ? Timing.PROMISE : 0);
    }

    /** A leader that has given up its lease never takes it up again in that term, so the order of arrival does not matter. */
    void renew(AppendEntriesRequestProto request) {
        if (request.getLeaderTerm() > term) {
            term = request.getLeaderTerm();
            released = false;
        }
        released |= request.getServerRequest().getTimeoutMs() == 0;
        madeAt = nanoTime.getAsLong();
    }

    boolean binds() {
        return !released && nanoTime.getAsLong() - madeAt < Timing.nanos(Timing.PROMISE);
    }
}
