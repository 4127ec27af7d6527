package dev.lapse.command.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.NodeTest;
import dev.lapse.testing.Resp;
import dev.lapse.testing.TestClient;
import dev.lapse.testing.TestNode;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClientCommandsTest extends NodeTest {
    private final TestClient other = node.connect();

    @Test
    void listsAndKills() {
        other.run("CLIENT SETNAME worker", "CLIENT SETINFO lib-name jedis", "SUBSCRIBE c");
        assertThat((String) client.call("CLIENT LIST TYPE pubsub"))
                .hasLineCount(1)
                .contains(" name=worker ", " flags=P ", " sub=1 ", " lib-name=jedis ");
        client.expectError("CLIENT SETNAME 'a b'", "ERR Client names")
                .expectError("CLIENT MAINT_NOTIFICATIONS on", "ERR unknown subcommand");
        client.expect("CLIENT KILL TYPE normal", 0).expect("CLIENT KILL TYPE pubsub", 1);
        assertThat(other.isClosed()).isTrue();
        client.expect("CLIENT KILL TYPE normal SKIPME no", 1);
        assertThat(client.isClosed()).isTrue();
    }

    @Test
    void aWritePauseLetsReadsThrough() {
        client.run("CLIENT PAUSE 100 WRITE", "CLIENT PAUSE 10 WRITE");
        assertThat(other.send("GET k").send("SET k v").send("GET k").replies()).containsExactly((Object) null);
        world.advance(99);
        assertThat(other.replies()).isEmpty();
        world.advance(1);
        assertThat(other.replies()).containsExactly("OK", "v");
    }

    @Test
    void repliesCanBeSkipped() {
        client.send("CLIENT REPLY SKIP")
                .send("INCR n")
                .send("INCR n")
                .send("CLIENT REPLY OFF")
                .send("INCR n");
        assertThat(client.send("CLIENT REPLY ON").replies()).containsExactly(2L, "OK");
    }

    @Test
    void unblocks() {
        Object id = other.call("CLIENT ID");
        assertThat(other.send("BLPOP queue 0").replies()).isEmpty();
        client.expect("CLIENT UNBLOCK " + id + " ERROR", 1).expect("CLIENT UNBLOCK " + id, 0);
        assertThat(other.replies()).containsExactly(new Resp.Failure("UNBLOCKED client unblocked via CLIENT UNBLOCK"));
    }

    @Test
    void aCachedKeyIsInvalidatedOnceAndAlsoByExpiry() {
        other.run("HELLO 3", "CLIENT TRACKING ON", "GET k");
        client.run("SET k 1", "SET k 2 PX 10");
        assertThat(other.replies()).containsExactly(List.of("invalidate", List.of("k")));
        other.run("GET k");
        world.advance(11);
        client.run("FLUSHALL");
        assertThat(other.replies())
                .containsExactly(List.of("invalidate", List.of("k")), Arrays.asList("invalidate", null));
    }

    @Test
    void optInRemembersOnlyTheNextCommand() {
        other.run("HELLO 3", "CLIENT TRACKING ON OPTIN", "GET a", "CLIENT CACHING YES", "GET b", "GET c");
        client.run("MSET a 1 b 1 c 1");
        assertThat(other.replies()).containsExactly(List.of("invalidate", List.of("b")));
    }

    @Test
    void broadcastsAreRedirectedToAResp2Subscriber() {
        client.run("CLIENT TRACKING ON BCAST PREFIX job: REDIRECT " + other.call("CLIENT ID"));
        other.run("SUBSCRIBE __redis__:invalidate");
        client.run("MSET job:1 a web:1 b job:2 c");
        assertThat(other.replies())
                .containsExactly(List.of("message", "__redis__:invalidate", List.of("job:1", "job:2")));
        client.expectError("CLIENT TRACKING ON BCAST PREFIX j", "ERR Prefix 'j' overlaps");
    }

    @Test
    void aReplicaBroadcastsAChangeInTheTurnThatAppliesIt() {
        TestNode replica = world.start();
        TestClient cache =
                replica.connect().run("REPLICAOF 127.0.0.1 " + node.port(), "HELLO 3", "CLIENT TRACKING ON BCAST");
        client.send("SET k v");
        for (TestNode next : List.of(node, replica)) {
            world.wires().forEach(wire -> wire.deliver(Integer.MAX_VALUE));
            next.turn();
        }
        cache.wire().peer().deliver(Integer.MAX_VALUE);

        assertThat(cache.arrivedReplies()).containsExactly(List.of("invalidate", List.of("k")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"NOSUCH", "GET", "MULTI,NOSUCH,EXEC", "BLPOP q 0.01", "XREAD BLOCK 10 STREAMS s $"})
    void anExceptionToCachingEndsWithItsCommandHoweverThatEnds(String lines) {
        other.run("HELLO 3", "CLIENT TRACKING ON OPTOUT", "CLIENT CACHING NO");
        Arrays.stream(lines.split(",")).forEach(other::send);
        world.advance(20);
        assertThat(other.replies()).isNotEmpty();

        other.run("GET k");
        client.run("SET k 1");
        assertThat(other.replies()).containsExactly(List.of("invalidate", List.of("k")));
    }
}
