package dev.lapse.value.zset;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.bytes.Bytes;
import dev.lapse.store.ChunkPool;
import dev.lapse.store.Chunks;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SortedSetValueTest {
    private record Scored(Bytes member, double score) {}

    private static final Comparator<Scored> ORDER =
            Comparator.comparingDouble(Scored::score).thenComparing(Scored::member);

    private final List<Scored> ordered = new ArrayList<>();
    private final Map<Bytes, Double> scores = new HashMap<>();
    private SortedSetValue set = new SortedSetValue(ChunkPool.onHeap());

    @ParameterizedTest
    @CsvSource({"1, 40, 5, 4000", "2, 400, 1000, 6000", "3, 400, 1, 6000", "4, 20000, 3000, 30000"})
    void agreesWithASortedList(long seed, int members, int distinctScores, int steps) {
        Random random = new Random(seed);
        for (int step = 0; step < steps; step++) {
            Bytes member = Bytes.of("m" + random.nextInt(members));
            double score = (random.nextInt(distinctScores) - distinctScores / 2) / 3.0;
            if (random.nextInt(5) > 0) {
                assertThat(set.put(member, score)).isEqualTo(!forget(member));
                scores.put(member, score);
                ordered.add(-1 - search(member, score), new Scored(member, score));
            } else if (random.nextInt(100) > 0) {
                assertThat(set.remove(member)).isEqualTo(forget(member));
            } else {
                removeSomeRanks(random);
            }
            if (set.packed() != null) {
                set = SortedSetValue.unpack(ChunkPool.onHeap(), set.packed().toArray());
            }
            probe(random, Bytes.of("m" + random.nextInt(members)), score);
        }
        assertThat(range(set.copy(Chunks::duplicate), 0, set.size(), false)).isEqualTo(ordered);
        assertThat(scanned()).isEqualTo(scores);
        while (!ordered.isEmpty()) {
            removeSomeRanks(random);
            probe(random, Bytes.of("m" + random.nextInt(members)), 0);
        }
        assertThat(set.isExhausted()).isTrue();
        assertThat(set.memoryBytes()).isLessThan(1500 + members / 4);
    }

    @Test
    void packsUpTo128Members() {
        for (int i = 0; i < 128; i++) {
            set.put(Bytes.of(i), 1);
        }
        set.put(Bytes.of(5), 2);
        assertThat(set.encoding()).isEqualTo("listpack");
        set.put(Bytes.of(128), 1);
        assertThat(set.packed()).isNull();
        assertThat(set.encoding()).isEqualTo("skiplist");
    }

    @Test
    void packedScoresKeepEveryBit() {
        for (double score : new double[] {0, 1, 0.1, Double.MIN_VALUE, -Double.MAX_VALUE, Double.POSITIVE_INFINITY}) {
            set.put(Bytes.EMPTY, score);
            assertThat(set.score(Bytes.EMPTY)).isEqualTo(score);
        }
    }

    private void removeSomeRanks(Random random) {
        int from = random.nextInt(4) == 0 ? 0 : random.nextInt(ordered.size() + 1);
        int to = Math.min(ordered.size(), from + random.nextInt(150));
        set.removeRanks(from, to);
        ordered.subList(from, to).forEach(gone -> scores.remove(gone.member()));
        ordered.subList(from, to).clear();
    }

    private void probe(Random random, Bytes member, double bound) {
        Double score = scores.get(member);
        assertThat(set.size()).isEqualTo(ordered.size());
        assertThat((Double) set.score(member)).isEqualTo((Double) (score == null ? Double.NaN : score));
        assertThat(set.rank(member)).isEqualTo(score == null ? SortedSetValue.ABSENT : search(member, score));
        assertThat(set.countBelow(bound, false)).isEqualTo(-1 - search(Bytes.EMPTY, bound));
        int from = random.nextInt(ordered.size() + 1);
        int to = Math.min(ordered.size(), from + random.nextInt(80));
        boolean descending = random.nextBoolean();
        List<Scored> found = range(set, from, to, descending);
        if (descending) {
            Collections.reverse(found);
        }
        assertThat(found).isEqualTo(ordered.subList(from, to));
    }

    private Map<Bytes, Double> scanned() {
        Map<Bytes, Double> seen = new HashMap<>();
        long cursor = 0;
        do {
            cursor = set.scan(cursor, 10, seen::put);
        } while (cursor != 0);
        return seen;
    }

    private boolean forget(Bytes member) {
        Double old = scores.remove(member);
        if (old != null) {
            ordered.remove(search(member, old));
        }
        return old != null;
    }

    private int search(Bytes member, double score) {
        return Collections.binarySearch(ordered, new Scored(member, score), ORDER);
    }

    private static List<Scored> range(SortedSetValue set, int from, int to, boolean descending) {
        List<Scored> found = new ArrayList<>();
        set.forEach(from, to, descending, (member, score) -> found.add(new Scored(member, score)));
        return found;
    }
}
