package dev.lapse.value.stream;

import dev.lapse.bytes.Bytes;
import dev.lapse.store.ChunkPool;
import dev.lapse.store.Chunks;
import dev.lapse.value.Value;
import dev.lapse.value.layout.RowTree;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * An append-only log of entries, with its consumer groups.
 *
 * <p>Entries are packed in {@link StreamBlock}s, which a tree finds by id. An approximate trim drops only whole blocks.
 *
 * <p>To restore a stream, {@link #append} its entries in order, then set the last id and the counters, then create the
 * groups. To write one out, {@link #passBlock} each block.
 */
public final class StreamValue implements Value {
    /** The most that one entry's fields and values may total, as in Redis. */
    public static final int MAX_ENTRY_BYTES = 1 << 30;

    /** For a count that does not limit. */
    public static final long NO_LIMIT = Long.MAX_VALUE;

    private static final int OBJECT_BYTES = 224;

    /** When a block is full: {@code stream-node-max-entries} and {@code stream-node-max-bytes}. Zero is no limit. */
    public record BlockLimits(long entries, long bytes) {
        public static final BlockLimits DEFAULT = new BlockLimits(100, 4096);

        private boolean admit(StreamBlock block, long entryBytes) {
            long maxBytes = bytes == 0 ? MAX_ENTRY_BYTES : Math.min(bytes, MAX_ENTRY_BYTES);
            return block.nodeBytes() + entryBytes < maxBytes && (entries == 0 || block.added() < entries);
        }
    }

    final Chunks chunks;

    /** The base id and the chunk of each block. */
    private final IdTree blocks;

    private final NavigableMap<Bytes, ConsumerGroup> groups = new TreeMap<>();
    private @Nullable MessageHistory history;
    private long length;
    private StreamId lastId = StreamId.MIN;
    private StreamId maxDeletedId = StreamId.MIN;
    private long entriesAdded;
    private long blockBytes;
    private long groupBytes;

    public StreamValue(ChunkPool pool) {
        chunks = new Chunks(pool);
        blocks = new IdTree(chunks, 1);
    }

    private StreamValue(StreamValue original, Chunks copied) {
        chunks = copied;
        blocks = original.blocks.copyIn(copied);
        history = original.history == null ? null : new MessageHistory(original.history, copied);
        length = original.length;
        lastId = original.lastId;
        maxDeletedId = original.maxDeletedId;
        entriesAdded = original.entriesAdded;
        blockBytes = original.blockBytes;
        groupBytes = original.groupBytes;
        original.groups.forEach((name, group) -> groups.put(name, group.copyIn(this)));
    }

    public static long entryBytes(List<Bytes> fieldsAndValues) {
        long bytes = 0;
        for (Bytes string : fieldsAndValues) {
            bytes += string.length();
        }
        return bytes;
    }

    public long length() {
        return length;
    }

    public int blockCount() {
        return blocks.size();
    }

    /** What its entries hold, without the groups. */
    public long blockBytes() {
        return blockBytes;
    }

    /** The id of the oldest entry, or {@link StreamId#MIN} if there is none. */
    public StreamId firstId() {
        return length == 0 ? StreamId.MIN : blockAt(0).firstId();
    }

    /** The highest id given out so far. Its entry may be gone. */
    public StreamId lastId() {
        return lastId;
    }

    /** The id must not be before that of any entry. */
    public void setLastId(StreamId id) {
        lastId = id;
    }

    /** The highest id that {@link #remove} has removed. Trimming does not count. */
    public StreamId maxDeletedId() {
        return maxDeletedId;
    }

    public void setMaxDeletedId(StreamId id) {
        maxDeletedId = id;
    }

    public long entriesAdded() {
        return entriesAdded;
    }

    public void setEntriesAdded(long count) {
        entriesAdded = count;
    }

    /** The id for an entry added at this time. The last id must not be {@link StreamId#MAX}. */
    public StreamId nextId(long nowMillis) {
        StreamId byClock = new StreamId(nowMillis, 0);
        return byClock.isAfter(lastId) ? byClock : lastId.next();
    }

    /** Adds an entry, whose id must be after {@link #lastId()}. */
    public void append(StreamId id, List<Bytes> fieldsAndValues, BlockLimits limits) {
        if (!id.isAfter(lastId)) {
            throw new IllegalArgumentException("stream id " + id + " is not after " + lastId);
        }
        StreamBlock block = blockWithRoom(id, fieldsAndValues, limits);
        blockBytes -= block.capacity();
        block.append(id, fieldsAndValues);
        blockBytes += block.capacity();
        length++;
        entriesAdded++;
        lastId = id;
    }

    /** For a snapshot, whose node also counts entries that were deleted: how full the newest block is. */
    public void setFillOfLastBlock(int entries, int nodeBytes) {
        blockAt(blockCount() - 1).setFill(entries, nodeBytes);
    }

    private StreamBlock blockWithRoom(StreamId id, List<Bytes> fieldsAndValues, BlockLimits limits) {
        int expectedBytes = 0;
        if (blockCount() > 0) {
            StreamBlock last = blockAt(blockCount() - 1);
            if (limits.admit(last, entryBytes(fieldsAndValues))) {
                return last;
            }
            blockBytes -= last.capacity();
            last.seal();
            blockBytes += last.capacity();
            expectedBytes = (int) Math.min(last.usedBytes(), BlockLimits.DEFAULT.bytes());
        }
        StreamBlock block = StreamBlock.create(chunks, id, fieldsAndValues, expectedBytes);
        blocks.insert(id, block.chunk());
        blockBytes += block.capacity();
        return block;
    }

    private StreamBlock blockAt(int rank) {
        RowTree.Row row = blocks.rows().row(rank);
        return new StreamBlock(chunks, (int) row.get(IdTree.ID_COLUMNS), IdTree.idOf(row));
    }

    private void drop(int rank, StreamBlock block) {
        blockBytes -= block.capacity();
        chunks.remove(block.chunk());
        blocks.rows().remove(rank);
    }

    /** The entries of one block. A {@linkplain Chunks#freeze frozen} stream then lets go of them. */
    public List<StreamEntry> passBlock(int rank) {
        List<StreamEntry> entries = new ArrayList<>();
        StreamBlock block = blockAt(rank);
        block.collect(StreamId.MIN, StreamId.MAX, NO_LIMIT, entries);
        chunks.pass(block.chunk());
        return entries;
    }

    /** Up to {@code limit} entries between two ids, both included, oldest first. */
    public List<StreamEntry> range(StreamId from, StreamId to, long limit) {
        List<StreamEntry> entries = new ArrayList<>();
        for (int rank = Math.max(0, blocks.countUpTo(from) - 1);
                rank < blockCount() && entries.size() < limit;
                rank++) {
            StreamBlock block = blockAt(rank);
            if (block.base().isAfter(to)) {
                break;
            }
            block.collect(from, to, limit, entries);
        }
        return entries;
    }

    /** Up to {@code limit} entries between two ids, both included, newest first. */
    public List<StreamEntry> reverseRange(StreamId from, StreamId to, long limit) {
        List<StreamEntry> entries = new ArrayList<>();
        for (int rank = blocks.countUpTo(to) - 1; rank >= 0 && entries.size() < limit; rank--) {
            StreamBlock block = blockAt(rank);
            block.collectBackwards(from, to, limit, entries);
            if (!block.base().isAfter(from)) {
                break;
            }
        }
        return entries;
    }

    /** Up to {@code limit} entries after the id, oldest first. */
    public List<StreamEntry> after(StreamId id, long limit) {
        return id.isBefore(lastId) ? range(id.next(), StreamId.MAX, limit) : List.of();
    }

    /** About how many entries follow the id, judging by the blocks that they lie in. */
    public long estimateAfter(StreamId id) {
        return id.isBefore(lastId) && length > 0
                ? (blockCount() - blocks.countUpTo(id) + 1) * (length / blockCount() + 1)
                : 0;
    }

    public boolean contains(StreamId id) {
        int rank = blocks.countUpTo(id) - 1;
        return rank >= 0 && blockAt(rank).contains(id);
    }

    public @Nullable StreamEntry get(StreamId id) {
        return only(range(id, id, 1));
    }

    public @Nullable StreamEntry oldest() {
        return only(range(StreamId.MIN, StreamId.MAX, 1));
    }

    public @Nullable StreamEntry newest() {
        return only(reverseRange(StreamId.MIN, StreamId.MAX, 1));
    }

    private static @Nullable StreamEntry only(List<StreamEntry> entries) {
        return entries.isEmpty() ? null : entries.get(0);
    }

    public boolean remove(StreamId id) {
        int rank = blocks.countUpTo(id) - 1;
        if (rank < 0) {
            return false;
        }
        StreamBlock block = blockAt(rank);
        int capacityBefore = block.capacity();
        if (!block.remove(id)) {
            return false;
        }
        blockBytes += block.capacity() - capacityBefore;
        if (block.size() == 0) {
            drop(rank, block);
        }
        length--;
        if (id.isAfter(maxDeletedId)) {
            maxDeletedId = id;
        }
        return true;
    }

    /** Removes the oldest entries, at most {@code limit}, until {@code maxLength} are left. Returns how many went. */
    public long trimToLength(long maxLength, boolean wholeBlocks, long limit) {
        return trim(block -> (int) Math.max(0, Math.min(block.size(), length - maxLength)), wholeBlocks, limit);
    }

    /** Removes the entries before the id, at most {@code limit}. Returns how many went. */
    public long trimBefore(StreamId minId, boolean wholeBlocks, long limit) {
        return trim(block -> block.countBefore(minId), wholeBlocks, limit);
    }

    /**
     * Trims entry by entry, up to a length or an id, whichever comes first. As in Redis it passes over the entries that
     * have to stay, and ends with the first block that would not go whole. Returns how many went.
     *
     * @param leaving is shown the ids that go from each block, and may change the groups
     */
    public long trimEach(
            long maxLength,
            @Nullable StreamId minId,
            long limit,
            boolean onlyUnreferenced,
            Consumer<List<StreamId>> leaving) {
        long before = length;
        StreamId readByAll = onlyUnreferenced ? lastReadByAll() : StreamId.MAX;
        boolean more = true;
        for (int rank = 0; more && rank < blockCount() && length > maxLength; ) {
            StreamBlock block = blockAt(rank);
            if (before - length + block.size() > limit || block.base().isAfter(readByAll)) {
                break;
            }
            List<StreamId> ids = block.ids();
            List<StreamId> unwanted = ids.stream()
                    .takeWhile(id -> !id.isAfter(readByAll) && (minId == null || id.isBefore(minId)))
                    .filter(id -> !onlyUnreferenced || !isPending(id))
                    .limit(length - maxLength)
                    .toList();
            more = length - ids.size() >= maxLength
                    && (minId == null || ids.get(ids.size() - 1).isBefore(minId));
            length -= unwanted.size();
            if (unwanted.size() == ids.size()) {
                drop(rank, block);
            } else {
                thinOut(block, ids, unwanted);
                rank++;
            }
            leaving.accept(unwanted);
        }
        return before - length;
    }

    private void thinOut(StreamBlock block, List<StreamId> ids, List<StreamId> unwanted) {
        int leading = 0;
        while (leading < unwanted.size() && unwanted.get(leading).equals(ids.get(leading))) {
            leading++;
        }
        blockBytes -= block.capacity();
        if (leading > 0) {
            block.removeFirst(leading);
        }
        unwanted.subList(leading, unwanted.size()).forEach(block::remove);
        blockBytes += block.capacity();
    }

    /** Whether some group has yet to read or to acknowledge the id. */
    public boolean isReferenced(StreamId id) {
        return id.isAfter(lastReadByAll()) || isPending(id);
    }

    /** About how many entries every group has read, after the oldest that is still pending. */
    public long estimateBehindPending() {
        StreamId oldest = groups.values().stream()
                .map(ConsumerGroup::firstUnacknowledgedId)
                .min(StreamId::compareTo)
                .orElse(StreamId.MAX);
        return Math.max(0, estimateAfter(oldest) - estimateAfter(lastReadByAll()));
    }

    private StreamId lastReadByAll() {
        return groups.values().stream()
                .map(ConsumerGroup::lastDeliveredId)
                .min(StreamId::compareTo)
                .orElse(StreamId.MAX);
    }

    private boolean isPending(StreamId id) {
        return groups.values().stream().anyMatch(group -> group.pending(id) != null);
    }

    /** Whether the entries take more than this memory, and the oldest block is not the newest and lies before the id. */
    public boolean canTrimToBytes(long maxBytes, StreamId keptId) {
        return blockBytes > maxBytes
                && blockCount() > 1
                && blockAt(0).countBefore(keptId) == blockAt(0).size();
    }

    /** Removes blocks while it {@link #canTrimToBytes}, until about {@code limit} entries have gone. Returns how many. */
    public long trimToBytes(long maxBytes, StreamId keptId, long limit) {
        long before = length;
        return trim(
                block -> before - length < limit && canTrimToBytes(maxBytes, keptId) ? block.size() : 0,
                true,
                NO_LIMIT);
    }

    private long trim(ToIntFunction<StreamBlock> unwantedEntries, boolean wholeBlocks, long limit) {
        long before = length;
        while (blockCount() > 0) {
            StreamBlock block = blockAt(0);
            int unwanted = unwantedEntries.applyAsInt(block);
            if (unwanted == 0 || before - length + block.size() > limit || (wholeBlocks && unwanted < block.size())) {
                break;
            }
            length -= unwanted;
            if (unwanted < block.size()) {
                block.removeFirst(unwanted);
                break;
            }
            drop(0, block);
        }
        return before - length;
    }

    /** Null until the stream has had a producer's message or limits of its own. */
    public @Nullable MessageHistory history() {
        return history;
    }

    /** The history, which gets these limits if it has to be made. */
    public MessageHistory openHistory(MessageHistory.Limits limits) {
        if (history == null) {
            history = new MessageHistory(chunks, limits);
        }
        return history;
    }

    /** Whether it holds what only Redis 8.8 has a format for. */
    public boolean hasHistoryOrReleases() {
        return history != null || groups.values().stream().anyMatch(group -> group.releasedCount() > 0);
    }

    /** The groups in the order of their names. */
    public Collection<ConsumerGroup> groups() {
        return Collections.unmodifiableCollection(groups.values());
    }

    public @Nullable ConsumerGroup group(Bytes name) {
        return groups.get(name);
    }

    /** Adds a group under a name that is not in use. */
    public ConsumerGroup createGroup(Bytes name, StreamId lastDeliveredId, long entriesRead) {
        ConsumerGroup group = new ConsumerGroup(this, name.copy(), lastDeliveredId, entriesRead);
        if (groups.putIfAbsent(group.name(), group) != null) {
            throw new IllegalArgumentException("consumer group " + name.quoted() + " exists");
        }
        groupBytes += group.heapBytes();
        return group;
    }

    public boolean removeGroup(Bytes name) {
        ConsumerGroup group = groups.remove(name);
        if (group != null) {
            groupBytes -= group.heapBytes();
            group.free();
        }
        return group != null;
    }

    void groupGrew(long bytes) {
        groupBytes += bytes;
    }

    @Override
    public boolean isExhausted() {
        return false;
    }

    @Override
    public @Nullable Bytes packed() {
        return null;
    }

    @Override
    public long memoryBytes() {
        return OBJECT_BYTES + chunks.memoryBytes() + groupBytes + (history == null ? 0 : MessageHistory.OBJECT_BYTES);
    }

    @Override
    public long elementCount() {
        return length;
    }

    @Override
    public String encoding() {
        return "stream";
    }

    @Override
    public void forEachChunks(Consumer<Chunks> visitor) {
        visitor.accept(chunks);
    }

    @Override
    public StreamValue copy(UnaryOperator<Chunks> copier) {
        return new StreamValue(this, copier.apply(chunks));
    }
}
