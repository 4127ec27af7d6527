package dev.lapse.ratis;

import dev.lapse.consensus.ConsensusException;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.ratis.server.RaftServer.Division;
import org.jspecify.annotations.Nullable;

/** What all parts of a member know about it. Any thread may ask, and none waits. */
final class Seat {
    private final Runnable wake;
    private final AtomicReference<@Nullable String> fault = new AtomicReference<>();
    private volatile Identity identity;
    private volatile @Nullable Division division;
    private volatile boolean removed;

    Seat(Identity identity, Runnable wake) {
        this.identity = identity;
        this.wake = wake;
    }

    Identity identity() {
        return identity;
    }

    MemberId self() {
        return identity.self();
    }

    void setIdentity(Identity identity) {
        this.identity = identity;
    }

    /** Ratis's server for this quorum. Null before it has started, and after a removal or a fault. */
    @Nullable
    Division division() {
        return division;
    }

    void setDivision(@Nullable Division division) {
        this.division = division;
        wake();
    }

    /** The division, if it leads and has committed an entry in its term. */
    Division leading() throws ConsensusException {
        Division running = division;
        if (running == null || !leads(running)) {
            throw notLeading();
        }
        return running;
    }

    boolean leads(Division running) {
        return running.getInfo().isLeader() && running.getInfo().isLeaderReady() && fault() == null;
    }

    ConsensusException notLeading() {
        return new ConsensusException(self().address().name() + " is not the primary. Ask the primary.");
    }

    boolean isRemoved() {
        return removed;
    }

    void setRemoved(boolean removed) {
        this.removed = removed;
        wake();
    }

    @Nullable
    String fault() {
        return fault.get();
    }

    /** The first fault is the one that counts. */
    void fail(String why) {
        if (fault.compareAndSet(null, why)) {
            wake();
        }
    }

    void fail(Throwable failure) {
        fail(
                Failures.unwrap(failure) instanceof ConsensusException clear
                        ? String.valueOf(clear.getMessage())
                        : "This member has stopped, since it cannot keep its log: " + Failures.reason(failure)
                                + ". Nothing that it acknowledged is lost. Mend that, and start it again.");
    }

    void wake() {
        wake.run();
    }
}
