package dev.lapse.command.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.NodeTest;
import dev.lapse.testing.TestClient;
import java.util.List;
import org.junit.jupiter.api.Test;

class PubSubTest extends NodeTest {
    private final TestClient listener = node.connect();

    @Test
    void channelsPatternsAndShardsAreSeparate() {
        listener.run("SUBSCRIBE news").expect("PSUBSCRIBE n*", List.of("psubscribe", "n*", 2));
        listener.expect("SSUBSCRIBE news", List.of("ssubscribe", "news", 1));
        client.expect("PUBLISH news a", 2)
                .expect("SPUBLISH news b", 1)
                .expect("PUBSUB NUMSUB news", List.of("news", 1));
        assertThat(listener.replies())
                .containsExactly(
                        List.of("message", "news", "a"),
                        List.of("pmessage", "n*", "news", "a"),
                        List.of("smessage", "news", "b"));
        listener.close();
        client.expect("PUBLISH news c", 0).expect("PUBSUB CHANNELS", List.of());
    }

    @Test
    void aResp2SubscriberMayDoLittleElseUntilReset() {
        listener.run("SUBSCRIBE c")
                .expectError("GET k", "ERR Can't execute 'get'")
                .expect("PING", List.of("pong", ""));
        listener.expect("RESET", "RESET").expect("GET k", null);
    }

    @Test
    void aMessageToOneselfFollowsTheReply() {
        listener.run("HELLO 3", "SUBSCRIBE c", "MULTI", "PUBLISH c m", "PING");
        assertThat(listener.send("EXEC").replies()).containsExactly(List.of(1L, "PONG"), List.of("message", "c", "m"));
    }
}
