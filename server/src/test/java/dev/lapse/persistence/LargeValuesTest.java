package dev.lapse.persistence;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.store.Memory;
import dev.lapse.testing.Dump;
import dev.lapse.testing.FakeDisk;
import dev.lapse.testing.LargeKeys;
import dev.lapse.testing.ManualClock;
import dev.lapse.testing.TestClient;
import dev.lapse.testing.TestNode;
import dev.lapse.testing.World;
import java.util.Map;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

class LargeValuesTest {
    @Property(tries = 8, seed = "1", shrinking = ShrinkingMode.OFF)
    void aSnapshotTakenWhileLargeKeysAreEditedShowsOneInstant(@ForAll long seed) {
        try (World world = new World(seed)) {
            TestNode node = world.startOn(new FakeDisk(new ManualClock()), "--rdbcompression", "no");
            TestClient client = node.connect();
            LargeKeys keys = new LargeKeys(seed, 2000);
            keys.fill(client);
            IntStream.range(0, 60).forEach(n -> client.call(keys.any()));
            client.run("DEBUG POPULATE 300 key 100");
            Map<String, Object> instant = Dump.of(client);

            // Every reading of the clock now ends a slice, so the snapshot rests as often as it can.
            node.clock().advanceOnEachReading(300_000);
            client.send("BGSAVE");
            int writes = 0;
            for (boolean saving = true;
                    saving;
                    saving = node.node().persistence().snapshots().isBusy()) {
                client.send(keys.any()).send("SET key:" + writes++ % 300 + " changed");
                if (writes == 1) {
                    client.wire().deliver("*1\r\n$6\r\nBGSAVE\r\n".length());
                } else {
                    node.poll(0);
                }
                node.turn();
                if (writes % 50 == 0) {
                    node.engine().keyspace().squeeze();
                }
            }
            node.clock().advanceOnEachReading(0);
            client.replies();
            assertThat(writes).isGreaterThan(10);
            Memory memory = node.engine().keyspace().memory();
            assertThat(memory.transientBytes()).isZero();
            client.run("FLUSHALL");
            world.advance(200);
            assertThat(memory.pageBytes()).isLessThan(4096);

            node.crash(node.disk().afterKill());
            node.boot();
            assertThat(Dump.of(node.connect())).isEqualTo(instant);
        }
    }

    @Property(tries = 4, seed = "2", shrinking = ShrinkingMode.OFF)
    void aReplicaLoadsThemInSlicesAndFollowsTheirEdits(@ForAll long seed) {
        try (World world = new World(seed)) {
            TestNode primary = world.start();
            TestNode replica = world.start();
            TestClient client = primary.connect();
            LargeKeys keys = new LargeKeys(seed, 2000);
            keys.fill(client);
            TestClient reader = replica.connect().send("REPLICAOF 127.0.0.1 " + primary.port());

            replica.clock().advanceOnEachReading(300_000);
            int turnsWithinAValue = 0;
            while (replica.engine().keyspace().database(0).counts().live() == 0) {

                primary.turn();
                replica.poll(0);
                replica.turn();
                turnsWithinAValue += replica.engine().keyspace().memory().transientBytes() > 0 ? 1 : 0;
            }
            replica.clock().advanceOnEachReading(0);
            reader.replies();
            assertThat(turnsWithinAValue).isGreaterThan(100);

            IntStream.range(0, 300).forEach(n -> client.call(keys.any()));
            assertThat(Dump.of(reader)).isEqualTo(Dump.of(client));
        }
    }
}
