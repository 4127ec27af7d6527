package dev.lapse.cli.migrate;

import static dev.lapse.cli.testing.Servers.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.cli.testing.Servers.Server;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisException;

/** Clients that keep adding numbers to a set, and remember which of them were acknowledged. */
final class Writers implements AutoCloseable {
    static final String KEY = "job:written";

    private final Set<String> acknowledged = ConcurrentHashMap.newKeySet();
    private final AtomicLong next = new AtomicLong();
    private final List<Thread> threads = new ArrayList<>();
    private final List<Consumer<String>> ways = new CopyOnWriteArrayList<>();
    private volatile boolean stopped;

    /** Each number goes to the next of the ways in turn, so any server that would take a write gets some. */
    Writers(List<Consumer<String>> firstWays) {
        ways.addAll(firstWays);
        IntStream.range(0, 3).forEach(i -> threads.add(new Thread(this::write)));
        threads.forEach(Thread::start);
        awaitMore();
    }

    /** The login is a user and a password, or nothing. */
    static Writers to(List<Server> servers, String... login) {
        return new Writers(servers.stream().map(server -> way(server, login)).toList());
    }

    /** For a server that has become a replica, as it would take any write before. */
    void alsoTo(Server server, String... login) {
        ways.add(way(server, login));
    }

    private static Consumer<String> way(Server server, String... login) {
        return number -> {
            try (Jedis client = new Jedis("127.0.0.1", server.port(), 60_000)) {
                if (login.length > 0) {
                    client.auth(login[0], login[1]);
                }
                client.sadd(KEY, number);
            }
        };
    }

    private void write() {
        while (!stopped) {
            long number = next.incrementAndGet();
            try {
                ways.get((int) (number % ways.size())).accept("n" + number);
                acknowledged.add("n" + number);
            } catch (JedisException ignored) {
                // Not acknowledged, so it may be kept or not.
            }
            LockSupport.parkNanos(3_000_000);
        }
    }

    void awaitMore() {
        int wanted = acknowledged.size() + 30;
        until(() -> acknowledged.size() >= wanted);
    }

    /** Writes still succeed, and the server has every one that ever did. */
    void expectAllOn(Server primary) {
        awaitMore();
        Set<String> lost = new HashSet<>(acknowledged);
        lost.removeAll(primary.client().smembers(KEY));
        assertThat(lost).as("acknowledged writes that are lost").isEmpty();
        assertThat(primary.info().text("role")).isEqualTo("master");
    }

    @Override
    public void close() {
        stopped = true;
        until(() -> threads.stream().noneMatch(Thread::isAlive));
    }
}
