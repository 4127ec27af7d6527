package dev.lapse.value.list;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.bytes.Bytes;
import dev.lapse.store.ChunkPool;
import dev.lapse.store.Chunks;
import dev.lapse.value.Value;
import dev.lapse.value.list.ListValue.End;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ListValueTest {
    private final List<Bytes> model = new ArrayList<>();
    private ListValue list = new ListValue(ChunkPool.onHeap());

    @ParameterizedTest
    @CsvSource({"1, 6, 4", "2, 150, 4", "3, 900, 4", "4, 40, 9000", "5, 300, 400", "6, 3000, 30"})
    void agreesWithAnArrayList(long seed, int typicalSize, int longestElement) {
        Random random = new Random(seed);
        for (int step = 0; step < 3000; step++) {
            End end = random.nextBoolean() ? End.LEFT : End.RIGHT;
            if (random.nextInt(2 * typicalSize) >= model.size()) {
                for (int i = random.nextInt(8); i >= 0; i--) {
                    Bytes element = element(random, longestElement);
                    list.push(end, element);
                    model.add(end == End.LEFT ? 0 : model.size(), element);
                }
            } else {
                edit(random, end, element(random, longestElement));
            }
            Bytes packed = list.packed();
            if (packed != null) {
                assertThat(packed.length()).isLessThanOrEqualTo(Value.MAX_PACKED_BYTES);
                list = ListValue.unpack(ChunkPool.onHeap(), packed.toArray());
            }
            int index = random.nextInt(model.size() + 1);
            assertThat(drain(list.from(index))).isEqualTo(model.subList(index, model.size()));
            assertThat(list.size()).isEqualTo(model.size());
        }
        Collections.reverse(model);
        assertThat(drain(list.copy(Chunks::duplicate).from(End.RIGHT))).isEqualTo(model);
        list.drop(End.LEFT, list.size());
        assertThat(list.memoryBytes()).isLessThan(500);
    }

    @Test
    void worksAsAStackAtItsRightEnd() {
        Random random = new Random(6);
        for (int step = 0; step < 20_000; step++) {
            if (model.isEmpty() || random.nextInt(100) < (step < 10_000 ? 55 : 45)) {
                model.add(element(random, 40));
                list.push(End.RIGHT, model.get(model.size() - 1));
            } else {
                assertThat(list.pop(End.RIGHT)).isEqualTo(model.remove(model.size() - 1));
            }
        }
    }

    @Test
    void packsUpTo128Elements() {
        for (int i = 0; i < 128; i++) {
            list.push(End.RIGHT, Bytes.of(i));
        }
        assertThat(list.packed()).isNotNull();
        list.push(End.RIGHT, Bytes.of(128));
        assertThat(list.packed()).isNull();
        assertThat(list.encoding()).isEqualTo("quicklist");
    }

    @Test
    void mergesTheChunksThatRemovalsThinOut() {
        for (int i = 0; i < 10_000; i++) {
            list.push(End.RIGHT, Bytes.of(i % 200 == 0 ? "kept" : "gone"));
        }
        assertThat(list.remove(End.LEFT, Bytes.of("gone"), Long.MAX_VALUE)).isEqualTo(9950);
        assertThat(list.packed()).isNotNull();
    }

    @Test
    void aCopyAndAPoppedElementOutliveChanges() {
        list.push(End.RIGHT, Bytes.of("a"));
        list.push(End.RIGHT, Bytes.of("b"));
        ListValue copy = list.copy(Chunks::duplicate);
        Bytes popped = list.pop(End.LEFT);
        list.set(0, Bytes.of("c"));
        assertThat(popped).hasToString("a");
        assertThat(drain(copy.from(End.LEFT))).containsExactly(Bytes.of("a"), Bytes.of("b"));
    }

    private void edit(Random random, End end, Bytes element) {
        int index = random.nextInt(model.size());
        Bytes present = model.get(index);
        switch (random.nextInt(6)) {
            case 0 -> assertThat(list.pop(end)).isEqualTo(model.remove(end == End.LEFT ? 0 : model.size() - 1));
            case 1 -> {
                int count = random.nextInt(10) == 0 ? index / 2 : index % 3;
                int first = end == End.LEFT ? 0 : model.size() - count;
                list.drop(end, count);
                model.subList(first, first + count).clear();
            }
            case 2 -> {
                list.set(index, element);
                model.set(index, element);
            }
            case 3 -> {
                assertThat(list.insertBeside(present, end, element)).isTrue();
                model.add(model.indexOf(present) + (end == End.LEFT ? 0 : 1), element);
            }
            case 4 ->
                assertThat(list.insertBeside(Bytes.of("absent"), end, element)).isFalse();
            default -> {
                int limit = 1 + random.nextInt(12);
                int removed = 0;
                for (; removed < limit && model.contains(present); removed++) {
                    model.remove(end == End.LEFT ? model.indexOf(present) : model.lastIndexOf(present));
                }
                assertThat(list.remove(end, present, limit)).isEqualTo(removed);
            }
        }
    }

    private static Bytes element(Random random, int longest) {
        int length = random.nextInt(random.nextInt(4) == 0 ? longest : 3);
        return Bytes.of(Integer.toString(random.nextInt(10)).repeat(length));
    }

    private static List<Bytes> drain(Iterator<Bytes> elements) {
        List<Bytes> drained = new ArrayList<>();
        elements.forEachRemaining(drained::add);
        return drained;
    }
}
