package dev.lapse.persistence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lapse.persistence.folder.LogFolder;
import dev.lapse.testing.FakeDisk;
import dev.lapse.testing.TestClient;
import dev.lapse.testing.TestNode;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;

class AppendLogTest extends DiskTest {
    private static final String MISCONF = "MISCONF Errors writing to the AOF file: ";

    @Test
    void acknowledgedWritesSurviveAKill() {
        restart(LOG_ON).run("SET a 1", "SELECT 3", "SET b 2 PX 5000", "MULTI", "INCR b", "SET c 1", "EXEC", "DEL c");

        restart(LOG_ON)
                .expect("GET a", "1")
                .run("SELECT 3")
                .expect("GET b", "3")
                .expect("PTTL b", 5000);
        client.expect("DBSIZE", 1);
    }

    @Test
    void replayDoesNotDependOnWhenItRuns() {
        restart(LOG_ON).run("SET renewed 1 PX 100", "PEXPIRE renewed 9000", "SET dead 5 PX 100", "INCR dead");
        kill();
        world.advance(1000);

        restart(LOG_ON).expect("GET renewed", "1").expect("EXISTS dead", 0);
        assertThat(read(FIRST_INCREMENT)).endsWith(records("DEL dead"));
    }

    @Test
    void powerCutLosesNothingThatThePolicyHasSynced() {
        for (int seed = 0; seed < 10; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            restart("--appendonly", "yes", "--appendfsync", "always").run("SET always " + seed);
            restartFrom(disk.afterPowerCut(random), LOG_ON).run("SET everysec " + seed);
            world.advance(1000);
            restartFrom(disk.afterPowerCut(random), "--appendonly", "yes", "--appendfsync", "no");
            client.run("SET awaited " + seed).expect("WAITAOF 1 0 0", List.of(1, 0));
            restartFrom(disk.afterPowerCut(random), LOG_ON);

            client.expect("MGET always everysec awaited", List.of("" + seed, "" + seed, "" + seed));
        }
    }

    @Test
    void waitaofTimesOutOrIsRefused() {
        restart().expectError("WAITAOF 1 0 0", "ERR WAITAOF cannot be used when numlocal is set");
        restart(LOG_ON).expectError("WAITAOF 1 0 " + Long.MAX_VALUE, "ERR timeout is out of range");
        client.run("SET k v").send("WAITAOF 1 1 50");

        assertThat(client.replies()).isEmpty();
        world.advance(50);
        assertThat(client.replies()).containsExactly(List.of(1L, 0L));
    }

    @Test
    void fullDiskRefusesWritesServesReadsAndRecovers() {
        restart(LOG_ON).run("SET before 1");
        TestClient pipeline = node.connect();
        TestClient reader = node.connect();
        disk.fillUp(10);

        pipeline.send("GET before")
                .send("SET p 1")
                .send("SET p 2 NX")
                .send("INCR p")
                .send("PING");
        client.send("SET during 1");
        reader.expect("GET before", "1");
        assertThat(client.rawReplies()).isEqualTo("-" + MISCONF + "No space left on device\r\n");
        String refusal = "-" + MISCONF + "No space left on device\r\n";
        assertThat(pipeline.rawReplies()).isEqualTo("$1\r\n1\r\n" + refusal.repeat(3) + "+PONG\r\n");
        assertThat(pipeline.isClosed()).isFalse();
        client.expectError("SET refused 1", MISCONF).expect("GET before", "1");
        assertThat(client.info()).containsEntry("aof_last_write_status", "err");

        disk.repair();
        world.advance(100);
        client.run("SET after 1");
        restart(LOG_ON).expect("MGET before during refused after", Arrays.asList("1", "1", null, "1"));
    }

    @Test
    void aWaitForASyncedWriteEndsInItsOwnTurn() {
        restart("--appendonly", "yes", "--appendfsync", "always");
        client.send("SET k v").send("WAITAOF 1 0 0").wire().deliver(Integer.MAX_VALUE);

        node.engine().turn();

        assertThat(client.wire().peer().pendingBytes()).isEqualTo("+OK\r\n*2\r\n:1\r\n:0\r\n".length());
    }

    @Test
    void aWorkerIsHandedNothingWhileTheLogFails() {
        restart(LOG_ON)
                .run(
                        "CONFIG SET expiry-feed-prefixes job:",
                        "XGROUP CREATE __expired__ g $ MKSTREAM",
                        "SET job:1 v PX 50");
        TestClient worker = node.connect().send("XREADGROUP GROUP g c BLOCK 0 STREAMS __expired__ >");
        assertThat(worker.replies()).isEmpty();
        disk.fillUp(0);
        client.expectError("SET k v", MISCONF);

        world.advance(60);

        assertThat(worker.rawReplies()).startsWith("-" + MISCONF);
        client.expect("XLEN __expired__", 1L).expect("XPENDING __expired__ g - + 10", List.of());
    }

    @Test
    void aLogThatDoesNotFitIsNotCalledDamaged() {
        restart(LOG_ON);
        for (int i = 0; i < 20; i++) {
            client.callWords("SET", i, "x".repeat(1 << 20));
        }

        assertThatThrownBy(() -> node.limitMemory(16 << 20))
                .hasMessageContaining("give the server more memory")
                .hasMessageNotContaining("truncate");
    }

    @Test
    void aUnitInWhichTheLogEndsIsNotLoggedAgainOnceItIsBack() {
        restart(LOG_ON).run("MULTI", "INCR n", "CONFIG SET appendonly no", "EXEC", "CONFIG SET appendonly yes");
        world.advance(1000);
        client.run("SET after 1");

        restart(LOG_ON).expect("MGET n after", List.of("1", "1"));
    }

    @Test
    void failedSyncIsNotAcknowledgedAndOnlyARewriteEndsIt() {
        restart("--appendonly", "yes", "--appendfsync", "always").run("SET before 1");
        disk.failSyncs();

        client.expectError("SET during 1", MISCONF);
        world.advance(5000);
        client.expectError("SET refused 1", MISCONF);
        disk.repair();
        world.advance(10_000);

        client.run("SET after 1");
        assertThat(files()).doesNotContainKey(FIRST_INCREMENT).hasSize(3);
        restartFrom(disk.afterPowerCut(new SplittableRandom(1)), LOG_ON).expect("EXISTS before during after", 3);
    }

    @Test
    void rewritesItselfOnceItHasOutgrownItsBase() {
        restart("--appendonly", "yes", "--auto-aof-rewrite-min-size", "2kb");
        for (int i = 0; i < 200; i++) {
            client.run("INCR n");
        }
        world.advance(100);

        assertThat(client.info()).containsEntry("aof_rewrites", "1");
        assertThat(files().keySet())
                .containsExactly(
                        "appendonlydir/appendonly.aof.2.base.rdb", "appendonlydir/appendonly.aof.2.incr.aof", MANIFEST);
        client.run("INCR n");
        restart(LOG_ON).expect("GET n", "201");
    }

    /** Each turn adds one to a counter, so the value tells how much survived, and the keys that nothing was skipped. */
    @Test
    void crashAtAnyStepOfARewriteLeavesAPrefixOfTheWrites() {
        for (int steps = 0; steps < 32; steps++) {
            restartFrom(new FakeDisk(diskClock), LOG_ON).run("SET n 0", "WAITAOF 1 0 0");
            disk.failAfter(steps);
            client.send("BGREWRITEAOF");
            for (int i = 1; i <= 8; i++) {
                client.send("MSET n " + i + " key:" + i + " v");
                node.poll(0);
                node.turn();
            }
            long acknowledged = client.replies().stream().filter("OK"::equals).count();
            FakeDisk crashed = disk;

            assertThat(survivingWrites(crashed.afterKill())).isGreaterThanOrEqualTo(acknowledged);
            for (int seed = 0; seed < 8; seed++) {
                survivingWrites(crashed.afterPowerCut(new SplittableRandom(seed)));
            }
        }
    }

    private long survivingWrites(FakeDisk remains) {
        long writes = Long.parseLong((String) restartFrom(remains, LOG_ON).call("GET n"));
        client.expect("DBSIZE", writes + 1);
        return writes;
    }

    @Test
    void switchesOnAndOffWhileRunning() {
        restart().run("SET a 1", "CONFIG SET appendonly yes", "SET b 1");
        restart(LOG_ON).expect("DBSIZE", 2).run("CONFIG SET appendonly no", "DEL a", "SET c 1");
        client.send("CONFIG SET appendonly yes")
                .send("CONFIG SET appendonly no")
                .send("CONFIG SET appendonly yes");
        client.replies();
        world.advance(100);
        client.run("SET d 1");

        restart(LOG_ON).expect("EXISTS a", 0).expect("EXISTS b c d", 3);
        assertThat(files()).hasSize(3);
    }

    @Test
    void replicaPromotedJustAfterAFullSyncAcknowledgesOnlyWhatItsNewLogHolds() {
        TestNode primary = world.start("--repl-diskless-sync-delay", "0");
        primary.connect().run("DEBUG POPULATE 50000");
        restart(LOG_ON).run("SET mine 1").send("REPLICAOF 127.0.0.1 " + primary.port());
        turnUntil(() -> node.engine().keyspace().database(0).counts().live() == 50_000, primary);

        client.send("REPLICAOF NO ONE").send("SET later 1");
        turnUntil(() -> node.engine().keyspace().database(0).counts().live() == 50_001, primary);

        restart(LOG_ON).expect("EXISTS mine", 0).expect("DBSIZE", 50_001);
    }

    private void turnUntil(BooleanSupplier condition, TestNode other) {
        for (int turns = 0; !condition.getAsBoolean(); turns++) {
            assertThat(turns).isLessThan(10_000);
            world.jump(1);
            node.poll(0);
            other.turn();
            node.turn();
        }
    }

    @Test
    void killedReplicaAndStoppedPrimaryResumeWithAPartialResync() {
        TestNode primary =
                world.startOn(new FakeDisk(diskClock), "--appendonly", "yes", "--repl-diskless-sync-delay", "0");
        String[] following = {"--appendonly", "yes", "--replicaof", "127.0.0.1", String.valueOf(primary.port())};
        restart(following);
        world.advance(2000);
        TestClient writer = primary.connect().run("SELECT 2", "INCR n");
        kill();
        writer.run("INCR n");

        restart(following);
        world.advance(2000);
        assertThat(writer.info()).containsEntry("sync_full", "1").containsEntry("sync_partial_ok", "1");
        primary.stop();
        primary.boot();
        world.advance(5000);

        writer = primary.connect().run("SELECT 2", "INCR n");
        assertThat(writer.info()).containsEntry("sync_full", "0").containsEntry("sync_partial_ok", "1");
        client.run("SELECT 2").expect("GET n", "3");
    }

    @Test
    void carriesTheReplicationPositionOnlyWhileItIsTrue() {
        ReplicationPosition position = new ReplicationPosition("a".repeat(40), 77, 3);
        ReplicationState replication = new ReplicationState() {
            @Override
            public ReplicationPosition position() {
                return position;
            }
        };
        restart(LOG_ON).run("SET k v");
        node.node().persistence().useReplication(replication);
        node.stop();
        assertThat(positionInLog()).isEqualTo(position);

        restart(LOG_ON).run("SET k w");
        assertThat(positionInLog()).isNull();
    }

    private ReplicationPosition positionInLog() {
        FakeDisk files = disk.afterKill();
        LogFolder folder = new LogFolder(files, "appendonlydir", "appendonly.aof");
        var blank = world.start();
        try (Replay replay = new Replay(blank.engine(), folder, List.of(FIRST_INCREMENT), true)) {
            while (!replay.advance(SnapshotsTest.slice(blank))) {
                assertThat(replay.tear()).isNull();
            }
            return replay.position();
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    @Test
    void debugReloadsTheDumpAndTheLog() {
        restart(LOG_ON)
                .run("SET a 1", "DEBUG RELOAD", "INCR a", "DEBUG LOADAOF")
                .expect("GET a", "2");
        client.run("DEBUG RELOAD NOSAVE").expect("INCRBY a 10", 11);

        restart(LOG_ON).expect("GET a", "11");
    }
}
