package dev.lapse.replication;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.TestClient;
import dev.lapse.testing.Wire;
import java.util.List;
import org.junit.jupiter.api.Test;

class StreamTest extends GroupTest {
    @Test
    void carriesEffectsPingsAndMessages() {
        TestClient tap = primary.node.connect().send("SYNC");
        assertThat(tap.rawReplies()).matches("(?s)\\$\\d+\r\nREDIS0010.*");

        primary.run("SET lock a PX 50", "GET lock", "SELECT 2", "PUBLISH news hi");
        world.advance(10_000);

        assertThat(tap.rawReplies())
                .isEqualTo(encoded(
                        "SELECT 0",
                        "SET lock a PXAT " + (NOW + 50),
                        "SELECT 2",
                        "PUBLISH news hi",
                        "SELECT 0",
                        "DEL lock",
                        "PING"));
    }

    @Test
    void rdbOnlyGetsTheSnapshotAndIsClosed() {
        TestClient backup = primary.run("SET k v").node.connect().run("REPLCONF capa eof", "REPLCONF rdb-only 1");
        String[] headerAndBody =
                backup.sendRaw("SYNC\r\n".getBytes(ISO_8859_1)).rawReplies().split("\r\n", 2);

        assertThat(headerAndBody[0]).isEqualTo("$" + headerAndBody[1].length());
        assertThat(backup.isClosed()).isTrue();
    }

    @Test
    void aFilteredSnapshotHasFunctionsAndNoKeys() {
        primary.run(
                "SET some-key v", "FUNCTION LOAD \"#!lua name=jobs\\nredis.register_function('f', function() end)\"");
        TestClient filtered =
                primary.run("CONFIG SET rdbcompression no").node.connect().run("REPLCONF rdb-filter-only functions");
        TestClient whole = primary.node.connect().send("SYNC");

        assertThat(filtered.send("SYNC").rawReplies()).contains("name=jobs").doesNotContain("some-key");
        assertThat(whole.rawReplies()).contains("name=jobs", "some-key");
    }

    @Test
    void aBrokenLinkResumesInTheSelectedDatabase() {
        Member replica = replicaOf(primary);
        primary.run("SELECT 3", "INCR n").linkToReplica().close();
        primary.run("INCR n");
        world.advance(200);

        expectInStep(primary.expectSyncs(1, 1), replica);
        replica.run("SELECT 3").expect("GET n", "2");
    }

    @Test
    void aReplicaThatMissedMoreThanTheBacklogSyncsInFull() {
        Member replica = replicaOf(primary.run("CONFIG SET repl-backlog-size 16kb"));
        primary.linkToReplica().close();
        primary.run("SETRANGE big 0 " + "x".repeat(20_000));
        world.advance(200);

        primary.expectSyncs(2, 0).expectInfo("sync_partial_err", 1).expectInfo("repl_backlog_histlen", 16_384);
        replica.expect("STRLEN big", 20_000);
    }

    @Test
    void onlyAWholeTransactionAdvancesTheOffset() {
        Member replica = replicaOf(primary);
        Wire link = primary.run("INCR a").linkToReplica();
        String before = replica.info("slave_repl_offset");
        link.hold(true);
        primary.run("MULTI", "INCR a", "INCR b", "EXEC");
        link.hold(false);
        link.deliver((int) link.pendingBytes() - 3);
        link.hold(true);

        replica.expect("GET a", "1").expectInfo("slave_repl_offset", before);
        link.close();
        world.advance(200);
        replica.expect("MGET a b", List.of("2", "1"));
        expectInStep(primary.expectSyncs(1, 1), replica);
    }

    @Test
    void aChainSharesOffsetsAndJoinsInTheSelectedDatabase() {
        Member middle = replicaOf(primary);
        primary.run("SELECT 5", "SET before 1");
        Member tail = replicaOf(middle);
        primary.run("SET after 2");
        middle.run("PUBLISH local only");
        world.advance(10_000);

        tail.run("SELECT 5").expect("MGET before after", List.of("1", "2"));
        expectInStep(primary, tail);
    }

    @Test
    void aFullResyncReachesTheEndOfAChain() {
        Member middle = replicaOf(primary.run("SET old 1"));
        Member tail = replicaOf(middle);
        middle.follow(start().run("SET new 2"));
        world.advance(1000);

        tail.expect("KEYS *", List.of("new"));
    }

    @Test
    void aReplicaWithoutALinkOffersNoStream() {
        start("--replicaof", "127.0.0.1", "1")
                .expectError("PSYNC ? -1", "NOMASTERLINK")
                .expect("ROLE", List.of("slave", "127.0.0.1", 1, "connect", -1))
                .expectInfo("master_link_down_since_seconds", -1);
    }

    @Test
    void bothEndsGiveUpASilentLink() {
        Member replica = replicaOf(primary, "--repl-timeout", "15");
        primary.linkToReplica().hold(true);
        world.advance(17_000);
        primary.expectSyncs(1, 1)
                .run("CONFIG SET repl-timeout 5")
                .linkToReplica()
                .peer()
                .hold(true);
        world.advance(8_000);

        expectInStep(primary.expectSyncs(1, 2), replica);
    }

    @Test
    void stalledReplicasShareOneBacklogAndAreDroppedAtTheLimit() {
        primary.run("CONFIG SET client-output-buffer-limit 'replica 6mb 0 0'");
        for (int i = 0; i < 3; i++) {
            replicaOf(primary);
            primary.linkToReplica().hold(true);
        }
        fill(primary, 5);
        assertThat(primary.expectInfo("connected_slaves", 3).number("mem_total_replication_buffers"))
                .isBetween(4L << 20, 6L << 20);

        fill(primary, 3);
        assertThat(primary.expectInfo("connected_slaves", 0).number("mem_total_replication_buffers"))
                .isLessThan(2L << 20);
    }

    @Test
    void aPausedReplicaLeavesTheStreamWithItsPrimary() {
        Member replica = replicaOf(primary).run("CLIENT PAUSE 1000 WRITE");
        fill(primary, 8);

        assertThat(replica.expect("DBSIZE", 0).number("slave_read_repl_offset")).isLessThan(5L << 20);
        world.advance(1100);
        replica.expect("DBSIZE", 8);
    }

    @Test
    void theBacklogGoesWhenNoReplicaComesBack() {
        replicaOf(primary.run("CONFIG SET repl-backlog-ttl 5")).node.stop();
        String id = primary.info("master_replid");
        world.advance(7000);

        assertThat(primary.expectInfo("repl_backlog_active", 0).info("master_replid"))
                .isNotEqualTo(id);
    }

    @Test
    void reportsWhatClientsAndSentinelRead() {
        Member replica = replicaOf(
                primary,
                "--replica-announce-ip",
                "db2.example",
                "--replica-announce-port",
                "99",
                "--replica-priority",
                "7");
        primary.run("SET k v").expect("WAIT 1 0", 1);
        long offset = primary.number("master_repl_offset");

        primary.expectInfo("slave0", "ip=db2.example,port=99,state=online,offset=" + offset + ",lag=0")
                .expect("ROLE", List.of("master", offset, List.of(List.of("db2.example", "99", "" + offset))));
        replica.expect("ROLE", List.of("slave", "127.0.0.1", primary.node.port(), "connected", offset))
                .expectInfo("slave_priority", 7)
                .expectInfo("replica_announced", 1)
                .expect("CONFIG GET replicaof", List.of("replicaof", "127.0.0.1 " + primary.node.port()))
                .expect("SLAVEOF 127.0.0.1 " + primary.node.port(), "OK Already connected to specified master")
                .expectError("SET k w", "READONLY");
    }

    @Test
    void theStatusShowsLagAndHowLongTheLinkIsDown() {
        Member replica = replicaOf(primary);
        primary.linkToReplica().hold(true);
        primary.run("SET k v");
        assertThat(primary.node.node().replication().status().replicas())
                .singleElement()
                .extracting(ReplicationStatus.Follower::lagBytes)
                .isEqualTo((long) encoded("SELECT 0", "SET k v").length());

        primary.node.stop();
        world.advance(3000);
        ReplicationStatus.Link link = replica.node.node().replication().status().link();
        assertThat(link.up()).isFalse();
        assertThat(link.downSeconds()).isEqualTo(3);
    }

    @Test
    void logsInWithTheConfiguredUser() {
        primary.run("ACL SETUSER copy on >secret +psync +replconf +ping +time", "CONFIG SET requirepass other");
        Member replica = start("--masteruser", "copy", "--masterauth", "wrong").follow(primary);
        assertThat(replica.info("master_link_error")).contains("WRONGPASS");

        replica.run("CONFIG SET masterauth secret");
        primary.node.clock().step(5000);
        world.advance(1000);
        primary.node.clock().step(5000);
        world.advance(1000);
        expectInStep(primary, replica.expectInfo("primary_clock_offset_ms", 10_000));
    }

    @Test
    void refusesMalformedRequests() {
        primary.expectError("REPLICAOF localhost 70000", "ERR Invalid master port")
                .expectError("REPLCONF listening-port", "ERR syntax error")
                .expectError("REPLCONF colour blue", "ERR Unrecognized REPLCONF option: colour")
                .expectError("PSYNC id many", "ERR value is not an integer")
                .expectError("WAIT 1 -1", "ERR timeout is negative")
                .expectInfo("role", "master");
    }
}
