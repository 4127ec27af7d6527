package dev.lapse.ratis;

import dev.lapse.config.MemberAddress;
import dev.lapse.config.QuorumSettings;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides what a server without a log does. The first founder by name founds the quorum once all of them have answered with no
 * history, and the others take that from it. Whoever else finds history waits for the leader to add it.
 */
final class Founding {
    private static final Logger LOG = LoggerFactory.getLogger(Founding.class);

    /** A lone founder has nobody to ask, so it listens: members that were added to it before a wipe greet it in this time. */
    private static final int LISTEN_MILLIS = 3 * Timing.GREETING;

    private static final String TO_BE_ADDED = "a quorum's primary to add it: run lapse quorum add";

    private final MemberId self;
    private final List<MemberAddress> founders;
    private final Set<String> complaints = new HashSet<>();
    private long listeningSince = System.nanoTime();
    private volatile boolean claimed;
    private volatile String waitingFor;

    Founding(MemberId self, List<MemberAddress> founders) {
        this.self = self;
        this.founders = founders.contains(self.address()) ? sorted(founders) : List.of();
        this.waitingFor = this.founders.isEmpty() ? TO_BE_ADDED : "the founders to answer";
    }

    static Identity alone(MemberId self) {
        return new Identity(self, Identity.newQuorumId(), List.of(self));
    }

    String waitingFor() {
        return waitingFor;
    }

    List<MemberAddress> otherFounders() {
        return founders.stream()
                .filter(founder -> !founder.equals(self.address()))
                .toList();
    }

    void portIsOpen() {
        listeningSince = System.nanoTime();
    }

    /** A member of some quorum counts this address among the members. */
    void claim() {
        claimed = true;
    }

    /** The quorum to begin with, or null to go on waiting. */
    @Nullable
    Identity decide(Map<MemberAddress, Watch.Peer> peers) {
        List<MemberId> ready = new ArrayList<>(List.of(self));
        List<String> obstacles = new ArrayList<>();
        boolean hasHistory = claimed;
        for (MemberAddress founder : otherFounders()) {
            Watch.Peer peer = peers.get(founder);
            Greeting greeting = peer == null ? null : peer.greeting;
            if (greeting == null) {
                obstacles.add(founder.name() + (peer == null || peer.trouble == null ? "" : " (" + peer.trouble + ")"));
            } else if (greeting.identity().founders().contains(self)) {
                return new Identity(
                        self,
                        greeting.identity().quorumId(),
                        greeting.identity().founders());
            } else if (greeting.identity().quorumId() != null) {
                hasHistory = true;
            } else if (!sorted(greeting.configured()).equals(founders)) {
                obstacles.add(founder.name() + " (" + complain(founder, greeting) + ")");
            } else {
                ready.add(greeting.identity().self());
            }
        }
        if (hasHistory) {
            waitingFor = "the primary to add it again, since its quorum has a history that its dir lacks";
        } else if (!obstacles.isEmpty()) {
            waitingFor = "all founders. It lacks " + String.join(", ", obstacles);
        } else if (founders.indexOf(self.address()) == 0
                && (founders.size() > 1 || Timing.millisSince(listeningSince) > LISTEN_MILLIS)) {
            return new Identity(self, Identity.newQuorumId(), ready);
        } else if (founders.size() > 1) {
            waitingFor = founders.get(0).name() + " to hear from all founders";
        }
        return null;
    }

    private String complain(MemberAddress founder, Greeting greeting) {
        String complaint = founder.name() + " has " + QuorumSettings.QUORUM_MEMBERS.name() + " \""
                + Words.join(greeting.configured()) + "\", and all founders need the same";
        if (complaints.add(complaint)) {
            LOG.warn("{}", complaint);
        }
        return complaint;
    }

    private static List<MemberAddress> sorted(List<MemberAddress> addresses) {
        return addresses.stream()
                .sorted(Comparator.comparing(MemberAddress::toString))
                .toList();
    }
}
