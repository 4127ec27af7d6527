package dev.lapse.keyspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Slot;
import dev.lapse.testing.TestClient;
import dev.lapse.testing.TestNode;
import dev.lapse.testing.World;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A database must read the same, whichever of its two stores a key is in. */
class AnnexTest {
    private static final int KEYS = 400;

    private final World world = new World();
    private final TestNode plain = world.start("--counted-prefixes", "k1");
    private final TestNode moving = world.start("--counted-prefixes", "k1");

    @AfterEach
    void closeWorld() {
        world.close();
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5})
    void gatheringAndMergingChangeNoReply(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        SlotTransfer transfer = new SlotTransfer(moving.engine().keyspace());
        BitSet half = new BitSet();
        half.set(0, Slot.COUNT / 2);
        TestClient expected = plain.connect();
        TestClient actual = moving.connect();

        for (int step = 0; step < 4000; step++) {
            if (step % 500 == 499 && transfer.isIdle()) {
                transfer.gather(half);
            } else if (step % 1000 == 900 && transfer.isGathering()) {
                transfer.keepGathered();
            } else if (random.nextInt(20) == 0) {
                transfer.step();
                world.advance(random.nextInt(50));
            }
            String command = command(random);
            assertThat(actual.call(command)).as("%s at step %d", command, step).isEqualTo(expected.call(command));
            if (step % 50 == 0) {
                assertThat(scan(actual)).containsExactlyInAnyOrderElementsOf(scan(expected));
                assertThat(expected.call("EXISTS " + actual.call("RANDOMKEY")))
                        .isEqualTo(Math.min(1, (Long) expected.call("DBSIZE")));
            }
        }

        List<Object> staying = scan(expected).stream()
                .filter(key -> !half.get(Slot.of(Bytes.of((String) key))))
                .toList();
        while (transfer.step()) {
            actual.call("GET k" + random.nextInt(KEYS));
        }
        assertThat(new ArrayList<Object>((List<?>) actual.call("KEYS *")))
                .containsExactlyInAnyOrderElementsOf(scan(expected));
        actual.expect("DEBUG DIGEST", expected.call("DEBUG DIGEST"));
        assertThat(transfer.hasGathered()).isTrue();
        transfer.dropGathered();
        assertThat(scan(actual)).containsExactlyInAnyOrderElementsOf(staying);
    }

    @Test
    void recordsThatMoveBehindTheWalkAreGatheredAllTheSame() {
        TestClient client = moving.connect();
        Keyspace keyspace = moving.engine().keyspace();
        // Each size has its own pages. The first get room from the keys that leave, and the last are sparse.
        for (int n = 0; n < 1000; n++) {
            client.run("SET {foo}" + n + " " + "x".repeat(n < 500 ? 10 : 100), "SET {bar}" + n + " " + "x".repeat(10));
        }
        for (int n = 1000; n < 2000; n++) {
            client.run("SET {" + (n < 1300 ? "bar}" : "foo}") + n + " " + "x".repeat(4000));
        }
        SlotTransfer transfer = new SlotTransfer(keyspace);
        BitSet slots = new BitSet();
        slots.set(Slot.of(Bytes.of("foo")));
        transfer.gather(slots);
        for (int step = 0; transfer.step(); step++) {
            if (step == 15) {
                IntStream.range(500, 1000).forEach(n -> client.run("SET {foo}" + n + " " + "x".repeat(10)));
            } else if (step == 25) {
                IntStream.range(1000, 2000)
                        .filter(n -> n % 2 == 0)
                        .forEach(n -> client.run("DEL {" + (n < 1300 ? "bar}" : "foo}") + n));
            }
            keyspace.squeeze();
        }

        List<String> shown = new ArrayList<>();
        keyspace.startSnapshotOfLeavingKeys(entry -> shown.add(entry.key().toString()))
                .advance(Integer.MAX_VALUE);
        assertThat(shown).hasSize(1350).doesNotHaveDuplicates().allMatch(key -> key.startsWith("{foo}"));
        transfer.dropGathered();
        client.expect("DBSIZE", 1150);
    }

    @ParameterizedTest
    @ValueSource(strings = {"allkeys-lru", "volatile-ttl"})
    void keysThatAreGatheredCanBeEvicted(String policy) {
        TestClient client = moving.connect();
        for (int n = 0; n < 2000; n++) {
            client.run("SET {foo}" + n + " " + "x".repeat(1000) + " EX 100");
        }
        SlotTransfer transfer = new SlotTransfer(moving.engine().keyspace());
        BitSet slots = new BitSet();
        slots.set(Slot.of(Bytes.of("foo")));
        transfer.gather(slots);
        while (transfer.step()) {
            assertThat(transfer.isGathering()).isTrue();
        }

        long limit = moving.engine().reclaimer().usedBytes() - 500_000;
        client.run("CONFIG SET maxmemory-policy " + policy + " maxmemory " + limit)
                .expect("SET new v", "OK");

        assertThat((Long) client.call("DBSIZE")).isBetween(1000L, 1600L);
    }

    private static String command(SplittableRandom random) {
        String key = "k" + random.nextInt(KEYS);
        return switch (random.nextInt(12)) {
            case 0 -> "SET " + key + " v";
            case 1, 2 -> "SET " + key + " v PX " + (1 + random.nextInt(3000));
            case 3 -> "HSETEX " + key + " PX " + (1 + random.nextInt(3000)) + " FIELDS 1 f" + random.nextInt(3) + " v";
            case 4 -> "RPUSH " + key + " " + "x".repeat(3000);
            case 5 -> "DEL " + key;
            case 6 -> "RENAME " + key + " k" + random.nextInt(KEYS);
            case 7 -> "PTTL " + key;
            case 8 -> "HLEN " + key;
            case 9 -> "LLEN " + key;
            case 10 -> "KEYCOUNT k1";
            default -> random.nextInt(200) == 0 ? "FLUSHALL" : "DBSIZE";
        };
    }

    private static List<Object> scan(TestClient client) {
        List<Object> keys = new ArrayList<>();
        Object cursor = "0";
        do {
            List<?> page = (List<?>) client.call("SCAN " + cursor + " COUNT 30");
            cursor = page.get(0);
            keys.addAll((List<?>) page.get(1));
        } while (!cursor.equals("0"));
        return keys;
    }
}
