package dev.lapse.ratis;

import static java.util.Objects.requireNonNull;

import dev.lapse.config.MemberAddress;
import dev.lapse.consensus.ConsensusException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.server.RaftConfiguration;
import org.apache.ratis.server.RaftServer.Division;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A member's life, on the control thread: it joins a quorum, keeps an eye on it, and leaves it. */
final class Steward {
    private static final Logger LOG = LoggerFactory.getLogger(Steward.class);

    /** Less is too little for a vote. Ratis would only fail to stand for election, again and again. */
    private static final long LEAST_FREE_BYTES = 16 << 10;

    private final Seat seat;
    private final MemberFolder folder;
    private final Snapshots snapshots;
    private final Followers followers;
    private final RatisServer ratis;
    private final Founding founding;
    private final Watch watch;
    private final Membership membership;
    private final Connections connections;

    /** Changes of members up to this index say nothing of a server that was invited after them. */
    private long invitedAt = -1;

    private long aliveAt = System.nanoTime();

    Steward(Transport.Parts parts, RatisServer ratis, Founding founding, Watch watch, Membership membership) {
        this.seat = parts.seat();
        this.folder = parts.folder();
        this.snapshots = parts.snapshots();
        this.followers = parts.followers();
        this.ratis = ratis;
        this.founding = founding;
        this.watch = watch;
        this.membership = membership;
        this.connections = new Connections(ratis.rpc(), followers);
    }

    /** Reads the whole log. */
    void resume() throws IOException {
        Identity identity = seat.identity();
        Snapshots.Stored snapshot = snapshots.latest();
        List<LogEntryProto> changes = new ArrayList<>(snapshot == null ? List.of() : List.of(snapshot.members()));
        long lastIndex = Segments.checkAndRepair(folder.current(identity), snapshots.index(), entry -> {
            if (entry.hasConfigurationEntry()) {
                changes.add(entry);
            }
        });
        if (lastIndex < folder.lastCommittedChange(identity)) {
            throw MemberFolder.damaged(folder.current(identity), "the entries after " + lastIndex + " are missing");
        }
        folder.writeFirstMembers(identity, snapshot == null ? null : snapshot.members());
        List<MemberId> members =
                changes.isEmpty() ? identity.founders() : Rosters.membersOf(changes.get(changes.size() - 1));
        ratis.start(members.equals(List.of(seat.self())) ? Tuning.FirstElection.ALONE : Tuning.FirstElection.RESTARTED);
    }

    void accept(String quorumId, MemberId invited, long membersIndex) throws IOException {
        String own = seat.identity().quorumId();
        if (seat.fault() != null) {
            throw new ConsensusException(seat.self().address().name() + " has stopped: " + seat.fault());
        } else if (!invited.equals(seat.self()) || (own != null && !own.equals(quorumId))) {
            throw new ConsensusException(seat.self().address().name() + " has changed meanwhile. Try again.");
        }
        invitedAt = membersIndex;
        if (own == null) {
            join(new Identity(seat.self(), quorumId, List.of()));
        } else {
            // Afresh, since it may be about to find that it was removed, or have stopped for that.
            ratis.stop();
            resume();
        }
        seat.setRemoved(false);
    }

    void tick() throws IOException {
        Division division = seat.division();
        if (division != null && (seat.fault() != null || seat.isRemoved())) {
            ratis.stop();
        } else if (seat.fault() != null || seat.isRemoved()) {
            watch.greet(List.of(), seat.identity());
        } else if (division != null) {
            oversee(division);
        } else if (seat.identity().quorumId() == null) {
            watch.greet(founding.otherFounders(), seat.identity());
            Identity founded = founding.decide(watch.peers());
            if (founded != null) {
                join(founded);
            }
        }
    }

    private void join(Identity identity) throws IOException {
        folder.format(identity, 0);
        folder.writeIdentity(identity);
        seat.setIdentity(identity);
        LOG.info("{} the quorum {}", identity.founders().isEmpty() ? "Joining" : "Founded", identity.quorumId());
        ratis.start(
                switch (identity.founders().size()) {
                    case 0 -> Tuning.FirstElection.RESTARTED;
                    case 1 -> Tuning.FirstElection.ALONE;
                    default -> Tuning.FirstElection.FOUNDING;
                });
    }

    private void oversee(Division division) throws IOException {
        RaftConfiguration members = division.getRaftConf();
        Map<MemberAddress, MemberId> others = new HashMap<>();
        Stream.concat(members.getPreviousPeers().stream(), members.getCurrentPeers().stream())
                .map(peer -> MemberId.of(peer.getId()))
                .forEach(member -> others.put(member.address(), member));
        others.remove(seat.self().address());
        boolean isListed = members.getPeer(division.getId()) != null;
        watch.greet(others.keySet(), seat.identity());
        for (Map.Entry<MemberAddress, Watch.Peer> peer : watch.peers().entrySet()) {
            Greeting greeting = peer.getValue().greeting;
            MemberId member = requireNonNull(others.get(peer.getKey()));
            if (greeting == null) {
                continue;
            }
            if (isListed
                    && greeting.settledIndex() > Math.max(members.getLogEntryIndex(), invitedAt)
                    && !greeting.settled().contains(seat.self())) {
                seat.setRemoved(true);
                return;
            } else if (greeting.identity().self().equals(member)) {
                connections.tend(member.peerId(), peer.getValue());
            } else if (seat.leads(division) && !followers.answers(member.peerId())) {
                membership.replace(member.address());
            }
        }
        if (division.getInfo().isAlive()) {
            aliveAt = System.nanoTime();
        }
        // It shuts down first, and only then says if that is for a removal.
        if (Timing.millisSince(aliveAt) > 2 * Timing.ANSWER) {
            seat.fail(new IOException("Ratis has shut down"));
        } else if (division.getInfo().getLeaderId() == null
                && folder.root().toFile().getUsableSpace() < LEAST_FREE_BYTES) {
            seat.fail(new IOException("No space left on device"));
        }
    }
}
