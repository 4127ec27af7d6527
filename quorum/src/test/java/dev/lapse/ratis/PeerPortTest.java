package dev.lapse.ratis;

import static dev.lapse.ratis.Servers.leaderOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lapse.testing.Patience;
import java.io.IOException;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import org.apache.ratis.client.RaftClient;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.retry.RetryPolicies;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated("It counts the JVM's threads")
class PeerPortTest extends WithServers {
    /** Daemons that belong to the whole JVM. Ratis never ends its timers, nor gRPC its pool once it has served TLS. */
    private static final String SHARED = "timer\\d+|grpc-(shared-destroyer|default-executor)-\\d+";

    @Test
    void itListensOnOneHostServesNoClientAndLeavesNoThreads() throws IOException {
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        List<Server> all = servers.found(3);
        Server leader = leaderOf(all);

        assertThatThrownBy(() -> new Socket("127.0.0.2", leader.address.peerPort()).close())
                .isInstanceOf(IOException.class);
        try (RaftClient client = RaftClient.newBuilder()
                .setRaftGroup(leader.identity().group())
                .setLeaderId(leader.identity().self().peerId())
                .setProperties(new RaftProperties())
                .setRetryPolicy(RetryPolicies.noRetry())
                .build()) {
            assertThatThrownBy(() -> client.io().send(Message.valueOf("intruder")))
                    .hasStackTraceContaining("does not serve");
            assertThatThrownBy(() -> client.admin()
                            .setConfiguration(List.of(leader.identity().self().peer())))
                    .hasStackTraceContaining("does not serve");
        }

        servers.close();
        Patience.await()
                .pollInSameThread()
                .untilAsserted(() -> assertThat(Thread.getAllStackTraces().keySet())
                        .filteredOn(thread ->
                                !before.contains(thread) && !thread.getName().matches(SHARED))
                        .isEmpty());
    }
}
