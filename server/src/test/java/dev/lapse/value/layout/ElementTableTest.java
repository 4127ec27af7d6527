package dev.lapse.value.layout;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.bytes.Bytes;
import dev.lapse.store.ChunkPool;
import dev.lapse.store.Memory;
import dev.lapse.store.PageSource;
import dev.lapse.value.Walk;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ElementTableTest {
    private final Memory memory = new Memory(PageSource.HEAP);
    private final ElementTable table = new ElementTable(memory.chunks());

    @Test
    void findsEveryKeyWhileItGrowsAndShrinksAndGivesTheChunksBack() {
        SplittableRandom random = new SplittableRandom(1);
        for (int round = 0; round < 2; round++) {
            addRange(0, 30_000);
            Set<Bytes> removed = new HashSet<>();
            while (table.size() > 0) {
                assertThat(removed.add(table.removeRandom(random))).isTrue();
                if (table.size() % 10_000 == 0) {
                    assertHoldsAllBut(removed, 30_000);
                }
            }
            assertThat(memory.transientBytes()).isLessThan(100);
        }
    }

    @Test
    void aTableThatIsThinnedOutShrinks() {
        addRange(0, 50_000);
        long fullBytes = table.memoryBytes();
        for (int i = 0; i < 50_000; i++) {
            if (i % 10 != 0) {
                table.remove(table.find(Bytes.of(i)), Bytes.of(i).hashCode());
            }
        }
        assertThat(table.memoryBytes()).isLessThan(fullBytes / 3);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 30, 80})
    void aScanReturnsWhatStaysWhileOtherKeysComeAndGo(int additionsPerCall) {
        SplittableRandom random = new SplittableRandom(additionsPerCall);
        int next = addRange(0, 10_000);
        Set<Bytes> owed = new HashSet<>();
        table.scan(0, Long.MAX_VALUE, id -> owed.add(table.entries.key(id)));
        assertThat(owed).hasSize(10_000);
        long cursor = 0;
        do {
            cursor = table.scan(cursor, 50, id -> owed.remove(table.entries.key(id)));
            next = addRange(next, next < 30_000 ? next + additionsPerCall : next);
            for (int i = 0; i < 30; i++) {
                owed.remove(table.removeRandom(random));
            }
        } while (cursor != 0);
        assertThat(owed).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 983, 984, 985, 992, 993, 32_767, 32_768, 70_000})
    void anEntryKeepsItsIdWhateverItsSizeBecomes(int keyBytes) {
        Bytes key = Bytes.of("k".repeat(keyBytes));
        int id = table.add(key, 5, Bytes.of("four"));
        addRange(0, 100);
        for (int valueBytes : new int[] {4, 2000, 0, 70_000, 4}) {
            long number = valueBytes == 0 ? Walk.NO_NUMBER : -valueBytes;
            table.entries.set(id, key, number, Bytes.of("v".repeat(valueBytes)));
            assertThat(table.find(key)).isEqualTo(id);
            assertThat(List.of(
                            table.entries.key(id),
                            table.entries.number(id),
                            table.entries.value(id).length()))
                    .containsExactly(key, number, valueBytes);
        }
        assertHoldsAllBut(Set.of(), 100);
    }

    private int addRange(int from, int to) {
        for (int i = from; i < to; i++) {
            table.add(Bytes.of(i), Walk.NO_NUMBER, Bytes.of("v".repeat(i % 100)));
        }
        return to;
    }

    private void assertHoldsAllBut(Set<Bytes> removed, int keys) {
        for (int i = 0; i < keys; i++) {
            int id = table.find(Bytes.of(i));
            Bytes found = id == ElementTable.ABSENT ? null : table.entries.key(id);
            assertThat(found).isEqualTo(removed.contains(Bytes.of(i)) ? null : Bytes.of(i));
        }
    }

    @Test
    void aRunOfRandomRemovalsTakesEachEntryOnceAndFavoursNone() {
        ElementTable table = new ElementTable(ChunkPool.onHeap());
        SplittableRandom random = new SplittableRandom(1);
        Set<Bytes> left = new HashSet<>();
        int[] takenByQuarter = new int[4];
        for (int i = 0; i < 40_000; i++) {
            table.add(Bytes.of(i), Walk.NO_NUMBER, Bytes.EMPTY);
            left.add(Bytes.of(i));
        }

        for (int i = 0; i < 20_000; i++) {
            Bytes key = table.removeRandom(random);
            assertThat(left.remove(key)).isTrue();
            takenByQuarter[Integer.parseInt(key.toString()) / 10_000]++;
            if (i % 1000 == 0) {
                table.add(key, Walk.NO_NUMBER, Bytes.EMPTY);
                left.add(key);
            }
        }

        assertThat(table.size()).isEqualTo(left.size());
        assertThat(IntStream.of(takenByQuarter))
                .allSatisfy(taken -> assertThat(taken).isBetween(4750, 5250));
    }
}
