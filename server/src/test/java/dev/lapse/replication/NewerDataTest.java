package dev.lapse.replication;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.rdb.RdbReader;
import dev.lapse.testing.FakeDisk;
import dev.lapse.testing.ManualClock;
import dev.lapse.testing.TestClient;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Files that Redis 8.8 and Valkey 9.1 wrote, each a snapshot and a log of the same data. The expected values and digests
 * are those servers' answers.
 */
class NewerDataTest extends GroupTest {
    private static final String MS = "4102444800000-";
    private static final String DEBUG = "--enable-debug-command";

    private static byte[] resource(String name) throws IOException {
        try (InputStream file = NewerDataTest.class.getResourceAsStream("/" + name)) {
            return file.readAllBytes();
        }
    }

    private Member startFrom(String dump) throws IOException {
        FakeDisk disk = new FakeDisk(new ManualClock());
        disk.put("dump.rdb", resource(dump));
        return new Member(world.startOn(disk, DEBUG, "yes", "--appendonly", "yes"));
    }

    private Member replicaSent(String log) throws IOException {
        Member replica = startWithDisk(DEBUG, "yes", "--appendonly", "yes").follow(primary);
        world.advance(1000);
        write(primary.linkToReplica(), new String(resource(log), ISO_8859_1));
        return replica.expectInfo("replica_stop_cause", null).run("REPLICAOF NO ONE");
    }

    private static void expectDataOfRedis(Member member) {
        member.expect("DEBUG DIGEST", "d07a1cc72df2681dc7a948aa823fdcb0f58eae63")
                .expect(
                        "DEBUG DIGEST-VALUE zset s none",
                        List.of(
                                "eb6943cf318b16d4e763ea76f3d7d686f51e49d7",
                                "faa3e4bf377dd0986d3a2e174d8d34de2a401ea4",
                                "0".repeat(40)))
                .expect("PEXPIRETIME a", Long.MAX_VALUE)
                .expect(
                        "XPENDING s g IDLE 999999999999 - + 9",
                        List.of(List.of(MS + 1, "", -1, 0), List.of(MS + 3, "", -1, Long.MAX_VALUE)))
                .expect("XPENDING s g", List.of(4, MS + 1, MS + 4, List.of(List.of("w", "2"))));
        assertThat(member.client.call("XINFO GROUPS s").toString()).contains("consumers, 1,");
        assertThat(member.client.call("XINFO STREAM s").toString())
                .contains(
                        "idmp-duration, 500, idmp-maxsize, 3, pids-tracked, 3, iids-tracked, 4, iids-added, 4, iids-duplicates, 1");
    }

    /** What only a write shows: the names in the history, and the order of the releases. */
    private static void expectToGoOnAsRedis(Member member) {
        member.expect("XADD s IDMP p m1 * n other", MS + 1)
                .expect("XADD s IDMPAUTO q * b 2 a 1", MS + 2)
                .expect("XADD s IDMP r late * n other", MS + 4);
        assertThat(member.client
                        .call("XREADGROUP GROUP g v CLAIM 0 COUNT 1 STREAMS s >")
                        .toString())
                .contains(MS + 3);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theDataOfRedisOutlastsAKillARewriteAndAFullSync(boolean bySnapshot) throws IOException {
        Member member = bySnapshot ? startFrom("newer/redis-8.8.rdb") : replicaSent("newer/redis-8.8.aof");
        expectDataOfRedis(member);
        member.killAndBoot();
        expectDataOfRedis(member.run("BGREWRITEAOF"));
        member.killAndBoot();
        expectDataOfRedis(member);
        Member replica = replicaOf(member, DEBUG, "yes");
        expectDataOfRedis(replica);
        expectToGoOnAsRedis(replica.run("REPLICAOF NO ONE"));
    }

    @Test
    void aReaderWithoutValuesStepsOverBothLayouts() throws IOException {
        Member member = startFrom("newer/redis-8.8.rdb").run("SAVE");
        for (byte[] dump :
                List.of(resource("newer/redis-8.8.rdb"), member.node.disk().get("dump.rdb"))) {
            RdbReader reader = RdbReader.openWithoutValues(new ByteArrayInputStream(dump));
            int keys = 0;
            for (RdbReader.Kind kind = reader.next(); kind != RdbReader.Kind.END; kind = reader.next()) {
                keys += kind == RdbReader.Kind.KEY ? 1 : 0;
            }
            assertThat(keys).isEqualTo(14);
        }
    }

    @Test
    void aRestoreReachesAReplicaWhole() throws IOException {
        Member member = startFrom("newer/redis-8.8.rdb");
        Member replica = replicaOf(member, DEBUG, "yes");
        for (String key : List.of("s", "hash")) {
            byte[] payload = member.client.call("DUMP " + key).toString().getBytes(ISO_8859_1);
            assertThat(member.client.callWords("RESTORE", key, 0, payload, "REPLACE"))
                    .isEqualTo("OK");
        }
        expectDataOfRedis(replica);
        expectToGoOnAsRedis(replica.run("REPLICAOF NO ONE"));
    }

    @Test
    void opensTheFirstFolderWithStreamNotesAndNewerEffects() throws IOException {
        FakeDisk disk = new FakeDisk(new ManualClock());
        disk.createFolder("appendonlydir");
        for (String name : List.of("manifest", "2.base.rdb", "2.incr.aof")) {
            String path = "appendonlydir/appendonly.aof." + name;
            disk.put(path, resource("folders/stream-notes/" + path));
        }
        Member member = new Member(world.startOn(disk, "--appendonly", "yes"));
        member.expect("XADD s IDMP p logged * n other", MS + 8)
                .expect("XPENDING s g", List.of(4, MS + 1, MS + 4, List.of(List.of("w", "1"))));
        expectToGoOnAsRedis(member);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theFarDeadlinesOfValkeyStayExact(boolean bySnapshot) throws IOException {
        Member member = bySnapshot ? startFrom("newer/valkey-9.1.rdb") : replicaSent("newer/valkey-9.1.aof");
        member.killAndBoot();
        member.run("BGREWRITEAOF").killAndBoot();
        for (Member each : List.of(member, replicaOf(member))) {
            each.expect(
                    "HPEXPIRETIME h FIELDS 4 near far last none",
                    List.of(4102444800000L, 1_000_000_000_000_000L, Long.MAX_VALUE, -1));
        }
    }

    @Test
    void replicasThatAskTogetherEachGetAFormThatTheyRead() {
        primary.run("HSET h f v");
        assertThat(snapshotsFor("9.1.0")).singleElement().asString().contains("REDIS0010");
        primary.run("HPEXPIREAT h 4102444800000 FIELDS 1 f");
        List<String> snapshots = snapshotsFor("9.1.0", "", "10.0.0");
        // The hash as Valkey 9.1 writes it.
        String hash = new String(HexFormat.of().parseHex("160168010166017600d8c32cbb030000"), ISO_8859_1);
        assertThat(snapshots.get(0)).contains("VALKEY080", hash);
        assertThat(snapshots.get(1)).contains("REDIS0012");
        assertThat(snapshots.get(2)).contains("VALKEY080");
    }

    private List<String> snapshotsFor(String... versions) {
        List<TestClient> replicas = Stream.of(versions)
                .map(version -> primary.node.connect().run(version.isEmpty() ? "PING" : "REPLCONF version " + version))
                .toList();
        replicas.forEach(replica -> replica.send("SYNC"));
        world.settle();
        return replicas.stream().map(TestClient::rawReplies).toList();
    }

    @Test
    void replayingTheLogIsNoExpiry() {
        Member replica = startWithDisk("--appendonly", "yes", "--replicaof", "127.0.0.1", "" + primary.node.port());
        world.advance(1000);
        primary.run("SET k v PX 10", "HSET h f 1 g 2", "HPEXPIRE h 10 FIELDS 1 f");
        world.advance(1000);
        replica.expectInfo("expired_keys", 1).expectInfo("expired_subkeys", 1).killAndBoot();
        replica.expectInfo("expired_keys", 0).expectInfo("expired_subkeys", 0).expect("HLEN h", 1);
    }
}
