package dev.lapse.engine.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.NodeTest;
import dev.lapse.testing.TestClient;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** In each test a large reply is first in line, and another client's write is second. */
class RequestsTest extends NodeTest {
    private final TestClient writer = node.connect();

    @BeforeEach
    void storeALargeValue() {
        client.callWords("SET", "large", "x".repeat(200_000));
    }

    private static void arrive(TestClient sender, String... lines) {
        for (String line : lines) {
            sender.send(line).wire().deliver(Integer.MAX_VALUE);
        }
    }

    @Test
    void aLargeReplyIsSentBeforeMoreRequestsRunInTheSameTurn() {
        List<Long> sentBytes = new ArrayList<>();
        node.engine()
                .runner()
                .observe((call, nanos) -> sentBytes.add(client.wire().peer().pendingBytes()));
        arrive(client, "GET large");
        arrive(writer, "SET k v");

        node.engine().turn();

        assertThat(sentBytes).containsExactly(0L, 200_011L);
        assertThat(node.engine().hasJustAnswered()).isTrue();
    }

    @Test
    void loggedWritesStillShareACommit() {
        AtomicInteger commits = new AtomicInteger();
        node.engine().commitPoint().addSender(commits::incrementAndGet);

        assertThat(effectsOf(() -> {
                    arrive(client, "SET first v", "GET large");
                    arrive(writer, "SET second v");
                    node.engine().turn();
                }))
                .containsExactly("SET first v", "SET second v");
        assertThat(commits).hasValue(1);
    }

    @Test
    void whatAClientSentBeforeItHungUpStillRuns() {
        arrive(client, "GET large");
        arrive(writer, "SET k v");
        writer.wire().close();

        assertThat(client.replies()).hasSize(1);

        client.expect("GET k", "v");
    }

    @Test
    void theWritesOfAClientThatNeverReadsAllRun() {
        writer.wire().peer().hold(true);
        writer.sendRaw("*2\r\n$4\r\nINCR\r\n$1\r\nn\r\n".repeat(300_000).getBytes(StandardCharsets.UTF_8));

        client.expect("PING", "PONG").expect("GET n", "300000");
    }

    @Test
    void whatWaitsBehindLargeUnreadRepliesRunsWhenItsClientCloses() {
        writer.wire().peer().hold(true);
        for (int i = 0; i < 5000; i++) {
            writer.send("GET large").send("INCR n");
        }
        world.settle();
        assertThat(writer.wire().peer().pendingBytes()).isLessThan(3 << 20);

        writer.wire().close();
        world.settle();
        assertThat(client.expect("GET n", "5000").info()).containsEntry("connected_clients", "1");
    }

    @Test
    void whatAPauseHoldsRunsThoughItsClientHasGone() {
        client.run("CLIENT PAUSE 100 WRITE");
        writer.send("SET k v").replies();
        writer.wire().close();

        world.advance(101);
        assertThat(client.expect("GET k", "v").info()).containsEntry("connected_clients", "1");
    }
}
