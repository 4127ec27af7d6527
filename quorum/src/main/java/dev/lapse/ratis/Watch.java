package dev.lapse.ratis;

import dev.lapse.config.MemberAddress;
import dev.lapse.config.QuorumSettings;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Greets the other members a few times a second, and says when one of them goes or comes. Only the control thread calls it. */
final class Watch {
    private static final Logger LOG = LoggerFactory.getLogger(Watch.class);

    private final Calls calls;
    private final Links links;
    private final Executor control;
    private final Map<MemberAddress, Peer> peers = new HashMap<>();

    static final class Peer {
        /** Its latest answer. Null if the latest greeting had none. */
        @Nullable
        Greeting greeting;

        @Nullable
        String trouble;

        /** It was unreachable, and nobody has acted on its return yet. */
        boolean returned;

        private @Nullable String logged;
        private boolean asking;
        private long askedAt;
    }

    Watch(Calls calls, Links links, Executor control) {
        this.calls = calls;
        this.links = links;
        this.control = control;
    }

    Map<MemberAddress, Peer> peers() {
        return peers;
    }

    /** Watches these servers from now on, and greets those whose turn it is. */
    void greet(Collection<MemberAddress> servers, Identity self) {
        for (MemberAddress former : List.copyOf(peers.keySet())) {
            if (!servers.contains(former)) {
                peers.remove(former);
                links.drop(former);
            }
        }
        boolean belongs = self.quorumId() != null;
        for (MemberAddress server : servers) {
            boolean isNew = !peers.containsKey(server);
            Peer peer = peers.computeIfAbsent(server, unused -> new Peer());
            if (!peer.asking
                    && (isNew || Timing.millisSince(peer.askedAt) >= (belongs ? Timing.GREETING : 2 * Timing.TICK))) {
                peer.asking = true;
                peer.askedAt = System.nanoTime();
                Outcomes.when(
                        calls.greet(server, belongs),
                        greeting ->
                                control.execute(() -> note(server, peer, greeting, mismatch(server, greeting, self))),
                        failure -> control.execute(() -> {
                            links.drop(server);
                            note(server, peer, null, Failures.reason(failure));
                        }));
            }
        }
    }

    /** Why the server that answered there cannot be a member, if so. */
    static @Nullable String mismatch(MemberAddress server, Greeting greeting, Identity self) {
        Identity other = greeting.identity();
        if (!other.self().address().equals(server)) {
            return "The server at " + server + " calls itself " + other.self().address() + ". Give it that "
                    + QuorumSettings.QUORUM_ADDRESS.name() + ", or name it as it does";
        }
        if (self.quorumId() != null
                && other.quorumId() != null
                && !self.quorumId().equals(other.quorumId())) {
            return server.name() + " has the log of another quorum, " + other.quorumId()
                    + ". To join this one it needs an empty dir";
        }
        return null;
    }

    private static void note(MemberAddress server, Peer peer, @Nullable Greeting greeting, @Nullable String trouble) {
        // Once may be a hiccup, or the moment in which it stopped.
        if (trouble != null && trouble.equals(peer.trouble) && !trouble.equals(peer.logged)) {
            LOG.warn("{}", trouble);
            peer.logged = trouble;
        } else if (trouble == null && peer.logged != null) {
            LOG.info("{} is reachable", server.name());
            peer.logged = null;
        }
        peer.returned |= trouble == null && peer.trouble != null;
        peer.asking = false;
        peer.greeting = trouble == null ? greeting : null;
        peer.trouble = trouble;
    }
}
