package dev.lapse.bench.rig;

import static dev.lapse.bench.rig.Checks.check;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.RedisClusterClient;
import redis.clients.jedis.exceptions.JedisException;

/** A cluster whose shards have one server each, of Lapse or of stock Redis. The first has every slot at first. */
public final class Shards implements AutoCloseable {
    private static final int LAST_SLOT = 16_383;

    private final List<Server> servers = new ArrayList<>();
    private final List<Integer> ports;
    private final Rig rig;
    private final boolean isLapse;

    public Shards(Rig rig, int count) throws IOException {
        this.rig = rig;
        this.ports = Rig.freePorts(2 * count);
        this.isLapse = rig.version().startsWith("lapse");
        for (int shard = 0; shard < count; shard++) {
            int port = ports.get(shard);
            int peerPort = ports.get(count + shard);
            List<String> directives = new ArrayList<>(List.of("--save", "", "--cluster-enabled", "yes"));
            directives.addAll(
                    isLapse
                            ? List.of("--quorum-members", Server.HOST + ":" + port + "@" + peerPort)
                            : List.of("--cluster-port", String.valueOf(peerPort), "--appendonly", "yes"));
            servers.add(rig.start(port, directives));
        }
        if (!isLapse) {
            server(0).client().clusterAddSlotsRange(0, LAST_SLOT);
        }
        for (Server joining : servers.subList(1, count)) {
            Checks.await("a shard to join", () -> meets(joining, ports.get(count)));
        }
        Checks.await(
                "the shards to know each other",
                () -> servers.stream()
                        .map(server -> server.client().clusterInfo())
                        .allMatch(info ->
                                info.contains("cluster_state:ok") && info.contains("cluster_known_nodes:" + count)));
    }

    public Server server(int shard) {
        return servers.get(shard);
    }

    public double cpuSeconds() {
        return servers.stream().mapToDouble(Server::cpuSeconds).sum();
    }

    public RedisClusterClient connect() {
        return RedisClusterClient.create(new HostAndPort(Server.HOST, ports.get(0)));
    }

    /** Moves the first shard's lowest slots to the second, each server in its own way, and returns when they are served there. */
    public void moveLowest(int slots) throws IOException {
        if (isLapse) {
            move(1, 0, slots - 1);
            return;
        }
        Process reshard = rig.spawn(
                List.of(
                        "redis-cli",
                        "--cluster",
                        "reshard",
                        Server.HOST + ":" + ports.get(0),
                        "--cluster-from",
                        server(0).client().clusterMyId(),
                        "--cluster-to",
                        server(1).client().clusterMyId(),
                        "--cluster-slots",
                        String.valueOf(slots),
                        "--cluster-yes"),
                server(0).file("reshard.log"));
        check(reshard.onExit().join().exitValue() == 0, "redis-cli could not reshard");
    }

    /** On Lapse, from the first shard. That keeps the slot of its expiry feed. */
    public void move(int receiver, int first, int last) {
        Jedis giver = server(0).client();
        long feed = giver.clusterKeySlot("__expired__");
        List<String> words =
                new ArrayList<>(List.of("MOVESLOTS", server(receiver).client().clusterMyShardId()));
        (feed <= first || feed >= last ? LongStream.of(first, last) : LongStream.of(first, feed - 1, feed + 1, last))
                .forEach(slot -> words.add(String.valueOf(slot)));
        giver.sendCommand(Protocol.Command.CLUSTER, words.toArray(String[]::new));
        Checks.await("the move", () -> giver.clusterInfo().contains("cluster_move:none"));
        check(giver.clusterInfo().contains("cluster_move_failure:\r"), "the move failed");
    }

    @Override
    public void close() {
        servers.forEach(Server::close);
    }

    private boolean meets(Server joining, int busPort) {
        String port = String.valueOf(ports.get(0));
        try {
            joining.client()
                    .sendCommand(
                            Protocol.Command.CLUSTER,
                            isLapse
                                    ? new String[] {"MEET", Server.HOST, port}
                                    : new String[] {"MEET", Server.HOST, port, String.valueOf(busPort)});
            return true;
        } catch (JedisException notYet) {
            return false;
        }
    }
}
