package dev.lapse.cli.cluster;

import static dev.lapse.cli.quorum.Group.lapse;
import static dev.lapse.testing.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.cli.quorum.Group;
import dev.lapse.cli.remote.Address;
import dev.lapse.cli.remote.Wire;
import dev.lapse.cli.testing.Run;
import dev.lapse.cli.text.Console;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.RedisClusterClient;
import redis.clients.jedis.util.SafeEncoder;

class ClusterCommandTest {
    private static final int LOCKS = 600;
    private static final long DEADLINE = 4_000_000_000_000L;

    private Group group;

    @BeforeEach
    void open(@TempDir Path folder) {
        group = new Group(folder);
    }

    @AfterEach
    void close() {
        group.close();
    }

    @Test
    void growsAndShrinksAndFinishesWhatAnotherRunBegan() throws Exception {
        Group.Member first = shard();
        Group.Member second = shard();
        Group.Member third = shard();
        first.ask(client -> client.eval(
                "for n = 1, ARGV[1] do redis.call('SET', 'job:' .. n, 'worker', 'PXAT', ARGV[2]) end",
                0,
                String.valueOf(LOCKS),
                String.valueOf(DEADLINE)));

        assertDone(lapse("cluster", "add", first.name, second.name), "Move 1 of 1: 8,192 slots from " + first.name);
        assertAgreement(first, second);

        cluster(third, "MEET", "127.0.0.1", String.valueOf(first.port));
        String receiver = cluster(third, "MYSHARDID");
        int slot = slotOutsideFeed(second);
        await().ignoreExceptions()
                .until(() -> cluster(second, "MOVESLOTS", receiver, "" + slot, "" + (slot + 9))
                        .equals("OK"));
        assertDone(lapse("cluster", "add", first.name, third.name), "Move 2 of 2", "has 5,461 slots");
        assertAgreement(first, second, third);
        assertDone(
                lapse("cluster", "status", third.name),
                "3 shards, of which 3 serve",
                "Total 16,384 600 600",
                "Feed: __expired__ ",
                "Feed: __expired__:{");

        assertDone(lapse("cluster", "remove", first.name, third.name), "Move 2 of 2", "has left the cluster");
        assertAgreement(first, second, third);
        assertThat(lapse("cluster", "remove", first.name, second.name).prose())
                .contains("has left")
                .doesNotContain("Move");
        assertThat(first.<Long>ask(Jedis::dbSize)).isZero();
        try (RedisClusterClient client = RedisClusterClient.create(new HostAndPort("127.0.0.1", second.port))) {
            assertThat(IntStream.rangeClosed(1, LOCKS).mapToLong(n -> client.pexpireTime("job:" + n)))
                    .containsOnly(DEADLINE);
        }

        third.stop();
        Run status = lapse("cluster", "status", second.name);
        assertThat(status.exitCode()).isEqualTo(1);
        assertThat(status.prose()).contains(third.name + " does not serve", "Total 16,384 at least");
        assertRefused(
                lapse("cluster", "add", second.name, first.name), "the shard of " + third.name + " does not serve");
    }

    @Test
    void refusesBeforeAnythingMovesAndWarnsOfDifferences() throws IOException {
        Group.Member first = shard();
        Group.Member second = shard();
        Group.Member single = group.member().start();
        Group.Member absent = group.member();

        assertRefused(lapse("cluster", "add", first.name, single.name), single.name + " is not in cluster mode");
        assertRefused(lapse("cluster", "add", first.name, absent.name), "cannot connect to " + absent.name);
        assertRefused(lapse("cluster", "add", first.name, first.name), "of the same shard");
        assertRefused(lapse("cluster", "remove", first.name, second.name), second.name + " is not in the cluster");
        second.ask(client -> client.set("k", "v"));
        assertRefused(lapse("cluster", "add", first.name, second.name), second.name + " is not empty: it has 1 key");
        second.ask(Jedis::flushAll);
        first.ask(client -> client.eval("for n = 1, 100 do redis.call('SETRANGE', 'big:' .. n, 100000, 'x') end"));
        second.ask(client -> client.configSet("maxmemory", "2mb"));
        assertRefused(lapse("cluster", "add", first.name, second.name), second.name + " lacks the memory");
        assertThat(cluster(second, "INFO")).contains("cluster_known_nodes:1");

        first.ask(Jedis::flushAll);
        second.ask(client -> client.configSet(Map.of("maxmemory", "1gb", "counted-prefixes", "other:")));
        first.ask(client -> client.aclSetUser("worker", "on"));
        first.ask(client -> client.functionLoad("#!lua name=locks\nredis.register_function('f', function() end)"));
        Run added = lapse("cluster", "add", first.name, second.name);
        assertDone(
                added,
                "counted-prefixes is \"job:\" on " + first.name,
                "The user worker is missing on " + second.name,
                "The function library locks is missing on " + second.name);
        assertThat(added.prose()).doesNotContain("maxmemory");
    }

    @Test
    void aMoveThatEndsBetweenTwoShardsAnswersIsNotMissed() throws Exception {
        Group.Member giver = shard();
        Group.Member receiver = shard();
        cluster(receiver, "MEET", "127.0.0.1", String.valueOf(giver.port));
        Standing before = Shard.named(Address.loopback(receiver.port));
        Shard.named(Address.loopback(giver.port)).shard().order("MOVESLOTS", before.id(), 0, 16_383);
        await().until(() -> cluster(giver, "INFO").contains("cluster_move:none"));
        Standing after = Shard.named(Address.loopback(giver.port));

        Resharding resharding =
                Resharding.afterMovesUnderWay(List.of(before, after), new Console(new PrintWriter(new StringWriter())));

        assertThat(resharding.holdings()).extracting(Plan.Holding::size).containsExactly(16_384, 0);
    }

    private Group.Member shard() throws IOException {
        return group.found(1, "--cluster-enabled", "yes", "--counted-prefixes", "job:")
                .get(0);
    }

    /** The first of ten slots in a row that the shard may give away. */
    private static int slotOutsideFeed(Group.Member member) throws InterruptedException {
        Plan.Holding holding = Shard.named(Address.loopback(member.port)).holding();
        int slot = holding.slots().nextSetBit(0);
        return holding.feedSlot() < slot + 10 ? slot + 10 : slot;
    }

    private static String cluster(Group.Member member, String... words) {
        return Wire.text(member.ask(client -> client.sendCommand(Protocol.Command.CLUSTER, words)));
    }

    private static void assertAgreement(Group.Member... members) {
        assertThat(Stream.of(members)
                        .map(member -> SafeEncoder.encodeObject(
                                member.ask(client -> client.sendCommand(Protocol.Command.CLUSTER, "SLOTS"))))
                        .distinct())
                .hasSize(1);
    }

    private static void assertDone(Run run, String... phrases) {
        assertThat(run.exitCode()).as(run.err()).isZero();
        assertThat(run.prose()).contains(phrases);
    }

    private static void assertRefused(Run run, String reason) {
        assertThat(run.err()).startsWith("lapse cluster ").contains(reason);
        assertThat(run.exitCode()).isEqualTo(2);
    }
}
