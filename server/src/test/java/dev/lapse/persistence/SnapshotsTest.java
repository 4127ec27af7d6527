package dev.lapse.persistence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lapse.loop.TimeSlice;
import dev.lapse.persistence.snapshot.SnapshotFile;
import dev.lapse.persistence.snapshot.SnapshotJob;
import dev.lapse.persistence.snapshot.SnapshotListener;
import dev.lapse.persistence.snapshot.SnapshotLoader;
import dev.lapse.persistence.snapshot.SnapshotTarget;
import dev.lapse.persistence.snapshot.Spools;
import dev.lapse.rdb.RdbFormatException;
import dev.lapse.testing.TestNode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SnapshotsTest extends DiskTest {
    private final List<String> events = new ArrayList<>();

    static TimeSlice slice(TestNode node) {
        return new TimeSlice(node.clock()).lasting(1);
    }

    private SnapshotJob request(String name, SnapshotTarget target) {
        return node.node().persistence().snapshots().request(target, new SnapshotListener() {
            @Override
            public void starting(BiConsumer<String, String> aux) {
                events.add(name + " starting");
            }

            @Override
            public void finished(long bytes) {
                events.add(name + " finished");
            }

            @Override
            public void failed(IOException cause) {
                events.add(name + " failed: " + cause.getMessage());
            }
        });
    }

    @Test
    void showsOneInstantWhileWritesGoOn() {
        restart().run("DEBUG POPULATE 50000", "SELECT 1", "SET other 1", "SELECT 0");
        request("dump", SnapshotFile.durable(disk, "dump.rdb"));
        node.turn();
        assertThat(events).containsExactly("dump starting");

        client.send("SET key:49999 changed")
                .send("DEL key:49998")
                .send("SET new 1")
                .send("SWAPDB 0 1");
        client.send("FLUSHALL").replies();

        restartFrom(disk.afterPowerCut(new SplittableRandom(1)));
        client.expect("DBSIZE", 50_000).expect("MGET key:49998 key:49999", List.of("value:49998", "value:49999"));
        client.run("SELECT 1").expect("KEYS *", List.of("other"));
    }

    @Test
    void requestsRunInOrderAndACancelledOneLeavesNothing() {
        restart().run("DEBUG POPULATE 50000");
        SnapshotJob running = request("a", SnapshotFile.scratch(disk, "a"));
        SnapshotJob queued = request("b", SnapshotFile.scratch(disk, "b"));
        request("c", SnapshotFile.scratch(disk, "dump.rdb"));
        node.turn();
        node.turn();

        running.cancel();
        queued.cancel();
        world.advance(100);

        String cancelled = " failed: the snapshot was cancelled";
        assertThat(events).containsExactly("a starting", "a" + cancelled, "b" + cancelled, "c starting", "c finished");
        assertThat(files()).containsOnlyKeys("dump.rdb");
        restart().expect("DBSIZE", 50_000);
    }

    @Test
    void severalKeysThatAreEachLargerThanTheQueueAreSaved() {
        restart("--rdbcompression", "no").run("SETRANGE a 70000000 a", "SETRANGE b 70000000 b");
        request("dump", SnapshotFile.scratch(disk, "dump.rdb"));
        turnWithoutTheDisk();
        client.send("DEL a b");
        turnWithoutTheDisk();

        assertThat(client.arrivedReplies()).containsExactly(2L);
        assertThat(node.node().persistence().snapshots().queuedBytes()).isLessThan(5 << 20);
        world.settle();
        assertThat(events).endsWith("dump finished");
        assertThat(disk.info("dump.rdb").bytes()).isGreaterThan(140_000_000);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void writersWaitForASlowDiskAndOnlyAStalledOneFailsTheSnapshot(boolean stalled) {
        restart("--rdbcompression", "no").run("DEBUG POPULATE 5000 key 16000");
        request("dump", SnapshotFile.scratch(disk, "dump.rdb"));
        turnWithoutTheDisk();
        IntStream.range(0, 5000).forEach(key -> client.send("DEL key:" + key));
        turnWithoutTheDisk();
        int answered = client.arrivedReplies().size();
        assertThat(answered).isBetween(4000, 4999);

        node.clock().advanceNanos(TimeUnit.SECONDS.toNanos(stalled ? 6 : 4));
        turnWithoutTheDisk();

        assertThat(client.replies()).hasSize(5000 - answered).containsOnly(1L);
        assertThat(events).endsWith(stalled ? "dump failed: the disk cannot keep up with the writes" : "dump finished");
    }

    /** The node's own turn would also run its workers. */
    private void turnWithoutTheDisk() {
        for (int turn = 0; turn < 5; turn++) {
            node.poll(0);
            node.engine().turn();
        }
        node.poll(0);
    }

    @Test
    void loaderKeepsGhostsAndSwapsInOnlyAWholeSnapshot() throws IOException {
        restart().run("DEBUG SET-ACTIVE-EXPIRE 0", "SET ghost 1 PX 1", "SET live 1");
        world.advance(10);
        Spools.Spool snapshot = node.node().persistence().spools().create();
        request("memory", snapshot);
        client.run("PING", "FLUSHALL", "SET mine 1");
        byte[] bytes = snapshot.open().readAllBytes();
        Persistence persistence = node.node().persistence();

        try (SnapshotLoader cut = persistence.load(new ByteArrayInputStream(Arrays.copyOf(bytes, bytes.length - 1)))) {
            assertThatThrownBy(() -> cut.advance(slice(node))).isInstanceOf(RdbFormatException.class);
        }
        try (SnapshotLoader loader = persistence.load(snapshot.open())) {
            assertThat(loader.advance(slice(node))).isTrue();
            client.expect("KEYS *", List.of("mine"));
            loader.install();
        }

        client.expect("KEYS *", List.of("live"));
        assertThat(client.info()).containsEntry("ghost_keys", "1");
    }

    @Test
    void savesAtASavePoint() {
        restart("--save", "10", "2").run("SET a 1");
        long started = (long) client.call("LASTSAVE");
        world.advance(20_000);
        assertThat(files()).isEmpty();

        client.run("SET b 1");
        world.advance(100);

        client.expect("LASTSAVE", started + 20);
        assertThat(client.info()).containsEntry("rdb_changes_since_last_save", "0");
        restart().expect("DBSIZE", 2);
    }

    @Test
    void failedSaveKeepsTheOldDumpAndRefusesWritesUntilOneSucceeds() {
        restart("--save", "3600", "1").run("SET a 1", "SAVE", "SET b 1");
        String before = read("dump.rdb");
        disk.fillUp(20);

        client.expect("BGSAVE", "Background saving started").expectError("SET c 1", "MISCONF");
        assertThat(files()).containsOnlyKeys("dump.rdb").containsValue(before);
        disk.repair();
        world.advance(1100);

        client.run("SET c 1");
        restart().expect("DBSIZE", 2);
    }

    @Test
    void shutdownSavesAsItsOptionsAndTheSavePointsSay() {
        assertThat(keysAfter("SHUTDOWN NOSAVE", "--save", "3600", "1")).isZero();
        assertThat(keysAfter("SHUTDOWN")).isZero();
        assertThat(keysAfter("SHUTDOWN SAVE")).isOne();
        assertThat(keysAfter("SHUTDOWN", "--save", "3600", "1")).isEqualTo(2);
    }

    private long keysAfter(String shutdown, String... directives) {
        restart(directives).callWords("SET", shutdown + directives.length, "v");
        assertThat(client.send(shutdown).replies()).isEmpty();
        assertThat(node.isRunning()).isFalse();
        return (long) restart().call("DBSIZE");
    }

    @Test
    void shutdownThatCannotSaveIsCalledOffUnlessForced() {
        restart().run("SET k v");
        disk.fillUp(0);

        client.expectError("SHUTDOWN SAVE", "ERR Errors trying to SHUTDOWN").run("SET k w");
        client.send("SHUTDOWN SAVE FORCE").replies();

        assertThat(node.isRunning()).isFalse();
    }

    @Test
    void shutdownWaitsForReplicasWithWritesPausedAndCanBeAborted() {
        restart().expectError("SHUTDOWN ABORT", "ERR No shutdown in progress");
        node.node().persistence().useReplication(new ReplicationState() {
            @Override
            public boolean replicasHaveCaughtUp() {
                return false;
            }
        });
        client.send("SHUTDOWN").replies();
        var writer = node.connect();
        assertThat(writer.send("SET k v").replies()).isEmpty();

        node.connect().run("SHUTDOWN ABORT");
        assertThat(writer.replies()).containsExactly("OK");
        assertThat(client.rawReplies()).startsWith("-ERR Errors trying to SHUTDOWN");

        client.send("SHUTDOWN");
        world.advance(9900);
        assertThat(node.isRunning()).isTrue();
        world.advance(200);
        assertThat(node.isRunning()).isFalse();
    }

    @Test
    void aCancelledSaveLeavesTheDumpAndIsNoFailure() {
        restart()
                .run("SET k v", "SAVE", "DEBUG POPULATE 50000")
                .expectError("BGSAVE CANCEL", "ERR Background saving is currently not");
        Map<String, String> before = files();
        client.send("BGSAVE").wire().deliver(Integer.MAX_VALUE);
        node.turn();

        assertThat(client.send("BGSAVE CANCEL").replies())
                .containsExactly("Background saving started", "Background saving cancelled");
        client.run("MULTI", "BGSAVE", "BGSAVE CANCEL")
                .expect("EXEC", List.of("Background saving scheduled", "Scheduled background saving cancelled"));
        assertThat(files()).isEqualTo(before);
        assertThat(client.info())
                .containsEntry("rdb_bgsave_in_progress", "0")
                .containsEntry("rdb_last_bgsave_status", "ok");
    }
}
