package dev.lapse.cli;

import static dev.lapse.testing.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.Lapse;
import dev.lapse.cli.testing.Jvm;
import dev.lapse.testing.Programs;
import dev.lapse.testing.SocketClient;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The limits that only a process of its own can meet. */
class ProcessLimitsTest {
    private static final int MIB = 1 << 20;
    private static final String VALUE = "v".repeat(8000);

    private final List<AutoCloseable> opened = new ArrayList<>();

    @TempDir
    Path folder;

    @AfterEach
    void closeAll() throws Exception {
        for (AutoCloseable resource : opened) {
            resource.close();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"-XX:+UseSerialGC", "-XX:+UseG1GC"})
    void aFullHeapRefusesWritesAndLosesNothing(String collector) throws IOException {
        ServerProcess server = start(Jvm.quick("-Xmx64m", collector));
        SocketClient client = server.connect();

        int fields = fill(client, i -> new Object[] {"HSET", "hash", i, VALUE});
        assertThat(fields).isGreaterThan(3000);
        assertThat(client.errorOf("COPY", "hash", "copy")).startsWith("OOM");
        assertThat(client.errorOf("HGETALL", "hash")).startsWith("OOM");
        connect(server).offer("*1\r\n$100000000\r\n" + "x".repeat(40 * MIB)).readToEnd();
        connect(server).offer("*9000000\r\n" + "$0\r\n\r\n".repeat(9_000_000)).readToEnd();
        for (int i = 0; i < 30; i++) {
            connect(server).offer("HGET hash 1\r\n".repeat(2000));
        }
        for (int i = 0; i < 50; i++) {
            connect(server).offer("HGET hash 1\r\n".repeat(2000) + "*1\r\n$9000000\r\n" + "x".repeat(MIB));
        }
        assertThat(client.call("HLEN", "hash")).isEqualTo((long) fields);
        assertThat(client.call("SAVE")).isEqualTo("OK");

        server.close();
        SocketClient restarted = start(Jvm.quick("-Xmx64m", collector)).connect();
        assertThat(restarted.call("HLEN", "hash")).isEqualTo((long) fields);
        assertThat(restarted.call("DEL", "hash")).isEqualTo(1L);
        assertThat(restarted.call("SET", "k", VALUE)).isEqualTo("OK");
    }

    @Test
    void anEmbeddedServerLeavesItsHostsShareOfTheHeapAlone() throws Exception {
        Process host = Jvm.quick("-Xmx64m").running(GreedyHost.class).start();
        opened.add(host::destroyForcibly);

        assertThat(host.inputReader().lines()).contains("all kept: true", "after the host let go: OK");
    }

    /** A program that holds over half of its heap, which the server's own account knows nothing of. */
    static final class GreedyHost {
        private GreedyHost() {}

        public static void main(String[] arguments) throws IOException {
            List<byte[][]> own = new ArrayList<>();
            own.add(new byte[4500][VALUE.length()]);
            try (Lapse server = Lapse.start();
                    SocketClient client = new SocketClient(server.port())) {
                long keys = fill(client, i -> new Object[] {"SET", i, VALUE});
                own.add(new byte[200][VALUE.length()]);
                System.out.println(
                        "all kept: " + (keys > 500 && client.call("DBSIZE").equals(keys)));
                System.out.println("the host lets go of " + own.size() + " blocks");
                own.clear();
                await().until(() -> client.call("SET", "k", VALUE).equals("OK"));
                System.out.println("after the host let go: " + client.call("SET", "k", VALUE));
            }
        }
    }

    @Test
    void pagesStayWithinTheMemoryOfTheMachine() throws IOException {
        Jvm jvm = Jvm.quick("-XX:+UseSerialGC", "-Xms16m", "-XX:MaxRAM=200m", "-XX:MaxDirectMemorySize=1024g");
        SocketClient client = start(jvm, "--appendonly", "no").connect();

        int keys = fill(client, i -> new Object[] {"SET", i, VALUE});

        assertThat(keys).isGreaterThan(5000);
        assertThat(client.info("used_memory_rss")).isLessThan(200 * MIB);
        assertThat(client.call("MGET", 0, keys - 1)).isEqualTo(Collections.nCopies(2, VALUE));
    }

    @Test
    @EnabledOnOs(value = OS.LINUX, disabledReason = "the limit on open files is read from /proc")
    void runningOutOfDescriptorsPasses() throws Exception {
        Jvm limited = Jvm.quick().under(Programs.require("prlimit").toString(), "--nofile=300");
        ServerProcess server = start(limited);
        SocketClient admin = server.connect();
        assertThat(admin.info("maxclients")).isEqualTo(172);
        assertThat(admin.errorOf("CONFIG", "SET", "maxclients", 1000)).contains("ulimit -n");

        setOpenFiles(server, 10);
        SocketClient waiting = connect(server).send("PING");
        await().until(() -> server.output().contains("Cannot accept connections for now: Too many open files"));
        assertThat(admin.call("PING")).isEqualTo("PONG");
        setOpenFiles(server, 300);

        assertThat(waiting.read()).isEqualTo("PONG");
    }

    @Test
    void aPortInUseOrABadDirectiveGivesOneLineAndFails() throws Exception {
        try (Lapse other = Lapse.start()) {
            assertFails("lapse: cannot listen on 127.0.0.1:" + other.port(), "--port", String.valueOf(other.port()));
        }
        assertFails("no-such-directive", "--no-such-directive", "yes");
    }

    private void assertFails(String message, String... directives) throws Exception {
        ServerProcess server = start(Jvm.quick(), directives);

        assertThat(server.process().waitFor()).isOne();
        assertThat(server.output()).contains(message).hasLineCount(1);
    }

    private void setOpenFiles(ServerProcess server, int count) throws Exception {
        String pid = String.valueOf(server.process().pid());
        Programs.run(folder, "", "prlimit", "--pid", pid, "--nofile=" + count + ":");
    }

    /** Returns how many writes were taken before the first {@code -OOM}. */
    private static int fill(SocketClient client, IntFunction<Object[]> write) throws IOException {
        for (int done = 0; ; done++) {
            String outcome = client.errorOf(write.apply(done));
            if (!outcome.startsWith("no error")) {
                assertThat(outcome).startsWith("OOM");
                return done;
            }
        }
    }

    private ServerProcess start(Jvm jvm, String... directives) throws IOException {
        ServerProcess server = new ServerProcess(jvm, folder, directives);
        opened.add(server);
        return server;
    }

    private SocketClient connect(ServerProcess server) throws IOException {
        SocketClient client = new SocketClient(server.port());
        opened.add(client);
        return client;
    }
}
