package dev.lapse.ratis;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.ratis.protocol.RaftPeerId;

/**
 * Looks after the connections that Ratis sends entries over. A follower keeps them open too, or it could lose the term that it has
 * won while it is still shaking hands. Only the control thread calls it.
 */
final class Connections {
    private static final int PERIOD_MILLIS = 5000;

    private final PeerRpc rpc;
    private final Followers followers;
    private final Map<RaftPeerId, Long> goodAt = new HashMap<>();

    Connections(PeerRpc rpc, Followers followers) {
        this.rpc = rpc;
        this.followers = followers;
    }

    /** For a member that answers greetings. */
    void tend(RaftPeerId member, Watch.Peer peer) throws IOException {
        Long last = goodAt.get(member);
        boolean due = last == null || Timing.millisSince(last) > PERIOD_MILLIS;
        Appender appender = followers.get(member);
        if (appender != null && appender.isAnswering()) {
            goodAt.put(member, System.nanoTime());
        } else if (peer.returned || due) {
            // After a partition, TCP and gRPC may each wait for minutes before they try again.
            if (peer.returned || (appender != null && appender.exchanges().unansweredMillis() > PERIOD_MILLIS)) {
                rpc.reconnect(member);
            }
            rpc.connect(member);
            goodAt.put(member, System.nanoTime());
        }
        peer.returned = false;
    }
}
