package dev.lapse.net;

import static dev.lapse.testing.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.Lapse;
import dev.lapse.ServerThread;
import dev.lapse.host.Clock;
import dev.lapse.testing.Programs;
import dev.lapse.testing.SocketClient;
import dev.lapse.testing.TestNode;
import dev.lapse.testing.World;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Clients that are careless, slow or greedy cost only themselves. */
class GuardsTest extends SocketTest {
    private Lapse server;
    private SocketClient admin;

    private void serve(Object... settings) throws IOException {
        server = start(settings);
        admin = connect(server);
        admin.call("PING");
    }

    @Test
    void riskyCommandsAreOffByDefault() throws IOException {
        serve();

        assertThat(admin.errorOf("DEBUG", "SET-ACTIVE-EXPIRE", 0)).startsWith("ERR DEBUG command not allowed");
        assertThat(admin.errorOf("CONFIG", "SET", "dbfilename", "other.rdb")).contains("protected config");
    }

    /** Loopback has no address that counts as another machine's, so this one is simulated. */
    @Test
    void protectedModeKeepsOtherMachinesOutUntilThereIsAPassword() {
        try (World world = new World()) {
            TestNode node = world.start();

            assertThat(node.connectFrom("192.0.2.1").send("SET a 1").rawReplies())
                    .startsWith("-DENIED");
            node.connect().expect("DBSIZE", 0).run("CONFIG SET requirepass secret");
            node.connectFrom("192.0.2.1").run("AUTH secret", "SET a 1");
        }
    }

    @Test
    void anHttpRequestIsDroppedWithItsBody() throws IOException {
        serve();

        connect(server)
                .sendRaw("POST / HTTP/1.1\r\nHost: localhost\r\n\r\nSET a 1\r\n")
                .readToEnd();
        connect(server)
                .sendRaw("PUT / HTTP/1.1\r\nHost: localhost\r\n\r\nSET b 1\r\n")
                .readToEnd();

        assertThat(admin.call("DBSIZE")).isEqualTo(0L);
    }

    @ParameterizedTest
    @ValueSource(strings = {"*x\r\n", "*1\r\n+PING\r\n", "*1\r\n$536870913\r\n", "*1\r\n$-1\r\n", "SET \"a\r\n"})
    void aMalformedRequestClosesOnlyItsConnection(String request) throws IOException {
        serve();

        assertThat(connect(server).sendRaw("PING\r\n" + request).readToEnd())
                .startsWith("+PONG\r\n-ERR Protocol error");
        assertThat(admin.call("PING")).isEqualTo("PONG");
    }

    @Test
    void clientsPastTheMostAreToldSo() throws IOException {
        serve("maxclients", 1);

        assertThat(connect(server).readToEnd()).isEqualTo("-ERR max number of clients reached\r\n");
        assertThat(admin.info("rejected_connections")).isOne();
    }

    @Test
    void onlyAnIdleClientTimesOut() throws IOException {
        AtomicLong nanos = new AtomicLong();
        Clock clock = new Clock() {
            @Override
            public long micros() {
                return Clock.SYSTEM.micros();
            }

            @Override
            public long nanos() {
                return nanos.get();
            }
        };
        List<String> arguments = List.of("--port", "0", "--appendonly", "no", "--save", "", "--timeout", "10");
        int port = closedLater(ServerThread.embedded(clock, arguments)).port();
        SocketClient idle = connect(port);
        SocketClient subscriber = connect(port);
        SocketClient uploader = connect(port).sendRaw("*2\r\n$4\r\nECHO\r\n$2\r\na");
        SocketClient other = connect(port);
        idle.call("PING");
        subscriber.call("SUBSCRIBE", "c");
        await().until(() -> ((String) other.call("CLIENT", "LIST")).contains("qbuf=19"));

        nanos.addAndGet(11_000_000_000L);

        assertThat(idle.readToEnd()).isEmpty();
        assertThat(uploader.sendRaw("b\r\n").read()).isEqualTo("ab");
        assertThat(subscriber.call("PING")).isEqualTo(List.of("pong", ""));
    }

    @Test
    void aLengthThatIsOnlyAnnouncedCostsNothing() throws IOException {
        serve();
        for (int i = 0; i < 20; i++) {
            connect(server).sendRaw("PING\r\n*2000000000\r\n$500000000\r\nx").read();
        }

        assertThat(admin.info("connected_clients")).isEqualTo(21);
        assertThat(admin.info("mem_clients_normal")).isLessThan(MIB);
    }

    @Test
    void inputPastItsLimitClosesTheClient() throws IOException {
        serve("client-query-buffer-limit", "1mb");

        connect(server).offer("*1\r\n$9000000\r\n" + "x".repeat(2 * MIB)).readToEnd();
        connect(server).offer("MULTI\r\n" + "SET a b\r\n".repeat(50_000)).readToEnd();

        assertThat(admin.info("client_query_buffer_limit_disconnections")).isEqualTo(2);
    }

    @Test
    void aClientThatNeverReadsIsNotServedFurther() throws IOException {
        serve();
        admin.call("SET", "big", "x".repeat(MIB));

        connect(server).sendRaw("GET big\r\n".repeat(5000));

        await().until(() -> admin.info("client_recent_max_output_buffer") >= MIB);
        assertThat(admin.info("mem_clients_normal")).isLessThan(4 * MIB);
        assertThat(admin.info("keyspace_hits")).isLessThan(100);
    }

    @Test
    void aMillionCommandsAreAnsweredAfterTheSenderHasShutItsSide(@TempDir Path folder) throws IOException {
        int port = startStandalone(folder, "--port " + Programs.freePort()).port();
        SocketClient client = connect(port).sendRaw("*2\r\n$4\r\nINCR\r\n$1\r\nn\r\n".repeat(1_000_000) + "*1\r\n");

        client.socket().shutdownOutput();

        String replies = client.readToEnd();
        assertThat(replies.lines().count()).isEqualTo(1_000_000);
        assertThat(replies.endsWith(":1000000\r\n")).isTrue();
    }

    @Test
    void aBlockedClientThatLeavesTakesNoElement() throws IOException {
        serve();
        SocketClient waiter = connect(server).sendRaw("PING\r\nBLPOP list 0\r\n");

        waiter.socket().shutdownOutput();

        assertThat(waiter.readToEnd()).isEqualTo("+PONG\r\n");
        admin.call("RPUSH", "list", "a");
        assertThat(admin.call("LLEN", "list")).isEqualTo(1L);
    }

    @Test
    void aSubscriberThatFallsBehindIsDropped() throws IOException {
        serve("client-output-buffer-limit", "pubsub 1mb 0 0");
        connect(server).call("SUBSCRIBE", "c");

        await().until(() -> admin.call("PUBLISH", "c", "x".repeat(MIB / 2)).equals(0L));

        assertThat(admin.info("client_output_buffer_limit_disconnections")).isOne();
    }

    @Test
    void aStalledReplicaIsDropped() throws IOException {
        serve("client-output-buffer-limit", "replica 2mb 0 0", "repl-diskless-sync-delay", 0);
        connect(server).send("PSYNC", "?", -1);
        await().until(() -> admin.info("connected_slaves") == 1);

        await().until(() ->
                admin.call("SET", "k", "x".repeat(MIB)).equals("OK") && admin.info("connected_slaves") == 0);

        assertThat(admin.info("client_output_buffer_limit_disconnections")).isOne();
        await().until(() -> admin.info("mem_replication_backlog") < 2 * MIB);
    }

    @Test
    void theLargestClientsGoWhenAllTogetherHoldTooMuch() throws IOException {
        serve("maxmemory-clients", "8mb");
        SocketClient exempt = connect(server);
        exempt.call("CLIENT", "NO-EVICT", "on");
        exempt.sendRaw("*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$" + 9 * MIB + "\r\n" + "x".repeat(9 * MIB));

        for (int i = 0; i < 10; i++) {
            connect(server).offer("*1\r\n$9000000\r\n" + "x".repeat(2 * MIB));
        }

        await().until(() -> admin.info("evicted_clients") >= 6);
        assertThat(exempt.sendRaw("\r\n").read()).isEqualTo("OK");
        assertThat(admin.info("mem_clients_normal")).isLessThan(9 * MIB);
    }

    @ParameterizedTest
    @ValueSource(strings = {"WATCH", "SUBSCRIBE"})
    void whatAClientNamesCountsAsItsMemory(String command) throws IOException {
        serve("maxmemory-clients", "1mb");
        SocketClient greedy = connect(server);

        for (int i = 0; i < 50; i++) {
            greedy.offer(command + " " + i + "k".repeat(30_000) + "\r\n");
        }

        greedy.readToEnd();
        assertThat(admin.info("evicted_clients")).isOne();
    }

    /** Going back in the text after each mismatch would take hours. */
    @Test
    void aHugePatternMeetsAHugeKey() throws IOException {
        serve();
        admin.call("SET", "a".repeat(4 * MIB), "v");

        assertThat(admin.call("KEYS", "*" + "a".repeat(2 * MIB) + "b")).isEqualTo(List.of());
        assertThat(admin.call("KEYS", "*" + "a".repeat(2 * MIB) + "b*")).isEqualTo(List.of());
        assertThat(admin.call("KEYS", "*[" + "b".repeat(100_000) + "]*")).isEqualTo(List.of());
        assertThat(admin.call("KEYS", "*" + "a?".repeat(2000) + "b*")).isEqualTo(List.of());
        assertThat(admin.errorOf("KEYS", "*" + "a?".repeat(MIB) + "b*")).startsWith("ERR pattern too complex");
        assertThat(admin.errorOf("PSUBSCRIBE", "*" + "?".repeat(5000) + "*")).startsWith("ERR pattern too complex");
    }

    /** These all have one hash in Java's usual scheme, under which they would take minutes. */
    @Test
    void chosenNamesDoNotCollide() throws IOException {
        serve();
        List<Object> words = new ArrayList<>(List.of("MSET"));
        for (int i = 0; i < 1 << 17; i++) {
            words.add(Integer.toBinaryString(i | 1 << 17).replace("0", "Aa").replace("1", "BB"));
        }

        assertThat(admin.call(words.toArray())).isEqualTo("OK");
        words.set(0, "SADD");
        words.add(1, "set");
        assertThat(admin.call(words.toArray())).isEqualTo(1L << 17);
        assertThat(admin.call("DBSIZE")).isEqualTo((1L << 16) + 1);
    }

    @Test
    void aMillionElementsGoInOneStep() throws IOException {
        serve();
        long empty = admin.info("used_memory_dataset");
        for (int batch = 0; batch < 100; batch++) {
            List<Object> words = new ArrayList<>(List.of("SADD", "set"));
            IntStream.range(batch * 10_000, (batch + 1) * 10_000).forEach(i -> words.add("m" + i));
            admin.call(words.toArray());
        }
        admin.call("COPY", "set", "copy");
        assertThat(admin.info("used_memory_dataset")).isGreaterThan(50 * MIB);

        admin.call("DEL", "set");
        admin.call("PEXPIRE", "copy", 1);

        await().until(() -> admin.info("expired_keys") == 1);
        assertThat(admin.info("used_memory_dataset")).isLessThan(empty + MIB / 8);
    }

    @Test
    void evictionsReachTheReplica() throws IOException {
        serve("maxmemory", "2mb", "maxmemory-policy", "allkeys-lru", "repl-diskless-sync-delay", 0);
        SocketClient replica = connect(start("replicaof", "127.0.0.1 " + server.port()));
        await().until(() -> replica.info().get("master_link_status").equals("up"));

        for (int i = 0; i < 500; i++) {
            assertThat(admin.call("SET", i, "x".repeat(10_000))).isEqualTo("OK");
        }

        assertThat(admin.info("evicted_keys")).isGreaterThan(300);
        await().until(() -> replica.info("master_repl_offset") == admin.info("master_repl_offset"));
        assertThat((List<?>) replica.call("KEYS", "*"))
                .map(String::valueOf)
                .hasSameElementsAs(((List<?>) admin.call("KEYS", "*"))
                        .stream().map(String::valueOf).toList());
    }

    @Test
    void shortRepliesThatAreNeverReadCostOnlyTheirBytes() throws IOException {
        Lapse server = start();
        SocketClient observer = connect(server);
        SocketClient producer = connect(server);
        // This fills the kernel's buffers, with replies that are as long as their requests.
        producer.sendRaw(("ECHO " + "x".repeat(10_000) + "\r\n").repeat(2000));
        for (int i = 0; i < 10_000; i++) {
            producer.sendRaw("INCR n\r\n");
            observer.call("PING");
        }

        await().until(() -> "10000".equals(observer.call("GET", "n")));
    }
}
