package dev.lapse.value.set;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.bytes.Bytes;
import dev.lapse.store.ChunkPool;
import dev.lapse.store.Chunks;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SetValueTest {
    private final SplittableRandom random = new SplittableRandom(7);

    @ParameterizedTest
    @CsvSource({"40, 0, intset", "600, 0, intset", "3000, 0, hashtable", "20, 50, listpack", "600, 2, hashtable"})
    void behavesAsASetInEveryForm(int distinct, int percentText, String finalEncoding) {
        SetValue set = new SetValue(ChunkPool.onHeap());
        Set<Bytes> model = new HashSet<>();
        for (int step = 0; step < 5000; step++) {
            long number = random.nextLong(distinct) - distinct / 2;
            Bytes member = random.nextInt(100) < percentText
                    ? Bytes.of("m" + number)
                    : Bytes.of(number * number * number * 997);
            switch (random.nextInt(8)) {
                case 0, 1 -> assertThat(set.remove(member)).isEqualTo(model.remove(member));
                case 2 ->
                    assertThat(model.isEmpty() || model.remove(set.removeRandom(random)))
                            .isTrue();
                case 3 -> assertThat(set.contains(member)).isEqualTo(model.contains(member));
                default -> assertThat(set.add(member)).isEqualTo(model.add(member));
            }
            assertThat(set.size()).isEqualTo(model.size());
            set = set.packed() == null
                    ? set
                    : SetValue.unpack(ChunkPool.onHeap(), set.packed().toArray());
        }
        assertThat(set.copy(Chunks::duplicate)).containsExactlyInAnyOrderElementsOf(model);
        assertThat(set.encoding()).isEqualTo(finalEncoding);
    }

    @Test
    void integersOfEveryWidthComeInOrderAndOtherMembersFollowAsAdded() {
        SetValue set = setOf(127, -128, 128, -129, 1L << 40, Long.MAX_VALUE, Long.MIN_VALUE);
        set.add(Bytes.of("007"));
        set.add(Bytes.of(0));

        assertThat(set)
                .map(Bytes::toString)
                .containsExactly(
                        "-9223372036854775808",
                        "-129",
                        "-128",
                        "127",
                        "128",
                        "1099511627776",
                        "9223372036854775807",
                        "007",
                        "0");
    }

    @Test
    void aFullFormIsKeptWhenAMemberIsAddedAgain() {
        SetValue set = setOf(LongStream.range(0, 512).toArray());

        assertThat(set.add(Bytes.of(3))).isFalse();
        assertThat(set.encoding()).isEqualTo("intset");
        assertThat(set.add(Bytes.of(512))).isTrue();
        assertThat(set.encoding()).isEqualTo("hashtable");
    }

    @ParameterizedTest
    @CsvSource({"10, 3", "10, -3", "1000, 300", "1000, -300"})
    void samplesAreUniformAndRepeatOnlyForANegativeCount(int size, int count) {
        SetValue set = setOf(LongStream.range(0, size).toArray());
        Map<Bytes, Integer> draws = new HashMap<>();
        boolean repeated = false;
        for (int round = 0; round < 500; round++) {
            List<Bytes> sample = new ArrayList<>();
            set.sample(count, random, sample::add);
            assertThat(sample).hasSize(Math.abs(count));
            repeated |= new HashSet<>(sample).size() < sample.size();
            sample.forEach(member -> draws.merge(member, 1, Integer::sum));
        }
        assertThat(repeated).isEqualTo(count < 0);
        assertThat(draws.values()).hasSize(size).allMatch(times -> times > 100 && times < 200);
    }

    private static SetValue setOf(long... numbers) {
        SetValue set = new SetValue(ChunkPool.onHeap());
        LongStream.of(numbers).mapToObj(Bytes::of).forEach(set::add);
        return set;
    }
}
