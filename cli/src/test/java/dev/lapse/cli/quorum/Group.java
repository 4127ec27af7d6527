package dev.lapse.cli.quorum;

import static dev.lapse.testing.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.ServerThread;
import dev.lapse.cli.Logging;
import dev.lapse.cli.Main;
import dev.lapse.cli.remote.Info;
import dev.lapse.cli.testing.Run;
import dev.lapse.host.Clock;
import dev.lapse.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import redis.clients.jedis.Jedis;

/** Members in this JVM, on the real log and on loopback. */
public final class Group implements AutoCloseable {
    public final class Member {
        public final int port = Programs.freePort();
        public final String name = "127.0.0.1:" + port;
        public final String entry = name + "@" + Programs.freePort();
        final Path dir = folder.resolve(String.valueOf(port));
        private ServerThread server;

        public Member start(String... options) throws IOException {
            List<String> arguments = new ArrayList<>(List.of(
                    "--port",
                    String.valueOf(port),
                    "--dir",
                    Files.createDirectories(dir).toString()));
            arguments.addAll(List.of(options));
            server = ServerThread.embedded(Clock.SYSTEM, arguments);
            running.add(this);
            return this;
        }

        public void stop() {
            running.remove(this);
            server.close();
        }

        public <T> T ask(Function<Jedis, T> question) {
            try (Jedis client = new Jedis("127.0.0.1", port, 30_000)) {
                return question.apply(client);
            }
        }

        public Info info() {
            return new Info(ask(client -> client.info("all")));
        }

        public void awaitCurrent() {
            await().pollInSameThread()
                    .untilAsserted(() -> assertThat(this.<String>ask(client -> client.info("all")))
                            .contains("live_keys:")
                            .containsPattern("quorum_primary:\\S"));
        }
    }

    private final Path folder;
    private final List<Member> running = new ArrayList<>();

    public Group(Path folder) {
        this.folder = folder;
        Logging.errorsOnly();
    }

    public static Run lapse(String... arguments) {
        return Run.of(Main.class, arguments);
    }

    public List<Member> found(int size, String... options) throws IOException {
        List<Member> founders = Stream.generate(this::member).limit(size).toList();
        String entries = founders.stream().map(member -> member.entry).collect(Collectors.joining(" "));
        for (Member founder : founders) {
            founder.start(Stream.concat(Stream.of("--quorum-members", entries), Stream.of(options))
                    .toArray(String[]::new));
        }
        founders.forEach(Member::awaitCurrent);
        return founders;
    }

    /** One that has not started yet. */
    public Member member() {
        return new Member();
    }

    Member waiting(String... options) throws IOException {
        Member member = member();
        return member.start(Stream.concat(Stream.of("--quorum-address", member.entry), Stream.of(options))
                .toArray(String[]::new));
    }

    public Member primary() {
        return running.stream()
                .filter(member -> !member.info().isReplica())
                .findFirst()
                .orElseThrow();
    }

    @Override
    public void close() {
        List.copyOf(running).forEach(Member::stop);
    }
}
