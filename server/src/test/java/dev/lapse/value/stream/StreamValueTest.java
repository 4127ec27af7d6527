package dev.lapse.value.stream;

import static dev.lapse.value.stream.StreamValue.NO_LIMIT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.bytes.Bytes;
import dev.lapse.store.ChunkPool;
import dev.lapse.store.Chunks;
import dev.lapse.value.stream.StreamValue.BlockLimits;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class StreamValueTest {
    private static final List<Bytes> ONE_FIELD = List.of(Bytes.of("field"), Bytes.of("value"));
    private static final long EMPTY_BYTES = new StreamValue(ChunkPool.onHeap()).memoryBytes();

    @Property(tries = 60, seed = "1")
    void holdsWhatASortedMapDoes(@ForAll long seed) {
        Random random = new Random(seed);
        BlockLimits limits = new BlockLimits(random.nextInt(8), random.nextInt(3) * 200L);
        StreamValue stream = new StreamValue(ChunkPool.onHeap());
        // Ids cross the sign bit, where a signed comparison would go wrong.
        stream.setLastId(new StreamId(Long.MAX_VALUE - 40, 0));
        NavigableMap<StreamId, StreamEntry> model = new TreeMap<>();
        for (int step = 0; step < 200; step++) {
            change(stream, model, limits, random);
            stream = random.nextInt(50) == 0 ? stream.copy(Chunks::duplicate) : stream;
            assertSameRange(stream, model, random);
        }

        assertThat(stream.trimToLength(0, false, NO_LIMIT)).isEqualTo(model.size());
        assertThat(stream.blockBytes()).isZero();
        assertThat(stream.memoryBytes()).isLessThan(EMPTY_BYTES + 256);
    }

    private static void change(
            StreamValue stream, NavigableMap<StreamId, StreamEntry> model, BlockLimits limits, Random random) {
        StreamId target = recentId(stream, random);
        int choice = random.nextInt(40);
        if (choice == 0) {
            assertThat(stream.trimBefore(target, false, NO_LIMIT))
                    .isEqualTo(model.headMap(target).size());
            model.headMap(target).clear();
        } else if (choice == 1) {
            int kept = random.nextInt(40);
            stream.trimToLength(kept, false, NO_LIMIT);
            while (model.size() > kept) {
                model.pollFirstEntry();
            }
        } else if (choice < 16) {
            assertThat(stream.remove(target)).isEqualTo(model.remove(target) != null);
        } else {
            StreamId id = stream.nextId(stream.lastId().ms() + random.nextInt(2));
            StreamEntry entry = new StreamEntry(id, fieldsAndValues(random));
            stream.append(id, entry.fieldsAndValues(), limits);
            model.put(id, entry);
        }
    }

    private static void assertSameRange(StreamValue stream, NavigableMap<StreamId, StreamEntry> model, Random random) {
        StreamId from = recentId(stream, random);
        StreamId to = recentId(stream, random);
        int limit = random.nextInt(20);
        NavigableMap<StreamId, StreamEntry> range =
                from.isAfter(to) ? new TreeMap<>() : model.subMap(from, true, to, true);

        assertThat(stream.range(from, to, limit))
                .isEqualTo(range.values().stream().limit(limit).toList());
        assertThat(stream.reverseRange(from, to, limit))
                .isEqualTo(range.descendingMap().values().stream().limit(limit).toList());
        assertThat(stream.length()).isEqualTo(model.size());
        assertThat(stream.firstId()).isEqualTo(model.isEmpty() ? StreamId.MIN : model.firstKey());
    }

    private static StreamId recentId(StreamValue stream, Random random) {
        return new StreamId(stream.lastId().ms() + 1 - random.nextInt(20), random.nextInt(2));
    }

    private static List<Bytes> fieldsAndValues(Random random) {
        List<Bytes> strings = new ArrayList<>();
        for (int pairs = 1 + random.nextInt(2); pairs > 0; pairs--) {
            strings.add(Bytes.of("f".repeat(random.nextInt(2))));
            strings.add(Bytes.of("v".repeat(random.nextInt(150))));
        }
        return strings;
    }

    @Test
    void anApproximateTrimTakesWholeBlocksWithinItsLimit() {
        StreamValue stream = streamOf(350);

        assertThat(stream.trimToLength(0, true, 199)).isEqualTo(100);
        assertThat(stream.trimToLength(151, true, NO_LIMIT)).isZero();
        assertThat(stream.trimBefore(new StreamId(250, 0), true, NO_LIMIT)).isEqualTo(100);
        assertThat(stream.trimToBytes(0, new StreamId(300, 0), NO_LIMIT)).isZero();
        assertThat(stream.trimToBytes(0, StreamId.MAX, NO_LIMIT)).isEqualTo(100);
        assertThat(stream.length()).isEqualTo(50);
    }

    @Test
    void entriesWithTheSameFieldsCostLittleMoreThanTheirValues() {
        assertThat(streamOf(10_000).memoryBytes()).isLessThan(10_000 * ("value".length() + 6L));
    }

    @Test
    void aPendingEntryHasOneOwnerAndItsMemoryComesBack() {
        StreamValue stream = new StreamValue(ChunkPool.onHeap());
        ConsumerGroup group = stream.createGroup(Bytes.of("group"), StreamId.MIN, 0);
        long groupOnlyBytes = stream.memoryBytes();
        StreamConsumer first = group.createConsumer(Bytes.of("first"), 1);
        StreamConsumer second = group.createConsumer(Bytes.of("second"), 2);
        group.assign(new StreamId(1, 0), first, 10, 1);
        group.assign(new StreamId(2, 0), first, 10, 1);
        group.assign(new StreamId(1, 0), second, 20, 2);
        StreamValue copy = stream.copy(Chunks::duplicate);

        assertThat(copy.memoryBytes()).isEqualTo(stream.memoryBytes());
        assertThat(ids(first.pending())).containsExactly(new StreamId(2, 0));
        group.removeConsumer(first);
        assertThat(ids(group.pending())).containsExactly(new StreamId(1, 0));
        assertThat(group.acknowledge(new StreamId(1, 0))).isTrue();
        group.removeConsumer(second);
        assertThat(stream.memoryBytes()).isLessThan(groupOnlyBytes + 16);
        assertThat(copy.group(Bytes.of("group")).pending().size()).isEqualTo(2);
    }

    @Test
    void lagIsUnknownWhileADeletionLiesAhead() {
        StreamValue stream = streamOf(5);
        ConsumerGroup group = stream.createGroup(Bytes.of("group"), StreamId.MIN, ConsumerGroup.UNKNOWN);
        group.advanceTo(new StreamId(1, 0));
        assertThat(group.lag()).isEqualTo(4);

        stream.remove(new StreamId(3, 0));
        assertThat(group.lag()).isNull();

        stream.after(group.lastDeliveredId(), NO_LIMIT).forEach(entry -> group.advanceTo(entry.id()));
        assertThat(group.lag()).isZero();
    }

    private static StreamValue streamOf(int entries) {
        StreamValue stream = new StreamValue(ChunkPool.onHeap());
        for (int ms = 1; ms <= entries; ms++) {
            stream.append(new StreamId(ms, 0), ONE_FIELD, BlockLimits.DEFAULT);
        }
        return stream;
    }

    private static List<StreamId> ids(PendingEntries pending) {
        return IntStream.range(0, pending.size()).mapToObj(pending::idAt).toList();
    }
}
