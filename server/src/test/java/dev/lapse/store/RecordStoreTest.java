package dev.lapse.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.bytes.Bytes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;
import java.util.function.Predicate;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.junit.jupiter.api.Test;

/** Holds the table, the deadline index and the counts against a map. */
class RecordStoreTest {
    private static final long EPOCH = 1_800_000_000_000L;
    private static final List<Bytes> PREFIXES = List.of(Bytes.of("k1"), Bytes.of("k12"), Bytes.of("k7"));

    private record Large(Bytes value) implements Chunked {
        @Override
        public long memoryBytes() {
            return value.length();
        }

        @Override
        public void forEachChunks(Consumer<Chunks> visitor) {}
    }

    private record Held(Bytes value, long deadline, int marks, boolean large) {}

    private final CheckedPages pages = new CheckedPages();
    private final Memory memory = new Memory(pages);
    private final RecordStore<Large> store = new RecordStore<>(memory);
    private final KeyCounters counters = store.counters();
    private final Map<Bytes, Held> model = new HashMap<>();

    RecordStoreTest() {
        counters.countPrefixes(PREFIXES);
    }

    @Property(tries = 12, seed = "1", shrinking = ShrinkingMode.OFF)
    void agreesWithAMap(@ForAll long seed) {
        new RecordStoreTest().compareWithMap(new SplittableRandom(seed));
    }

    private void compareWithMap(SplittableRandom random) {
        int keys = random.nextBoolean() ? 300 : 20_000;
        // From one crowded millisecond to deadlines that are years apart.
        long spread = 1L << random.nextInt(40);
        for (int step = 0; step < 40_000; step++) {
            boolean draining = step / 10_000 == 2;
            Bytes key = keyOf(random.nextInt(keys));
            if (random.nextInt(10) < (draining ? 9 : 2)) {
                remove(key);
            } else {
                put(key, randomHeld(random, spread));
            }
            maintain(random);
            if (step % 16 == 0) {
                prefetchSome(random, keys);
            }
            if (step % 2000 == 0) {
                checkCounts(EPOCH + random.nextLong(spread + 1));
            }
        }
        assertThat(pages.prefetches).isPositive();
        model.forEach(this::checkRecord);
        checkCounts(0);
        checkCounts(RecordStore.NEVER);
        drainInDeadlineOrder();
        store.flush();
        assertThat(memory.usedBytes()).isZero();
        store.release();
        while (memory.chunks().freeSome()) {
            assertThat(memory.usedBytes()).isZero();
        }
        assertThat(List.of(memory.pageBytes(), memory.slackBytes(), memory.heapBytes()))
                .containsOnly(0L);
    }

    @Property(tries = 16, seed = "3", shrinking = ShrinkingMode.OFF)
    void renewalsShowAtOnce(@ForAll long seed) {
        new RecordStoreTest().renewInRuns(new SplittableRandom(seed));
    }

    /** Runs of every length, which may renew a key twice, end in one of the things that need the index as it is. */
    private void renewInRuns(SplittableRandom random) {
        int keys = 1 << random.nextInt(11);
        long spread = 1L << random.nextInt(24);
        long base = EPOCH;
        for (int run = 0; run < 300; run++) {
            long deadline = base + random.nextLong(spread);
            for (int left = random.nextInt(100); left > 0; left--) {
                deadline = random.nextInt(8) == 0 ? base + random.nextLong(spread) : deadline;
                int number = random.nextInt(keys);
                int marks = number % 11 == 10 ? RecordStore.LOCAL : number % 5 == 4 ? RecordStore.IMPLIED : 0;
                put(keyOf(number), new Held(Bytes.of("owner"), deadline, marks, false));
            }
            assertThat(count(held -> held.deadline() < counters.earliestBound(false)))
                    .isZero();
            switch (random.nextInt(12)) {
                case 0 -> checkCounts(base + random.nextLong(spread + 1));
                case 1, 2 -> remove(keyOf(random.nextInt(keys)));
                case 3 -> counters.countPrefixes(PREFIXES);
                case 4 -> base += random.nextLong(-spread, 4 * spread);
                default -> maintain(random);
            }
        }
        checkCounts(base + spread / 2);
        drainInDeadlineOrder();
    }

    @Test
    void keysThatDifferInOneByteAreToldApart() {
        Bytes prefix = Bytes.of("abcdefghijklmnopqrstuvwxyz");
        for (int length = 1; length <= prefix.length(); length++) {
            counters.countPrefixes(List.of(prefix.slice(0, length)));
            put(prefix, new Held(Bytes.EMPTY, RecordStore.NEVER, 0, false));
            for (int at = 0; at < prefix.length(); at++) {
                byte[] changed = prefix.toArray();
                changed[at] = '?';
                put(Bytes.wrap(changed), new Held(Bytes.EMPTY, RecordStore.NEVER, 0, false));
            }
            while (counters.isRecounting()) {
                counters.recount(100);
            }
            assertThat(counters.storedUnderPrefix(0)).isEqualTo(1 + prefix.length() - length);
        }
    }

    @Property(tries = 6, seed = "2", shrinking = ShrinkingMode.OFF)
    void aScanMeetsEachLastingKeyOnceWhileTheTableGrowsAndShrinks(@ForAll long seed) {
        new RecordStoreTest().scanWhileResizing(new SplittableRandom(seed));
    }

    private void scanWhileResizing(SplittableRandom random) {
        fill(2000, n -> RecordStore.NEVER);
        List<Bytes> seen = new ArrayList<>();
        boolean grown = false;
        for (long cursor = 0; cursor < RecordStore.END; ) {
            cursor = store.scan(
                    cursor,
                    1 + random.nextInt(300),
                    ref -> seen.add(store.key(ref).copy()));
            if (random.nextInt(8) == 0) {
                grown = !grown;
                for (int n = 2000; n < 20_000; n++) {
                    if (grown) {
                        put(Bytes.of("passing" + n), new Held(Bytes.EMPTY, RecordStore.NEVER, 0, false));
                    } else {
                        remove(Bytes.of("passing" + n));
                    }
                }
            }
        }
        assertThat(seen.stream().filter(key -> key.at(0) == 'k'))
                .doesNotHaveDuplicates()
                .hasSize(2000);
    }

    @Test
    void renewalsLeaveNothingBehind() {
        fill(5000, n -> EPOCH + n);
        long used = memory.usedBytes();
        for (int round = 1; round <= 20; round++) {
            long base = EPOCH + round * 30_000L;
            fill(5000, n -> base + n);
        }
        assertThat(memory.usedBytes()).isLessThan(used + used / 20);
    }

    @Test
    void sparsePagesAreGivenBack() {
        fill(100_000, n -> EPOCH + n);
        long full = memory.pageBytes();
        for (int n = 0; n < 100_000; n++) {
            if (n % 50 != 0) {
                remove(keyOf(n));
            }
        }
        assertThat(store.compact(Integer.MAX_VALUE, false, ref -> {})).isFalse();
        assertThat(memory.pageBytes()).isLessThan(full / 4);
        model.forEach(this::checkRecord);
        checkCounts(EPOCH + 50_000);
    }

    @Test
    void aLockTakes56Bytes() {
        Bytes key = Bytes.of("job:000000000001");
        put(key, new Held(Bytes.of("worker-0123456789"), EPOCH, 0, false));
        assertThat(store.weight(store.find(key))).isEqualTo(56);
    }

    @Test
    void everySizeFindsASlotThatHoldsIt() {
        for (int size = 0; size < 40_000; size += 1 + size / 50) {
            put(keyOf(size), new Held(Bytes.wrap(new byte[size]), RecordStore.NEVER, 0, false));
            put(Bytes.of("x".repeat(size)), new Held(Bytes.of(size), EPOCH, 0, false));
        }
        model.forEach(this::checkRecord);
    }

    private static Bytes keyOf(int number) {
        return Bytes.of("k" + number + (number % 97 == 0 ? "-".repeat(250) : ""));
    }

    private static Held randomHeld(SplittableRandom random, long spread) {
        byte[] value = new byte[random.nextInt(random.nextInt(20) == 0 ? 3000 : 40)];
        random.nextBytes(value);
        long deadline = switch (random.nextInt(400)) {
            case 0 -> 0;
            case 1 -> RecordStore.NEVER - 1;
            default -> random.nextInt(5) == 0 ? RecordStore.NEVER : EPOCH + random.nextLong(spread);
        };
        int marks =
                (random.nextInt(10) == 0 ? RecordStore.LOCAL : 0) | (random.nextInt(10) == 0 ? RecordStore.IMPLIED : 0);
        return new Held(Bytes.wrap(value), deadline, marks, random.nextInt(10) == 0);
    }

    private void maintain(SplittableRandom random) {
        if (random.nextInt(5000) == 0) {
            counters.countPrefixes(PREFIXES);
        } else if (counters.isRecounting()) {
            counters.recount(3);
        } else if (random.nextInt(50) == 0) {
            store.compact(20, random.nextBoolean(), ref -> {});
        }
    }

    private void prefetchSome(SplittableRandom random, int keys) {
        int[] hashes =
                random.ints(8, 0, keys).map(number -> keyOf(number).hashCode()).toArray();
        store.prefetch(hashes, hashes.length, true);
        int first = counters.first(false);
        if (first != RecordStore.NONE) {
            store.prefetchDueWith(first, 4);
        }
    }

    private void fill(int keys, LongUnaryOperator deadline) {
        for (int n = 0; n < keys; n++) {
            put(keyOf(n), new Held(Bytes.of("owner"), deadline.applyAsLong(n), 0, false));
        }
    }

    private void put(Bytes key, Held held) {
        int old = store.find(key);
        assertThat(old != RecordStore.NONE).isEqualTo(model.put(key, held) != null);
        if (held.large()) {
            store.putLarge(
                    old,
                    key,
                    1 | held.marks(),
                    0,
                    held.deadline(),
                    new Large(held.value()),
                    held.value().length());
        } else {
            store.put(old, key, 1 | held.marks(), 0, held.deadline(), held.value());
        }
    }

    private void remove(Bytes key) {
        int ref = store.find(key);
        assertThat(ref != RecordStore.NONE).isEqualTo(model.remove(key) != null);
        if (ref != RecordStore.NONE) {
            store.remove(ref, key);
        }
    }

    private void checkRecord(Bytes key, Held held) {
        int ref = store.find(key);
        Bytes value = store.isLarge(ref) ? store.largeValue(ref).value() : store.payload(ref);
        assertThat(new Held(value, store.deadline(ref), store.kind(ref) & ~1, store.isLarge(ref)))
                .isEqualTo(held);
    }

    private void checkCounts(long now) {
        while (counters.isRecounting()) {
            counters.recount(100);
        }
        assertThat(counters.stored()).isEqualTo(model.size());
        int live = counters.randomLive(now, new SplittableRandom(now));
        assertThat(live != RecordStore.NONE && store.deadline(live) >= now)
                .isEqualTo(count(held -> held.deadline() >= now) > 0);
        assertThat(counters.dueBefore(now)).isEqualTo(count(held -> held.deadline() < now));
        assertThat(counters.expiringFrom(now))
                .isEqualTo(count(held -> held.deadline() >= now
                        && held.deadline() != RecordStore.NEVER
                        && (held.marks() & RecordStore.IMPLIED) == 0));
        assertThat(counters.bytesDueBefore(now))
                .isEqualTo(model.keySet().stream()
                        .filter(key -> model.get(key).deadline() < now)
                        .mapToLong(key -> store.weight(store.find(key)))
                        .sum());
        for (Bytes prefix : PREFIXES) {
            assertThat(counters.liveUnderPrefix(PREFIXES.indexOf(prefix), now))
                    .isEqualTo(model.keySet().stream()
                            .filter(key ->
                                    key.startsWith(prefix) && model.get(key).deadline() >= now)
                            .count());
        }
    }

    private long count(Predicate<Held> test) {
        return model.values().stream().filter(test).count();
    }

    private void drainInDeadlineOrder() {
        List<Long> wanted = model.values().stream()
                .map(Held::deadline)
                .filter(at -> at != RecordStore.NEVER)
                .sorted()
                .toList();
        List<Long> drained = new ArrayList<>();
        for (int ref = counters.first(false); ref != RecordStore.NONE; ref = counters.first(false)) {
            drained.add(store.deadline(ref));
            remove(store.key(ref).copy());
        }
        assertThat(drained).isEqualTo(wanted);
    }
}
