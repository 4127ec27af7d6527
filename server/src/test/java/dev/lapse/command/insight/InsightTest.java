package dev.lapse.command.insight;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.engine.table.Group;
import dev.lapse.engine.table.KeyUse;
import dev.lapse.testing.NodeTest;
import dev.lapse.testing.TestClient;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InsightTest extends NodeTest {
    @BeforeEach
    void addASlowCommand() {
        node.engine()
                .commands()
                .family(Group.SERVER)
                .add("dawdle", "Takes 25 ms.", call -> {
                    node.clock().advanceNanos(25_000_000);
                    call.reply().ok();
                })
                .arity(-1);
    }

    @Test
    void slowCommandsAreLoggedInBrief() {
        client.run("CONFIG SET latency-monitor-threshold 20", "PING", "DAWDLE " + "x".repeat(130))
                .expect("SLOWLOG LEN", 1);
        List<?> item = (List<?>) ((List<?>) client.call("SLOWLOG GET")).get(0);
        assertThat(item.subList(2, 4))
                .isEqualTo(List.of(25_000L, List.of("DAWDLE", "x".repeat(128) + "... (2 more bytes)")));
        client.expect("LATENCY LATEST", List.of(List.of("command", NOW / 1000, 25, 25)));
        assertThat(client.info().get("cmdstat_dawdle")).startsWith("calls=1,usec=25000,");
    }

    /** Brief calls in a row share a reading of the clock. This command takes a microsecond for each byte of its reply. */
    @ParameterizedTest
    @CsvSource({"10000, 1", "5, 5"})
    void theSlowCallInAPipelineIsNamedAndEveryCallIsTimed(int thresholdMicros, int logged) {
        node.engine()
                .commands()
                .family(Group.STRING)
                .reads("spell key length", "Is slow.", call -> {
                    node.clock().advanceNanos(1000 * call.integer(2));
                    call.reply().bulk("x".repeat((int) call.integer(2)));
                })
                .fast()
                .key(KeyUse.READ);
        client.run("CONFIG SET slowlog-log-slower-than " + thresholdMicros);

        client.sendRaw("SPELL a 10\r\nSPELL b 10\r\nSPELL c 20000\r\nSPELL d 10\r\nSPELL e 10\r\n".getBytes(UTF_8));

        assertThat(client.replies()).hasSize(5);
        client.expect("SLOWLOG LEN", logged);
        assertThat(client.call("SLOWLOG GET").toString()).contains("[SPELL, c, 20000]");
        assertThat(client.info().get("cmdstat_spell")).startsWith("calls=5,usec=20040,");
        assertThat(client.call("LATENCY HISTOGRAM spell").toString()).contains("calls, 5");
    }

    /** The clock moves only as it is read, so the slow log has each call that was timed. */
    @ParameterizedTest
    @CsvSource({
        "DIGEST large, DIGEST small",
        "DELEX large IFDEQ 0123456789abcdef, DELEX small IFDEQ 0123456789abcdef",
        "SET large v IFEQ other, SET small v IFEQ other",
        "HSTRLEN hash large, HSTRLEN hash small",
        "SET popular news, SET unheard news"
    })
    void aCallIsTimedAloneIfItsWorkShowsInNeitherRequestNorReply(String laborious, String brief) {
        client.run("SETRANGE large 1000000 x", "SET small x", "HSET hash small x large " + "x".repeat(60_000));
        IntStream.range(0, 50).forEach(subscriber -> node.connect().run("SUBSCRIBE __keyspace@0__:popular"));
        client.run("CONFIG SET slowlog-log-slower-than 1000 notify-keyspace-events KA");
        node.clock().advanceOnEachReading(1_000_000);

        client.sendRaw((laborious + "\r\n" + brief + "\r\n").getBytes(UTF_8));

        assertThat(client.replies()).hasSize(2);
        assertThat(client.call("SLOWLOG GET").toString())
                .contains(List.of(laborious.split(" ")).toString());
    }

    @Test
    void aBlockingCommandIsMonitoredOnceAsItArrives() {
        TestClient monitor = node.connect().run("MONITOR");
        waiting("BLPOP jobs 0");
        assertThat(monitor.replies()).singleElement().asString().endsWith("\"BLPOP\" \"jobs\" \"0\"");

        client.run("RPUSH jobs a");
        assertThat(monitor.replies()).singleElement().asString().contains("RPUSH");
    }

    @Test
    void docsGiveEachArgumentByItself() {
        client.run("HELLO 3");
        Map<?, ?> docs = (Map<?, ?>) client.call("COMMAND DOCS");

        assertThat(((Map<?, ?>) docs.get("blpop")).get("arguments"))
                .isEqualTo(List.of(
                        Map.of("name", "key", "type", "string", "flags", Set.of("multiple")),
                        Map.of("name", "timeout", "type", "string")));
    }

    @Test
    void aWaitThatIsEndedWithAnErrorCountsAsAFailedCall() {
        TestClient waiter = node.connect();
        Object id = waiter.call("CLIENT ID");
        waiter.send("BLPOP jobs 0").replies();

        client.expect("CLIENT UNBLOCK " + id + " ERROR", 1);

        assertThat(client.info().get("cmdstat_blpop")).startsWith("calls=1,").endsWith("failed_calls=1");
    }

    @Test
    void keysAreNotPickedOutOfAMiscountedRequest() {
        client.expect("COMMAND GETKEYS ZINTERSTORE out 1 in", List.of("out", "in"))
                .expectError("COMMAND GETKEYS ZINTERSTORE out 2 in", "ERR Invalid arguments");
    }

    @Test
    void clusterAndModulesAreAbsent() {
        client.expectError("CLUSTER SLOTS", "ERR This instance has cluster support disabled")
                .expectError("READONLY", "ERR This instance has cluster support disabled")
                .expectError("CLUSTER GOSSIP", "ERR unknown subcommand")
                .expect("MODULE LIST", List.of());
    }

    @Test
    void shardChannelsHavePlacesButAreNoKeys() {
        List<?> row = (List<?>) ((List<?>) client.call("COMMAND INFO ssubscribe")).get(0);
        assertThat(row.subList(3, 6)).isEqualTo(List.of(1L, -1L, 1L));
        client.expectError("COMMAND GETKEYS ssubscribe news", "ERR The command has no key arguments");
    }

    @Test
    void passwordsAreNeitherMonitoredNorLogged() {
        TestClient monitor = node.connect().run("MONITOR");
        client.run("CONFIG SET slowlog-log-slower-than 0", "SET k \"a\\r\\n\"");
        client.call("AUTH someone hunter2");
        client.call("HELLO 9 AUTH someone hunter2");
        assertThat(monitor.replies().toString())
                .contains("\"SET\" \"k\" \"a\\r\\n\"", "\"AUTH\" \"(redacted)\"")
                .doesNotContain("hunter2");
        assertThat(client.call("SLOWLOG GET").toString()).contains("(redacted)").doesNotContain("hunter2");
    }

    @Test
    void commandFindsKeys() {
        client.expect("COMMAND GETKEYS MSETEX 2 a 1 b 2 NX", List.of("a", "b"));
        client.expect("COMMAND GETKEYSANDFLAGS SET k v GET", List.of(List.of("k", List.of("RW", "access", "update"))));
        List<?> info = (List<?>) ((List<?>) client.call("COMMAND INFO mset")).get(0);
        assertThat(info.subList(0, 6)).isEqualTo(List.of("mset", -3L, List.of("write", "denyoom"), 1L, -1L, 2L));
        assertThat(client.call("COMMAND DOCS").toString()).contains("keycount", "client|list");
    }

    @Test
    void usedMemoryFollowsTheData() {
        long empty = Long.parseLong(client.info().get("used_memory_dataset"));
        client.run("DEBUG POPULATE 1000 key 1000");
        assertThat(Long.parseLong(client.info().get("used_memory_dataset")) - empty)
                .isBetween(1_000_000L, 1_200_000L);
        assertThat((Long) client.call("MEMORY USAGE key:1")).isBetween(1000L, 1200L);
        client.run("FLUSHALL");
        assertThat(client.info()).containsEntry("used_memory_dataset", String.valueOf(empty));
    }
}
