package dev.lapse.keyspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.keyspace.contents.Entry;
import dev.lapse.testing.TestClient;
import dev.lapse.testing.TestNode;
import dev.lapse.testing.World;
import dev.lapse.value.ValueType;
import dev.lapse.value.list.ListValue;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

class SnapshotTest {
    @Property(tries = 15, seed = "1", shrinking = ShrinkingMode.OFF)
    void yieldsTheStartingInstantWhateverIsWrittenMeanwhile(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        try (World world = new World(seed)) {
            TestNode node = world.start();
            TestClient client = node.connect();
            Keyspace keyspace = node.engine().keyspace();
            for (int round = 0; round < 3; round++) {
                for (int i = 0; i < 300; i++) {
                    client.call(randomWrite(random));
                }
                List<String> undisturbed = new ArrayList<>();
                assertThat(keyspace.startSnapshot(entry -> undisturbed.add(describe(entry)))
                                .advance(Integer.MAX_VALUE))
                        .isTrue();
                List<String> disturbed = new ArrayList<>();
                Snapshot snapshot = keyspace.startSnapshot(entry -> disturbed.add(describe(entry)));
                while (!snapshot.advance(1)) {
                    client.call(random.nextInt(200) == 0 ? "FLUSHDB" : randomWrite(random));
                    world.advance(1);
                }
                assertThat(disturbed).isNotEmpty().containsExactlyInAnyOrderElementsOf(undisturbed);
                keyspace.startSnapshot(entry -> {}).cancel();
                world.advance(200);
                assertThat(keyspace.isSnapshotting()).isFalse();
            }
        }
    }

    private static String randomWrite(SplittableRandom random) {
        String key = "k" + random.nextInt(80);
        return switch (random.nextInt(11)) {
            case 0 -> "SET " + key + " " + random.nextInt();
            case 1 -> "SET " + key + " v PX " + (1 + random.nextInt(100));
            case 2 -> "APPEND " + key + " " + "x".repeat(1 + random.nextInt(1500));
            case 3, 4 -> "RPUSH " + key + " " + "y".repeat(1 + random.nextInt(900));
            case 5 -> "DEL " + key;
            case 6 -> "RENAME " + key + " k" + random.nextInt(80);
            case 7 -> "MOVE " + key + " " + random.nextInt(3);
            case 8 -> "PEXPIRE " + key + " " + random.nextInt(500);
            case 9 -> "SWAPDB 0 " + random.nextInt(3);
            default -> "SELECT " + random.nextInt(3);
        };
    }

    private static String describe(Entry entry) {
        Object content = entry.type().equals(ValueType.STRING) ? entry.string() : ((ListValue) entry.value()).size();
        return entry.database() + " " + entry.key() + " " + entry.deadline() + " " + content;
    }
}
