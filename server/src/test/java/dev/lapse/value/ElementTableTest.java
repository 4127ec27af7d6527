package dev.lapse.value;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.bytes.Bytes;
import java.util.HashSet;
import java.util.Set;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ElementTableTest {
    private final ElementTable table = new ElementTable();

    @Test
    void findsEveryKeyWhileItGrowsAndShrinksAndGivesTheMemoryBack() {
        long emptyBytes = table.memoryBytes();
        SplittableRandom random = new SplittableRandom(1);
        for (int round = 0; round < 2; round++) {
            addRange(0, 30_000);
            Set<Bytes> removed = new HashSet<>();
            while (table.size() > 0) {
                assertThat(removed.add(Element.key(table.remove(random.nextInt(table.size())))))
                        .isTrue();
                if (table.size() % 10_000 == 0) {
                    assertHoldsAllBut(removed, 30_000);
                }
            }
            assertThat(table.memoryBytes()).isEqualTo(emptyBytes);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 30, 80})
    void aScanReturnsWhatStaysWhileOtherKeysComeAndGo(int additionsPerCall) {
        SplittableRandom random = new SplittableRandom(additionsPerCall);
        int next = addRange(0, 10_000);
        Set<Bytes> owed = new HashSet<>();
        table.scan(0, Long.MAX_VALUE, entry -> owed.add(Element.key(entry)));
        assertThat(owed).hasSize(10_000);
        long cursor = 0;
        do {
            cursor = table.scan(cursor, 50, entry -> owed.remove(Element.key(entry)));
            next = addRange(next, next + additionsPerCall);
            for (int i = 0; i < 30; i++) {
                owed.remove(Element.key(table.remove(random.nextInt(table.size()))));
            }
        } while (cursor != 0);
        assertThat(owed).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 127, 128, 16_383, 16_384, 2_097_151, 2_097_152})
    void thePayloadFollowsAKeyOfAnyLength(int keyBytes) {
        byte[] entry = Element.create(Bytes.wrap(new byte[keyBytes]), 3);

        assertThat(Element.key(entry).length()).isEqualTo(keyBytes);
        assertThat(Element.payloadStart(entry)).isEqualTo(entry.length - 3);
    }

    private int addRange(int from, int to) {
        for (int i = from; i < to; i++) {
            table.add(Bytes.of(i), Element.create(Bytes.of(i), 0));
        }
        return to;
    }

    private void assertHoldsAllBut(Set<Bytes> removed, int keys) {
        for (int i = 0; i < keys; i++) {
            int index = table.find(Bytes.of(i));
            Bytes found = index == ElementTable.ABSENT ? null : Element.key(table.get(index));
            assertThat(found).isEqualTo(removed.contains(Bytes.of(i)) ? null : Bytes.of(i));
        }
    }
}
