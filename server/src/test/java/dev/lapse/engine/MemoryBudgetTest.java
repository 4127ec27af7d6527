package dev.lapse.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.engine.memory.MemoryBudget;
import dev.lapse.testing.NodeTest;
import dev.lapse.testing.Resp;
import dev.lapse.testing.TestClient;
import dev.lapse.testing.TestNode;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MemoryBudgetTest extends NodeTest {
    private static final int MIB = 1 << 20;
    private static final String VALUE = "v".repeat(10_000);

    private final TestNode small = world.start().limitMemory(16 * MIB);
    private final TestClient user = small.connect();

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SETRANGE new 9000000 x",
                "SETRANGE string 9000000 x",
                "SETBIT new 72000000 1",
                "BITFIELD new SET u8 72000000 1",
                "BITOP NOT new string",
                "COPY string new",
                "SUNIONSTORE new set",
                "ZUNIONSTORE new 1 set",
                "SORT set BY nosort STORE new",
                "SPOP set 399",
                "MGET string string string"
            })
    void aCommandThatWouldOutgrowMemoryChangesNothing(String command) {
        user.run("SETRANGE string 3999999 x");
        for (int i = 0; i < 400; i++) {
            user.callWords("SADD", "set", i + VALUE);
        }
        user.run("SETRANGE ballast 3000000 x");

        user.expectError(command, "OOM");

        user.expect("EXISTS new", 0).expect("STRLEN string", 4_000_000).expect("SCARD set", 400);
    }

    @Test
    void aFullServerStillReadsAndDeletes() {
        int keys = fill(user);

        assertThat(keys).isBetween(1100, 1400);
        user.expect("DBSIZE", keys)
                .expect("GET 0", VALUE)
                .expect("EXPIRE 0 100", 1)
                .expect("RENAME 0 other", "OK");
        user.run("FLUSHALL", "SET a b");
    }

    @Test
    void aTransactionThatDoesNotFitRunsNoneOfItsCommands() {
        user.run("SETRANGE ballast 8000000 x", "MULTI");
        for (int i = 0; i < 300; i++) {
            assertThat(user.callWords("SET", i, VALUE)).isEqualTo("QUEUED");
        }

        user.expectError("EXEC", "EXECABORT Transaction discarded because of: OOM")
                .expect("DBSIZE", 1);
    }

    @Test
    void aScriptCannotWriteWithoutEnd() {
        user.expectError("EVAL \"for i = 1, 1e9 do redis.call('set', i, ARGV[1]) end\" 0 " + VALUE, "OOM");

        user.expect("DBSIZE", 0);
    }

    @Test
    void aRequestThatCannotBeReceivedEndsItsClientWithAnError() {
        TestClient greedy = small.connect().sendWords("SET", "k", "v".repeat(20 * MIB));

        assertThat(greedy.replies())
                .containsExactly(new Resp.Failure(MemoryBudget.refusal().text()));
        assertThat(greedy.isClosed()).isTrue();
        user.run("SET k v");
    }

    @Test
    void clientsThatHoardGiveWayToData() {
        TestClient hoarder = small.connect().run("MULTI");
        for (int i = 0; i < 400; i++) {
            hoarder.callWords("ECHO", VALUE);
        }

        assertThat(fill(user)).isGreaterThan(1100);
        assertThat(hoarder.isClosed()).isTrue();
    }

    @Test
    void aReplicaKeepsItsDataIfTheSnapshotDoesNotFit() {
        client.run("CONFIG SET repl-diskless-sync-delay 0", "SETRANGE a 9000000 x", "SETRANGE b 9000000 x");
        user.run("SET own v", "REPLICAOF 127.0.0.1 " + node.port());

        assertThat(user.info()).containsEntry("master_link_status", "down");
        assertThat(client.info()).containsEntry("sync_full", "1");
        user.run("REPLICAOF NO ONE").expect("KEYS *", List.of("own")).run("SETRANGE a 9000000 x");
    }

    @Test
    void aReplicaStopsAtAWriteThatDoesNotFit() {
        client.run("CONFIG SET repl-diskless-sync-delay 0");
        user.run("REPLICAOF 127.0.0.1 " + node.port());
        client.run("SET before v", "SETRANGE big 20000000 x", "SET after v");

        assertThat(user.info()).containsEntry("slave_priority", "0");
        user.run("REPLICAOF NO ONE").expect("KEYS *", List.of("before"));
    }

    @Test
    void theWordsOfARequestCountToo() {
        TestClient greedy =
                small.connect().sendWords(Collections.nCopies(400_000, "").toArray());

        assertThat(greedy.isClosed()).isTrue();
        assertThat(user.info()).containsEntry("evicted_clients", "1");
    }

    private static int fill(TestClient writer) {
        int keys = 0;
        while (writer.callWords("SET", keys, VALUE).equals("OK")) {
            keys++;
        }
        return keys;
    }
}
