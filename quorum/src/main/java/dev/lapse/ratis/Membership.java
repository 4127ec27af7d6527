package dev.lapse.ratis;

import dev.lapse.config.MemberAddress;
import dev.lapse.consensus.ConsensusException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftServer.Division;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The leader's changes to its quorum, one at a time. Only the control thread calls it. */
final class Membership {
    private static final Logger LOG = LoggerFactory.getLogger(Membership.class);

    private final Seat seat;
    private final RatisServer ratis;
    private final Calls calls;
    private final Links links;
    private final Followers followers;
    private final Lease lease;
    private final Executor control;
    private String change = "";
    private CompletableFuture<RaftClientReply> underWay = CompletableFuture.failedFuture(busy());
    private long replacedAt = System.nanoTime() - Timing.nanos(Timing.ANSWER);

    @FunctionalInterface
    private interface Step {
        CompletableFuture<RaftClientReply> take(Division leader) throws IOException;
    }

    Membership(Transport.Parts parts, RatisServer ratis, Calls calls, Executor control) {
        this.seat = parts.seat();
        this.links = parts.links();
        this.followers = parts.followers();
        this.lease = parts.lease();
        this.ratis = ratis;
        this.calls = calls;
        this.control = control;
    }

    static ConsensusException busy() {
        return new ConsensusException("Another change of the members is under way. Try again when it is done.");
    }

    CompletableFuture<RaftClientReply> add(MemberAddress server) throws IOException {
        return begin("add " + server, leader -> {
            RaftPeer namesake = voterNamed(leader, server);
            if (namesake == null) {
                return admit(server);
            } else if (!addressOf(namesake).equals(server)) {
                throw new ConsensusException(addressOf(namesake) + " is a member already. Remove it first.");
            }
            return ratis.setMembers(leader, List.copyOf(leader.getRaftConf().getCurrentPeers()));
        });
    }

    /** Adds a member again that has lost its folder, in the place of its former self. */
    void replace(MemberAddress server) throws IOException {
        if (underWay.isDone() && Timing.millisSince(replacedAt) >= Timing.ANSWER) {
            replacedAt = System.nanoTime();
            LOG.info("{} has lost its log. It votes again once it has caught up", server.name());
            Outcomes.when(
                    begin("add " + server, leader -> admit(server)),
                    done -> LOG.info("{} has caught up, and votes", server.name()),
                    failure -> LOG.warn("Cannot add {} again: {}", server.name(), Failures.reason(failure)));
        }
    }

    CompletableFuture<RaftClientReply> remove(MemberAddress member) throws IOException {
        return begin("remove " + member.name(), leader -> {
            if (member.name().equals(seat.self().address().name())) {
                throw new ConsensusException(member.name() + " is the primary. Hand over to another member first.");
            }
            List<RaftPeer> rest = votersBut(leader, member);
            long answering = 1
                    + rest.stream()
                            .filter(peer -> followers.answers(peer.getId()))
                            .count();
            if (answering <= rest.size() / 2) {
                throw new ConsensusException("Without " + member.name() + " only " + answering + " of " + rest.size()
                        + " members would answer, which is no majority. Start or remove the silent ones first.");
            }
            return ratis.setMembers(leader, rest);
        });
    }

    CompletableFuture<RaftClientReply> handOver(@Nullable MemberAddress wanted) throws IOException {
        return begin("hand over to " + wanted, leader -> {
            RaftPeerId heir = wanted == null ? furthestOn(leader) : named(leader, wanted);
            return heir.equals(leader.getId())
                    ? ratis.handOver(leader, heir)
                    : then(lease.surrender(leader), stillLeader -> ratis.handOver(stillLeader, heir));
        });
    }

    private CompletableFuture<RaftClientReply> begin(String what, Step step) throws IOException {
        Division leader = seat.leading();
        if (underWay.isDone()) {
            underWay = step.take(leader);
            change = what;
        } else if (!change.equals(what)) {
            throw busy();
        }
        return underWay;
    }

    private CompletableFuture<RaftClientReply> admit(MemberAddress server) {
        // An earlier attempt may have left a connection that is waiting to try again.
        links.drop(server);
        return calls.greet(server, false)
                .thenCompose(greeting -> then(CompletableFuture.completedFuture(greeting), leader -> {
                    String mismatch = Watch.mismatch(server, greeting, seat.identity());
                    if (mismatch != null) {
                        throw new ConsensusException(mismatch + ".");
                    }
                    MemberId newcomer = greeting.identity().self();
                    return then(calls.invite(newcomer, leader.getRaftConf().getLogEntryIndex()), stillLeader -> {
                        List<RaftPeer> members = new ArrayList<>(votersBut(stillLeader, server));
                        members.add(newcomer.peer());
                        ratis.rpc().reconnect(newcomer.peerId());
                        return ratis.setMembers(stillLeader, members);
                    });
                }));
    }

    private CompletableFuture<RaftClientReply> then(CompletableFuture<?> before, Step step) {
        return before.thenComposeAsync(
                done -> {
                    try {
                        return step.take(seat.leading());
                    } catch (IOException failure) {
                        return CompletableFuture.failedFuture(failure);
                    }
                },
                control);
    }

    private RaftPeerId furthestOn(Division leader) throws ConsensusException {
        return followers.all().stream()
                .filter(appender ->
                        appender.isAnswering() && leader.getRaftConf().getPeer(appender.getFollowerId()) != null)
                .max(Comparator.comparingLong(
                                (Appender appender) -> appender.getFollower().getMatchIndex())
                        .thenComparingLong(appender -> -appender.exchanges().silentMillis()))
                .orElseThrow(() -> new ConsensusException("No other member answers, so none can take over."))
                .getFollowerId();
    }

    private RaftPeerId named(Division leader, MemberAddress heir) throws ConsensusException {
        RaftPeer voter = voterNamed(leader, heir);
        if (voter == null) {
            throw new ConsensusException(heir.name() + " is not a member with a vote.");
        } else if (!voter.getId().equals(leader.getId()) && !followers.answers(voter.getId())) {
            throw new ConsensusException(heir.name() + " does not answer, so it cannot take over.");
        }
        return voter.getId();
    }

    private static @Nullable RaftPeer voterNamed(Division leader, MemberAddress member) {
        return leader.getRaftConf().getCurrentPeers().stream()
                .filter(peer -> addressOf(peer).name().equals(member.name()))
                .findAny()
                .orElse(null);
    }

    private static List<RaftPeer> votersBut(Division leader, MemberAddress member) {
        return leader.getRaftConf().getCurrentPeers().stream()
                .filter(peer -> !addressOf(peer).name().equals(member.name()))
                .toList();
    }

    private static MemberAddress addressOf(RaftPeer peer) {
        return MemberId.of(peer.getId()).address();
    }
}
