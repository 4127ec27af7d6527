package dev.lapse.bench.rig;

import static dev.lapse.bench.rig.Checks.check;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import redis.clients.jedis.ClientSetInfoConfig;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.args.FlushMode;
import redis.clients.jedis.exceptions.JedisException;

/** A running server with a folder of its own and one connection to it. */
public final class Server implements AutoCloseable {
    public static final String HOST = "127.0.0.1";
    static final String LOG = "server.log";
    private static final int REPLY_TIMEOUT_MILLIS = 120_000;

    private final Rig rig;
    private final List<String> command;
    private final Path folder;
    private final int port;
    private final Process process;
    private final Jedis client;
    private final double startSeconds;

    Server(Rig rig, List<String> command, Path folder, int port) throws IOException {
        this.rig = rig;
        this.command = command;
        this.folder = folder;
        this.port = port;
        long startNanos = System.nanoTime();
        Path log = folder.resolve(LOG);
        process = rig.spawn(command, log);
        Checks.await("the server to answer", () -> !process.isAlive() || answers());
        startSeconds = Time.secondsSince(startNanos);
        if (!process.isAlive()) {
            throw new IllegalStateException(
                    "the server exited: " + Files.readString(log).strip());
        }
        client = connect();
        // Rows flush and fill their server, so it must not be another that took the port first.
        long pid = number("server", "process_id");
        check(family().anyMatch(member -> member.pid() == pid), "another process answers on port " + port);
    }

    boolean answers() {
        try (Jedis probe = connect()) {
            // Unlike PING, this is refused by every version for as long as data is loading.
            return probe.dbSize() >= 0;
        } catch (JedisException notYet) {
            return false;
        }
    }

    /** Kills this process, and starts another on its files. */
    public Server restart() throws IOException {
        close();
        return new Server(rig, command, folder, port);
    }

    /** From the launch to the first reply, with any data loaded. */
    public double startSeconds() {
        return startSeconds;
    }

    public Jedis client() {
        return client;
    }

    public Jedis connect() {
        return new Jedis(
                HOST,
                port,
                DefaultJedisClientConfig.builder()
                        .serverDefaultProtocol()
                        .clientSetInfoConfig(ClientSetInfoConfig.DISABLED)
                        .timeoutMillis(REPLY_TIMEOUT_MILLIS)
                        .build());
    }

    SocketChannel openChannel() throws IOException {
        return SocketChannel.open(new InetSocketAddress(InetAddress.getLoopbackAddress(), port))
                .setOption(StandardSocketOptions.TCP_NODELAY, true);
    }

    Process spawnTool(List<String> command, Path log) throws IOException {
        return rig.spawn(command, log);
    }

    public int port() {
        return port;
    }

    long pid() {
        return process.pid();
    }

    AwakeCores keepAwake() throws IOException {
        return rig.keepAwake();
    }

    public Path file(String name) {
        return folder.resolve(name);
    }

    public Map<String, String> info(String section) {
        return client.info(section)
                .lines()
                .map(line -> line.split(":", 2))
                .filter(pair -> pair.length == 2)
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1], (first, second) -> second));
    }

    public long number(String section, String field) {
        return Long.parseLong(Objects.requireNonNull(info(section).get(field), "INFO has no " + field));
    }

    /** Some servers would otherwise free the keys in the background, and so charge that to the next measurement. */
    public void empty() {
        client.flushAll(FlushMode.SYNC);
    }

    public void expectKeys(long wanted) {
        long keys = client.dbSize();
        check(keys == wanted, "the server has " + keys + " keys, not " + wanted);
    }

    public void beginToFollow(Server primary) {
        client.replicaof(HOST, primary.port);
    }

    /** Returns once the first sync is complete. */
    public void follow(Server primary) {
        beginToFollow(primary);
        Checks.await("the full sync", () -> "up".equals(info("replication").get("master_link_status")));
    }

    /** User and system time of every thread, which Java reads from /proc. */
    public double cpuSeconds() {
        return family().flatMap(member -> member.info().totalCpuDuration().stream())
                        .mapToLong(Duration::toNanos)
                        .sum()
                / 1e9;
    }

    /** The proportional set size, so that pages shared with a forked child count once. */
    public long residentBytes() {
        long bytes = family().mapToLong(Server::proportionalBytes).sum();
        check(bytes > 0, "/proc shows no memory for the server");
        return bytes;
    }

    private Stream<ProcessHandle> family() {
        return Stream.concat(Stream.of(process.toHandle()), process.descendants());
    }

    private static long proportionalBytes(ProcessHandle member) {
        try {
            return Files.readAllLines(Path.of("/proc/" + member.pid() + "/smaps_rollup")).stream()
                    .filter(line -> line.startsWith("Pss:"))
                    .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) * 1024)
                    .sum();
        } catch (IOException exitedMeanwhile) {
            return 0;
        }
    }

    @Override
    public void close() {
        client.close();
        Rig.kill(process);
    }
}
