package dev.lapse.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.TestClient;
import dev.lapse.testing.Wire;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FullSyncTest extends GroupTest {
    private static final String ID = "a".repeat(40);
    private static final String MARK = "b".repeat(40);
    private static final String HANDSHAKE =
            "+PONG\r\n+OK\r\n-ERR too old\r\n-ERR too old\r\n-ERR no\r\n\n\n+FULLRESYNC " + ID + " 100\r\n\n";

    private String snapshotOf(String... lines) {
        return start().run(lines).node.connect().send("SYNC").rawReplies().split("\r\n", 2)[1];
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void servesTheOldDataUntilTheLastByteHasArrived(boolean marked) {
        String snapshot = snapshotOf("SET k new");
        String payload =
                marked ? "$EOF:" + MARK + "\r\n" + snapshot + MARK : "$" + snapshot.length() + "\r\n" + snapshot;
        Member replica = start().run("SET k old");
        Wire link = impersonatePrimaryOf(replica);
        write(link, HANDSHAKE);

        for (int at = 0; at < payload.length() - 1; at++) {
            write(link, payload.substring(at, at + 1));
            replica.expect("GET k", "old");
        }
        replica.expectInfo("master_sync_in_progress", 1);
        write(link, payload.substring(payload.length() - 1) + encoded("APPEND k er"));

        replica.expect("GET k", "newer")
                .expectInfo("master_replid", ID)
                .expectInfo("slave_repl_offset", 100 + encoded("APPEND k er").length());
    }

    @Test
    void anUnreadableSnapshotStopsTheReplicaAndDestroysNothing() {
        Member replica = start().run("SET k old");
        write(impersonatePrimaryOf(replica), HANDSHAKE + "$9\r\nREDIS0099");

        replica.expectError("GET k", "MASTERDOWN").expectInfo("slave_priority", 0);
        assertThat(replica.info("replica_stop_cause")).contains("RDB version 99");
        replica.run("REPLICAOF NO ONE").expect("GET k", "old");
    }

    @Test
    void writesDuringTheSnapshotArriveExactlyOnce() {
        primary.run("DEBUG POPULATE 60000");
        Member replica = start();
        replica.client.send("REPLICAOF 127.0.0.1 " + primary.node.port());
        int rounds = 0;
        int roundsDuringSnapshot = 0;
        while (!replica.node.node().engine().keyspace().isReplica()
                || !replica.node.node().replication().status().link().up()) {
            primary.client.send("INCR n").send("APPEND key:" + (59_999 - rounds++) + " !");
            world.wires().forEach(wire -> wire.deliver(Integer.MAX_VALUE));
            primary.node.turn();
            replica.node.turn();
            roundsDuringSnapshot += primary.node.engine().keyspace().isSnapshotting() ? 1 : 0;
        }
        replica.client.replies();

        assertThat(roundsDuringSnapshot).isGreaterThan(1);
        replica.expect("GET n", "" + rounds).expect("DBSIZE", 60_001);
        for (int key = 60_000 - rounds; key < 60_000; key++) {
            replica.expect("GET key:" + key, "value:" + key + "!");
        }
    }

    @Test
    void aLargeSnapshotSpillsToAFileThatGoesWithTheSync() {
        Member leader = startWithDisk("--repl-timeout", "5");
        fill(leader, 6);
        TestClient stalled = leader.node.connect();
        stalled.wire().setReading(false);
        stalled.send("PSYNC ? -1").replies();

        assertThat(leader.info("slave0")).contains("state=send_bulk");
        assertThat(stalled.wire().peer().pendingBytes()).isLessThan(1 << 20);
        assertThat(leader.node.disk().paths()).anyMatch(path -> path.startsWith("temp-sync-"));
        Member replica = startWithDisk().follow(leader).expect("DBSIZE", 6);
        world.advance(7000);

        assertThat(stalled.isClosed()).isTrue();
        assertThat(leader.node.disk().paths()).noneMatch(path -> path.startsWith("temp-sync-"));
        assertThat(replica.node.disk().paths()).noneMatch(path -> path.startsWith("temp-sync-"));
    }

    @Test
    void aSyncIsAbandonedWhenTheWritesBehindItPassTheLimit() {
        fill(primary.run("CONFIG SET client-output-buffer-limit 'replica 2mb 0 0'"), 1);
        TestClient stalled = primary.node.connect();
        stalled.wire().setReading(false);
        stalled.send("PSYNC ? -1").replies();
        fill(primary, 4);

        assertThat(stalled.isClosed()).isTrue();
    }

    @Test
    void aRestartRemovesTheFilesOfAnUnfinishedSync() {
        Member member = startWithDisk();
        member.node.disk().put("temp-sync-" + member.node.port() + "-x.rdb.tmp", new byte[1]);
        member.node.disk().put("temp-sync-1-x.rdb", new byte[1]);
        member.killAndBoot();
        world.settle();

        assertThat(member.node.disk().paths()).containsExactly("temp-sync-1-x.rdb");
    }

    @Test
    void keepsACopyOnlyIfLessThanHalfWouldBeLeft() {
        Member replica = startWithDisk().run("MSET a 1 b 1 c 1 d 1");
        replica.follow(primary.run("MSET a 2 b 2")).expect("DBSIZE", 2);
        assertThat(copiesOf(replica)).isEmpty();

        replica.follow(start()).expect("DBSIZE", 0);
        assertThat(copiesOf(replica)).containsExactly("before-resync-20270115T080000000Z.rdb");
        Member rescued = new Member(world.startOn(
                replica.node.disk().afterKill(),
                "--dbfilename",
                copiesOf(replica).get(0)));
        rescued.expect("MGET a b", List.of("2", "2"));
    }

    @Test
    void keepsTheNewestThreeCopies() {
        Member replica = startWithDisk();
        for (int second = 0; second < 5; second++) {
            replica.run("REPLICAOF NO ONE", "SET k v").follow(primary).expect("DBSIZE", 0);
            world.advance(1000);
        }

        assertThat(copiesOf(replica)).map(name -> name.substring(23, 29)).containsExactly("080002", "080003", "080004");
    }

    @Test
    void keepsItsDataUntilTheCopyIsSaved() {
        Member replica = startWithDisk().run("SET k v");
        replica.node.disk().fillUp(0);
        replica.follow(primary);
        world.advance(12_000);
        replica.expect("GET k", "v").expectInfo("master_link_status", "down");

        replica.node.disk().repair();
        world.advance(6000);
        expectInStep(primary, replica.expect("DBSIZE", 0));
        assertThat(copiesOf(replica)).hasSize(1);
    }

    private static List<String> copiesOf(Member member) {
        return member.node.disk().list("").stream()
                .filter(name -> name.startsWith("before-resync-"))
                .toList();
    }
}
