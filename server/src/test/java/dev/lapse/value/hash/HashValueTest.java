package dev.lapse.value.hash;

import static dev.lapse.value.Deadlines.NEVER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.bytes.Bytes;
import dev.lapse.store.ChunkPool;
import dev.lapse.store.Chunks;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HashValueTest {
    private record Field(Bytes value, long deadline) {}

    private final SplittableRandom random = new SplittableRandom(11);
    private final Map<Bytes, Field> model = new LinkedHashMap<>();
    private HashValue hash = new HashValue(ChunkPool.onHeap());
    private long horizon = HashValue.SHOW_ALL;

    @Test
    void aSmallHashStaysPackedInTheOrderOfInsertion() {
        for (int step = 0; step < 2000; step++) {
            Bytes field = Bytes.of(random.nextInt(20));
            if (random.nextInt(3) == 0) {
                assertThat(hash.remove(field)).isEqualTo(model.remove(field) != null);
            } else {
                put(field, NEVER);
            }
            hash = HashValue.unpack(ChunkPool.onHeap(), hash.packed().toArray());
            assertThat(List.copyOf(contents(hash).entrySet()))
                    .isEqualTo(List.copyOf(visible().entrySet()));
        }
    }

    @ParameterizedTest
    @CsvSource({"128, 1, true", "129, 1, false", "1, 4090, true", "1, 4091, false"})
    void isPackedUpToItsLimits(int fields, int valueBytes, boolean packed) {
        for (int i = 0; i < fields; i++) {
            hash.put(Bytes.of(i), Bytes.EMPTY);
            hash.put(Bytes.of(i), Bytes.wrap(new byte[valueBytes]));
        }
        assertThat(hash.packed() != null).isEqualTo(packed);
        assertThat(contents(hash).values()).hasSize(fields).containsOnly(Bytes.wrap(new byte[valueBytes]));
    }

    @ParameterizedTest
    @ValueSource(ints = {4, 300})
    void readsAndCountsAgreeWithAModelWhileTheHorizonMovesBothWays(int distinct) {
        put(Bytes.of(0), 50);
        for (int step = 0; step < 3000; step++) {
            changeAtRandom(Bytes.of(random.nextInt(distinct)));
            Map<Bytes, Bytes> visible = visible();
            assertThat(hash.size()).isEqualTo(visible.size());
            assertThat(contents(step % 50 == 0 ? hash.copy(Chunks::duplicate) : hash))
                    .isEqualTo(visible);
            assertThat(hash.firstDeadline()).isEqualTo(deadlines().min().orElse(NEVER));
            assertThat(hash.lastDeadline()).isEqualTo(deadlines().max().orElse(NEVER));
        }
        Map<Bytes, Field> stored = new HashMap<>();
        hash.walk().finish((field, deadline, value) -> stored.put(field, new Field(value, deadline)));
        assertThat(stored).isEqualTo(model);
    }

    @ParameterizedTest
    @CsvSource({"-50, 50", "-2, 2", "2, 2", "3, 3", "5000, 3"})
    void samplesAndScansSkipHiddenFields(long count, int expected) {
        // Deadlines that arrive in order would make an unbalanced tree too deep to recurse through.
        for (int i = 0; i < 30_000; i++) {
            hash.put(Bytes.of(i), Bytes.EMPTY, i);
        }
        hash.hideBefore(29_997);
        List<String> sampled = new ArrayList<>();
        List<String> scanned = new ArrayList<>();
        hash.sample(count, random, (field, value) -> sampled.add(field.toString()));
        hash.scan(0, Long.MAX_VALUE, (field, value) -> scanned.add(field.toString()));

        assertThat(scanned).containsExactlyInAnyOrder("29997", "29998", "29999");
        assertThat(sampled).hasSize(expected).isSubsetOf(scanned);
    }

    @Test
    void aSampleFindsTheFewFieldsWithoutADeadlineAmongHiddenOnes() {
        for (int i = 0; i < 30_000; i++) {
            hash.put(Bytes.of(i), Bytes.EMPTY, i == 7 || i == 20_000 ? NEVER : i);
        }
        hash.hideBefore(29_999);
        Set<String> sampled = new HashSet<>();
        hash.sample(-100, random, (field, value) -> sampled.add(field.toString()));
        assertThat(sampled).containsExactlyInAnyOrder("7", "20000", "29999");
    }

    private void changeAtRandom(Bytes field) {
        long deadline = random.nextInt(5) == 0 ? NEVER : random.nextInt(100);
        boolean shown = isVisible(field);
        assertThat(hash.get(field)).isEqualTo(shown ? model.get(field).value() : null);
        assertThat(hash.deadline(field)).isEqualTo(shown ? model.get(field).deadline() : HashValue.NO_FIELD);
        switch (random.nextInt(8)) {
            case 0 -> assertThat(hash.remove(field)).isEqualTo(shown && model.remove(field) != null);
            case 1 -> {
                hash.setDeadline(field, deadline);
                model.computeIfPresent(field, (name, old) -> shown ? new Field(old.value(), deadline) : old);
            }
            case 2 -> {
                hash.putKeepingDeadline(field, field);
                model.put(field, new Field(field, shown ? model.get(field).deadline() : NEVER));
            }
            case 3 -> {
                horizon = random.nextInt(100);
                hash.hideBefore(horizon);
            }
            case 4 -> removeBefore(random.nextInt(50));
            default -> put(field, deadline);
        }
    }

    private void removeBefore(long now) {
        long[] due = deadlines().filter(each -> each < now).sorted().limit(2).toArray();
        assertThat(hash.removeBefore(now, 2).stream()
                        .mapToLong(field -> model.remove(field).deadline())
                        .toArray())
                .isEqualTo(due);
    }

    private void put(Bytes field, long deadline) {
        Bytes value = Bytes.of(String.valueOf(random.nextInt(10))
                .repeat(random.nextInt(hash.packed() == null && random.nextInt(5) == 0 ? 2000 : 12)));
        assertThat(hash.put(field, value, deadline)).isEqualTo(!isVisible(field));
        model.put(field, new Field(value, deadline));
    }

    private LongStream deadlines() {
        return model.values().stream().mapToLong(Field::deadline);
    }

    private boolean isVisible(Bytes field) {
        return model.containsKey(field) && model.get(field).deadline() >= horizon;
    }

    private Map<Bytes, Bytes> visible() {
        Map<Bytes, Bytes> visible = new LinkedHashMap<>();
        model.keySet().stream()
                .filter(this::isVisible)
                .forEach(field -> visible.put(field, model.get(field).value()));
        return visible;
    }

    private static Map<Bytes, Bytes> contents(HashValue hash) {
        Map<Bytes, Bytes> contents = new LinkedHashMap<>();
        hash.forEach(contents::put);
        return contents;
    }
}
