package dev.lapse.ratis;

import dev.lapse.consensus.ConsensusException;
import java.util.Collection;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.server.RaftConfiguration;
import org.apache.ratis.server.RaftServer.Division;

/**
 * Gives the leader's read index: at once while a majority's {@link Promise} lasts, and otherwise after a round of heartbeats.
 *
 * <p>Neither of Ratis's ways is linearizable. Its lease is renewed even by a follower that rejects the leader, and its read
 * index skips the heartbeats if the same index was ever confirmed before.
 */
final class Lease {
    private record Waiter(long term, long askedAt, CompletableFuture<Long> index) {}

    private final Seat seat;
    private final Followers followers;
    private final Queue<Waiter> waiters = new ConcurrentLinkedQueue<>();
    private volatile long surrenderedTerm = -1;

    Lease(Seat seat, Followers followers) {
        this.seat = seat;
        this.followers = followers;
    }

    CompletableFuture<Long> readIndex(Division division) {
        long term = division.getInfo().getCurrentTerm();
        long now = System.nanoTime();
        if (isConfirmed(division, term, now - Timing.nanos(Timing.LEASE)) && !isSurrendered(term)) {
            return CompletableFuture.completedFuture(division.getRaftLog().getLastCommittedIndex());
        }
        Waiter waiter = new Waiter(term, now, new CompletableFuture<>());
        waiters.add(waiter);
        settle();
        return waiter.index();
    }

    /** For the rest of the term. It completes once a majority knows, and so is free to elect an heir. */
    CompletableFuture<Long> surrender(Division division) {
        surrenderedTerm = division.getInfo().getCurrentTerm();
        return readIndex(division);
    }

    boolean isSurrendered(long term) {
        return surrenderedTerm >= term;
    }

    /** Answers those who wait, if it can by now. Any thread may call it. */
    void settle() {
        Division division = seat.division();
        for (Waiter waiter = waiters.peek(); waiter != null; waiter = waiters.peek()) {
            if (division == null || !leadsIn(division, waiter.term())) {
                waiter.index().completeExceptionally(seat.notLeading());
            } else if (isConfirmed(division, waiter.term(), waiter.askedAt())) {
                waiter.index().complete(division.getRaftLog().getLastCommittedIndex());
            } else if (Timing.millisSince(waiter.askedAt()) > Timing.ANSWER) {
                waiter.index().completeExceptionally(new ConsensusException("No majority answers the primary."));
            } else {
                askForConfirmation(waiter.askedAt());
                return;
            }
            waiters.remove(waiter);
        }
    }

    private void askForConfirmation(long since) {
        for (Appender appender : followers.all()) {
            if (!appender.exchanges().askedSince(since)) {
                appender.triggerHeartbeat();
            }
        }
    }

    private boolean isConfirmed(Division division, long term, long since) {
        RaftConfiguration members = division.getRaftConf();
        return hasMajority(division, members.getCurrentPeers(), term, since)
                && (members.getPreviousPeers().isEmpty()
                        || hasMajority(division, members.getPreviousPeers(), term, since))
                && seat.leads(division)
                && leadsIn(division, term);
    }

    private boolean hasMajority(Division division, Collection<RaftPeer> voters, long term, long since) {
        int confirmed = 0;
        for (RaftPeer voter : voters) {
            Appender appender = followers.get(voter.getId());
            if (appender == null
                    ? voter.getId().equals(division.getId())
                    : appender.exchanges().term() == term
                            && appender.exchanges().confirmedSince(since)) {
                confirmed++;
            }
        }
        return confirmed > voters.size() / 2;
    }

    private static boolean leadsIn(Division division, long term) {
        return division.getInfo().isLeader() && division.getInfo().getCurrentTerm() == term;
    }
}
