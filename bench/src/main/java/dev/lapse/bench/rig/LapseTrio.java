package dev.lapse.bench.rig;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import redis.clients.jedis.exceptions.JedisException;

/** A quorum of three, with default settings. */
public final class LapseTrio implements Trio {
    private final List<Server> members = new ArrayList<>();

    public LapseTrio(Rig rig) {
        List<Integer> ports = Rig.freePorts(2 * SIZE);
        String founders = IntStream.range(0, SIZE)
                .mapToObj(member -> Server.HOST + ":" + ports.get(member) + "@" + ports.get(SIZE + member))
                .collect(Collectors.joining(" "));
        // None answers before the others have started.
        List<CompletableFuture<Server>> starting = ports.subList(0, SIZE).stream()
                .map(port -> CompletableFuture.supplyAsync(
                        () -> start(rig, port, founders), task -> new Thread(task, "start").start()))
                .toList();
        // If one cannot start, the others may wait for it, so the first to end is heard first.
        CompletableFuture.anyOf(starting.toArray(CompletableFuture<?>[]::new)).join();
        starting.forEach(member -> members.add(member.join()));
    }

    private static Server start(Rig rig, int port, String founders) {
        try {
            return rig.start(port, List.of("--save", "", "--quorum-members", founders));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Server member(int member) {
        return members.get(member);
    }

    @Override
    public int awaitPrimary() {
        // A member answers a read only once it has every write.
        Checks.await("the quorum to settle", () -> members.stream().allMatch(Server::answers) && primary() >= 0);
        return primary();
    }

    private int primary() {
        return IntStream.range(0, SIZE)
                .filter(member ->
                        "master".equals(member(member).info("replication").get("role")))
                .findFirst()
                .orElse(-1);
    }

    @Override
    public void cycleLocks(int member, int connections, Laps laps) throws IOException {
        new LockCycles(member(member), laps).run(connections);
    }

    @Override
    public Future<Boolean> offerWrite(int member) {
        try {
            member(member).client().set("written", "yes");
            return CompletableFuture.completedFuture(true);
        } catch (JedisException notThePrimary) {
            return CompletableFuture.completedFuture(false);
        }
    }

    @Override
    public void kill(int member) {
        member(member).close();
    }

    @Override
    public void restart(int member) throws IOException {
        members.set(member, member(member).restart());
    }
}
