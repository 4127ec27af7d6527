package dev.lapse.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.engine.client.Client;
import dev.lapse.testing.Wire;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Under seeded writes, broken links, restarts and changes of role, every replica ends up with its primary's data. */
class ConvergenceTest extends GroupTest {
    private static final int KEYS = 6;
    private static final int DATABASES = 2;

    private final List<Member> members = Stream.generate(
                    () -> startWithDisk("--appendonly", "yes", "--repl-backlog-size", "1000"))
            .limit(4)
            .toList();

    private Member leader = members.get(0);
    private Random random;

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4})
    void replicasConverge(int seed) {
        random = new Random(seed);
        repointAll();
        for (int round = 0; round < 15; round++) {
            for (int step = 0; step < 30; step++) {
                writeSomething();
                disturb();
            }
            world.wires().forEach(wire -> wire.hold(false));
            world.advance(4000);
            for (Member member : members) {
                assertThat(contents(member)).isEqualTo(contents(leader));
                member.expectInfo("master_repl_offset", leader.info("master_repl_offset"));
            }
        }
    }

    private void writeSomething() {
        int key = random.nextInt(KEYS);
        leader.run("SELECT " + random.nextInt(DATABASES));
        switch (random.nextInt(4)) {
            case 0 -> leader.run("APPEND k" + key + " " + random.nextInt(10));
            case 1 -> leader.run("PEXPIRE k" + key + " " + random.nextInt(8000));
            case 2 -> leader.run("SET k" + key + " lock NX PX " + (1 + random.nextInt(300)));
            default ->
                leader.run(
                        "MULTI", "APPEND k0 a", "SELECT " + random.nextInt(DATABASES), "APPEND k" + key + " b", "EXEC");
        }
    }

    private void disturb() {
        Member victim = members.get(random.nextInt(members.size()));
        switch (random.nextInt(20)) {
            case 0, 1 -> linksFrom(victim).forEach(link -> link.hold(true));
            case 2, 3 -> linksFrom(victim).forEach(this::cutSomewhere);
            case 4 -> {
                victim.killAndBoot();
                world.settle();
                repointAll();
            }
            case 5 -> {
                leader = victim.run("REPLICAOF NO ONE");
                repointAll();
            }
            default -> world.advance(random.nextInt(100));
        }
    }

    private void cutSomewhere(Wire link) {
        link.hold(false);
        link.deliver(random.nextInt(1 + (int) link.pendingBytes()));
        link.close();
    }

    private static List<Wire> linksFrom(Member member) {
        return member.node.engine().clients().all().stream()
                .filter(client -> client.kind() == Client.Kind.REPLICA)
                .map(client -> (Wire) client.connection())
                .toList();
    }

    /** Into a random tree. */
    private void repointAll() {
        List<Member> placed = new ArrayList<>(List.of(leader));
        for (Member member : members) {
            if (!member.equals(leader)) {
                placed.add(member.follow(placed.get(random.nextInt(placed.size()))));
            }
        }
    }

    private static List<Object> contents(Member member) {
        List<Object> contents = new ArrayList<>();
        for (int database = 0; database < DATABASES; database++) {
            member.run("SELECT " + database);
            for (int key = 0; key < KEYS; key++) {
                contents.add(member.client.call("GET k" + key));
                contents.add(member.client.call("PEXPIRETIME k" + key));
            }
        }
        return contents;
    }
}
