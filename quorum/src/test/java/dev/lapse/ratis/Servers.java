package dev.lapse.ratis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.bytes.Bytes;
import dev.lapse.config.MemberAddress;
import dev.lapse.consensus.ConsensusException;
import dev.lapse.testing.Patience;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** The logs that one test has started, on loopback. */
final class Servers implements AutoCloseable {
    private static boolean warm;

    private final Path folder;
    private final List<Server> all = new ArrayList<>();

    Servers(Path folder) {
        this.folder = folder;
    }

    /** In a cold JVM on a busy machine, loading classes can take longer than an election timeout. */
    static synchronized void warmUp(Path folder) {
        if (!warm) {
            try (Servers servers = new Servers(folder)) {
                List<Server> all = servers.founders(3);
                all.forEach(Server::open);
                await(
                        "a commit",
                        () -> result(
                                leaderOf(all).log.append(Bytes.of("warm")).handle((done, failure) -> failure == null)));
                all.forEach(server -> result(server.log.readIndex().exceptionally(failure -> 0L)));
            }
            warm = true;
        }
    }

    static MemberAddress newAddress() {
        return new MemberAddress("127.0.0.1", FreePorts.next(), FreePorts.next());
    }

    static void await(String what, BooleanSupplier condition) {
        Patience.await(what).pollInSameThread().dontCatchUncaughtExceptions().until(condition::getAsBoolean);
    }

    static <T> T result(CompletableFuture<T> future) {
        await("a future", future::isDone);
        return future.join();
    }

    static String failure(CompletableFuture<?> future) {
        Throwable failure = result(future.handle((value, thrown) -> thrown));
        assertThat(failure).isInstanceOf(ConsensusException.class);
        assertThat(failure.getMessage()).hasLineCount(1);
        return failure.getMessage();
    }

    static Server leaderOf(List<Server> group) {
        List<Server> leaders = new ArrayList<>();
        await(
                "a leader",
                () -> leaders.addAll(group.stream()
                        .filter(server -> server.standing().leads())
                        .toList()));
        return leaders.get(0);
    }

    static List<Server> others(List<Server> group, Server... but) {
        return group.stream().filter(server -> !List.of(but).contains(server)).toList();
    }

    static List<MemberAddress> addressesOf(List<Server> group) {
        return group.stream().map(server -> server.address).toList();
    }

    /** It is not started yet. */
    Server make() {
        Server server = new Server(newAddress(), folder.resolve("server" + all.size()));
        all.add(server);
        return server;
    }

    /** They are not started yet. */
    List<Server> founders(int count) {
        List<Server> founders = Stream.generate(this::make).limit(count).toList();
        founders.forEach(founder -> founder.founders = addressesOf(founders));
        return founders;
    }

    /** Returns once all of them have the entry "first". */
    List<Server> found(int count) {
        return start(founders(count));
    }

    List<Server> start(List<Server> founders) {
        founders.forEach(Server::open);
        leaderOf(founders).commit("first");
        founders.forEach(founder -> founder.awaitEntries("first"));
        return founders;
    }

    static void closeAll(List<Server> servers) {
        servers.stream()
                .map(server -> CompletableFuture.runAsync(server::close, task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);
    }

    @Override
    public void close() {
        closeAll(all);
        all.forEach(server -> Isolation.heal(server.address));
    }
}
