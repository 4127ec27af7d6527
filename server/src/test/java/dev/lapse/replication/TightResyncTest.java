package dev.lapse.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.Dump;
import dev.lapse.testing.FakeDisk;
import dev.lapse.testing.ManualClock;
import dev.lapse.testing.TestClient;
import dev.lapse.testing.TestNode;
import dev.lapse.testing.World;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A full sync of a replica that has no room for two copies. */
class TightResyncTest {
    private static final int MIB = 1 << 20;

    private final World world = new World();
    private final TestNode primary = world.start();
    private final TestClient writer = primary.connect();
    private final TestNode replica = world.startOn(
                    new FakeDisk(new ManualClock()), "--appendonly", "yes", "--save", "1 1")
            .limitMemory(32 * MIB);
    private final TestClient reader = replica.connect().run("DEBUG POPULATE 2000 old 10000");

    @AfterEach
    void closeWorld() {
        world.close();
    }

    @Test
    void dropsItsOldDataAndAnswersLoadingUntilTheNewIsIn() {
        writer.run("DEBUG POPULATE 2000 new 10000");
        followUntilDropped();

        reader.send("GET old:1").send("INFO");
        replica.poll(0);
        replica.turn();
        replica.poll(0);
        List<Object> replies = reader.arrivedReplies();
        assertThat(replies.get(0).toString()).contains("LOADING");
        assertThat(replies.get(1).toString()).contains("\nloading:1", "slave_priority:0");

        replica.clock().advanceOnEachReading(0);
        world.advance(200);
        assertThat(reader.info()).containsEntry("master_link_status", "up").containsEntry("slave_priority", "100");
        assertThat(writer.info()).containsEntry("sync_full", "1");
        assertThat(Dump.of(reader)).isEqualTo(Dump.of(writer));
        assertThat(rescueCopies()).isEmpty();
    }

    @Test
    void stillSavesARescueCopyFirst() {
        writer.run("DEBUG POPULATE 2 new 10000000");
        follow();
        world.advance(200);

        reader.expect("DBSIZE", 2);
        FakeDisk other = new FakeDisk(new ManualClock());
        other.put("dump.rdb", replica.disk().get(rescueCopies().get(0)));
        world.startOn(other).connect().expect("DBSIZE", 2000);
    }

    @Test
    void aStopWhileItLoadsLeavesTheOldDataInItsFiles() {
        writer.run("DEBUG POPULATE 2000 new 10000");
        followUntilDropped();
        replica.clock().advanceOnEachReading(0);
        reader.send("SHUTDOWN").replies();

        replica.boot();
        replica.connect().expect("DBSIZE", 2000).expect("EXISTS old:1", 1);
    }

    @Test
    void oneThatCannotHoldOneCopyKeepsItsDataSaysSoAndBacksOff() {
        writer.run("DEBUG POPULATE 3400 new 10000");
        follow();
        world.advance(10_000);

        assertThat(reader.info())
                .containsEntry("slave_priority", "0")
                .containsEntry("db0", "keys=2000,expires=0,avg_ttl=0");
        reader.expectError(
                "GET old:1", "MASTERDOWN This replica has stopped following its primary: its snapshot does not fit");
        assertThat(Integer.parseInt(writer.info().get("sync_full"))).isBetween(3, 5);

        writer.run("FLUSHALL", "DEBUG POPULATE 1500 new 10");
        world.advance(20_000);
        assertThat(reader.expect("DBSIZE", 1500).info()).containsEntry("slave_priority", "100");
    }

    @Test
    void oneThatFindsOutTooLateLeadsNoOneAndKeepsItsFiles() {
        // A sorted set's indexes take far more than its snapshot suggests.
        writer.run(
                "SETRANGE ballast 24000000 x",
                "EVAL \"for i = 1, 250000 do redis.call('ZADD', 'z', i, i) end\" 0",
                "DEBUG POPULATE 1000");
        follow();
        world.advance(500);

        assertThat(reader.info()).containsEntry("slave_priority", "0").doesNotContainKey("db0");
        reader.expectError("DBSIZE", "MASTERDOWN")
                .expectError("REPLICAOF NO ONE", "ERR This replica has dropped its data");
        replica.stop();
        replica.boot();
        replica.connect().expect("DBSIZE", 2000);
    }

    private void follow() {
        reader.run("REPLICAOF 127.0.0.1 " + primary.port());
    }

    private void followUntilDropped() {
        reader.send("REPLICAOF 127.0.0.1 " + primary.port());
        replica.clock().advanceOnEachReading(300_000);
        while (!replica.node().persistence().isDataDropped()) {
            primary.turn();
            replica.poll(0);
            replica.turn();
        }
        assertThat(reader.arrivedReplies()).containsExactly("OK");
    }

    private List<String> rescueCopies() {
        return replica.disk().paths().stream()
                .filter(path -> path.startsWith("before-resync"))
                .toList();
    }
}
