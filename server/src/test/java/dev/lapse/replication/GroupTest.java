package dev.lapse.replication;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.engine.client.Client;
import dev.lapse.testing.FakeDisk;
import dev.lapse.testing.ManualClock;
import dev.lapse.testing.Resp;
import dev.lapse.testing.TestClient;
import dev.lapse.testing.TestNode;
import dev.lapse.testing.Wire;
import dev.lapse.testing.World;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;

/** The base of a test with a primary and its replicas in one world. */
abstract class GroupTest {
    static final long NOW = ManualClock.START_MILLIS;

    final World world = new World();
    final Member primary = start();

    /** A node, and a client of it. */
    static final class Member {
        final TestNode node;
        TestClient client;

        Member(TestNode node) {
            this.node = node;
            this.client = node.connect();
        }

        Member follow(Member leader) {
            return run("REPLICAOF 127.0.0.1 " + leader.node.port());
        }

        Member run(String... lines) {
            client.run(lines);
            return this;
        }

        Member expect(String line, Object wanted) {
            client.expect(line, wanted);
            return this;
        }

        Member expectError(String line, String start) {
            client.expectError(line, start);
            return this;
        }

        Member expectInfo(String field, Object wanted) {
            assertThat(info(field)).as(field).isEqualTo(wanted == null ? null : wanted.toString());
            return this;
        }

        Member expectSyncs(int full, int partial) {
            return expectInfo("sync_full", full).expectInfo("sync_partial_ok", partial);
        }

        String info(String field) {
            return client.info().get(field);
        }

        long number(String field) {
            return Long.parseLong(info(field));
        }

        /** This node's end of the link to the replica that came last. */
        Wire linkToReplica() {
            return node.engine().clients().all().stream()
                    .filter(other -> other.kind() == Client.Kind.REPLICA && !other.isClosed())
                    .map(other -> (Wire) other.connection())
                    .reduce((earlier, later) -> later)
                    .orElseThrow();
        }

        void boot() {
            node.boot();
            client = node.connect();
        }

        void killAndBoot() {
            node.crash(node.disk().afterKill());
            boot();
        }
    }

    @AfterEach
    final void closeWorld() {
        world.close();
    }

    final Member start(String... directives) {
        return new Member(world.start(directives));
    }

    final Member startWithDisk(String... directives) {
        return new Member(world.startOn(new FakeDisk(new ManualClock()), directives));
    }

    final Member replicaOf(Member leader, String... directives) {
        return start(directives).follow(leader).expectInfo("master_link_status", "up");
    }

    /** Points a replica at the primary, whose end of the new link hears nothing and is the test's to write to. */
    final Wire impersonatePrimaryOf(Member replica) {
        replica.client.send("REPLICAOF 127.0.0.1 " + primary.node.port()).wire().deliver(Integer.MAX_VALUE);
        replica.node.turn();
        Wire end = world.wires().get(world.wires().size() - 1);
        end.setReading(false);
        assertThat(replica.client.replies()).containsExactly("OK");
        return end;
    }

    final void write(Wire wire, String bytes) {
        wire.write(bytes.getBytes(ISO_8859_1), 0, bytes.length());
        world.settle();
    }

    /** Commands, as typed, in the form that they have in the stream. */
    static String encoded(String... lines) {
        StringBuilder stream = new StringBuilder();
        for (String line : lines) {
            stream.append(new String(Resp.encode((Object[]) line.split(" ")), ISO_8859_1));
        }
        return stream.toString();
    }

    /** Fills the node with about this many megabytes that do not compress. */
    static void fill(Member member, int megabytes) {
        byte[] value = new byte[1 << 20];
        new Random(1).nextBytes(value);
        for (int i = 0; i < megabytes; i++) {
            assertThat(member.client.callWords("SET", "large:" + i, value)).isEqualTo("OK");
        }
    }

    static void expectInStep(Member leader, Member replica) {
        replica.expectInfo("master_link_status", "up")
                .expectInfo("master_replid", leader.info("master_replid"))
                .expectInfo("slave_repl_offset", leader.info("master_repl_offset"));
    }
}
