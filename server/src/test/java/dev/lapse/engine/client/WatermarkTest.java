package dev.lapse.engine.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.journal.Journal;
import dev.lapse.journal.JournalReader;
import dev.lapse.testing.NodeTest;
import dev.lapse.testing.TestClient;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** In each test a reader of the journal stays where it is until it is let go, as a majority that is slow would. */
class WatermarkTest extends NodeTest {
    private final Journal journal = node.engine().keyspace().journal();
    private String refusal;
    private long reached = Long.MAX_VALUE;

    @BeforeEach
    void addReader() {
        journal.replicas().open(0);
        node.engine().commitPoint().addReader(new JournalReader() {
            @Override
            public long catchUp() {
                return reached;
            }

            @Override
            public String refusal() {
                return refusal;
            }
        });
    }

    private void holdBack() {
        world.settle();
        reached = journal.position();
    }

    private void reach(long position) {
        reached = position;
        node.wake();
    }

    private TestClient listening(String... lines) {
        return node.connect().run(lines);
    }

    @Test
    void nothingThatDependsOnAHeldWriteGetsOut() {
        client.run("CONFIG SET notify-keyspace-events El");
        TestClient worker = waiting("BLPOP jobs 0");
        TestClient events = listening("SUBSCRIBE __keyevent@0__:rpush");
        TestClient subscriber = listening("SUBSCRIBE news");
        TestClient cache = listening("HELLO 3", "CLIENT TRACKING ON", "GET lock");
        TestClient prefixCache = listening("HELLO 3", "CLIENT TRACKING ON BCAST PREFIX lo");
        TestClient monitor = listening("MONITOR");
        TestClient reader = node.connect();
        holdBack();

        client.send("SET lock mine").send("RPUSH jobs one").send("PUBLISH news hello");
        world.settle();
        reader.send("GET lock");
        world.advance(1000);

        assertThat(List.of(client, worker, events, subscriber, cache, prefixCache, monitor, reader))
                .allSatisfy(held -> assertThat(held.rawReplies()).isEmpty());
        reach(journal.position());
        assertThat(client.replies()).containsExactly("OK", 1L, 1L);
        assertThat(worker.replies()).containsExactly(List.of("jobs", "one"));
        assertThat(events.replies()).containsExactly(List.of("message", "__keyevent@0__:rpush", "jobs"));
        assertThat(subscriber.replies()).containsExactly(List.of("message", "news", "hello"));
        assertThat(cache.rawReplies()).contains("invalidate", "lock");
        assertThat(prefixCache.rawReplies()).contains("invalidate", "lock");
        assertThat(monitor.rawReplies()).contains("\"SET\" \"lock\"");
        assertThat(reader.replies()).containsExactly("mine");
    }

    @Test
    void anExpiryIsHeardOfOnlyOnceItsDeleteIsSafe() {
        client.run("CONFIG SET notify-keyspace-events Ex", "SET lock mine PX 10");
        TestClient events = listening("SUBSCRIBE __keyevent@0__:expired");
        holdBack();

        world.advance(20);

        assertThat(events.replies()).isEmpty();
        reach(journal.position());
        assertThat(events.replies()).containsExactly(List.of("message", "__keyevent@0__:expired", "lock"));
    }

    @Test
    void outputLeavesInOrderAsTheWatermarkMoves() {
        holdBack();
        for (int i = 0; i < 3; i++) {
            assertThat(client.send("INCR n").replies()).isEmpty();
        }

        reach(reached + 2);
        assertThat(client.replies()).containsExactly(1L, 2L);
        reach(reached + 1);
        assertThat(client.replies()).containsExactly(3L);
    }

    @Test
    void aReaderThatFailsTakesBackTheAcknowledgementsThatWereHeld() {
        holdBack();
        assertThat(client.send("ECHO a")
                        .send("SET k v")
                        .send("INCR n")
                        .send("ECHO b")
                        .replies())
                .isEmpty();

        refusal = "LOST the majority";
        reach(journal.position());

        assertThat(client.rawReplies()).isEqualTo("$1\r\na\r\n-LOST the majority\r\n-LOST the majority\r\n$1\r\nb\r\n");
    }

    @Test
    void aClientThatWantsNoRepliesStillGetsThePushesThatItsCommandCauses() {
        client.run("HELLO 3", "CLIENT TRACKING ON", "LRANGE done 0 -1");
        waiting("BLMOVE jobs done LEFT LEFT 0");

        client.send("CLIENT REPLY OFF").send("LPUSH jobs one");

        assertThat(client.rawReplies()).startsWith(">2").contains("invalidate", "done");
    }

    @Test
    void aClientThatQuitsStillGetsWhatWasHeld() {
        holdBack();
        assertThat(client.send("SET k v").send("QUIT").replies()).isEmpty();
        assertThat(client.isClosed()).isFalse();

        reach(journal.position());

        assertThat(client.replies()).containsExactly("OK", "OK");
        assertThat(client.isClosed()).isTrue();
    }

    @Test
    void heldOutputCountsAgainstItsClientsLimit() {
        client.run("CONFIG SET client-output-buffer-limit \"pubsub 64kb 0 0\"");
        TestClient subscriber = listening("SUBSCRIBE news");
        holdBack();

        for (int i = 0; i < 10; i++) {
            client.sendWords("PUBLISH", "news", "x".repeat(10_000)).replies();
        }

        assertThat(subscriber.isClosed()).isTrue();
    }

    @Test
    void theEventsOfALongScriptWaitForItsEnd() {
        client.run("CONFIG SET notify-keyspace-events E$");
        TestClient events = listening("SUBSCRIBE __keyevent@0__:set");
        List<Long> sentBytes = new ArrayList<>();
        node.engine().runner().observe((call, nanos) -> {
            node.engine().serveWhileBusy();
            sentBytes.add(events.wire().peer().pendingBytes());
        });

        client.callWords("EVAL", "redis.call('SET', 'a', 1) redis.call('SET', 'b', 2)", 0);

        assertThat(sentBytes).containsExactly(0L, 0L, 0L);
        assertThat(events.replies()).hasSize(2);
    }
}
