package dev.lapse.value;

import dev.lapse.bytes.Bytes;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * An append-only log of entries, with its consumer groups.
 *
 * <p>Entries are packed in {@link StreamBlock}s, which a tree finds by id. An approximate trim drops only whole blocks.
 *
 * <p>To restore a stream, {@link #append} its entries in order, then set the last id and the counters, then create the
 * groups. To write one out in bounded memory, read it in pages with {@link #range}.
 */
public final class StreamValue implements Value {
    /** The most that one entry's fields and values may total, as in Redis. */
    public static final int MAX_ENTRY_BYTES = 1 << 30;

    /** For a count that does not limit. */
    public static final long NO_LIMIT = Long.MAX_VALUE;

    private static final int OBJECT_BYTES = 184;

    /** When a block is full: {@code stream-node-max-entries} and {@code stream-node-max-bytes}. Zero is no limit. */
    public record BlockLimits(long entries, long bytes) {
        public static final BlockLimits DEFAULT = new BlockLimits(100, 4096);

        private boolean admit(StreamBlock block, long entryBytes) {
            long maxBytes = bytes == 0 ? MAX_ENTRY_BYTES : Math.min(bytes, MAX_ENTRY_BYTES);
            return block.usedBytes() + entryBytes < maxBytes && (entries == 0 || block.added() < entries);
        }
    }

    private final NavigableMap<StreamId, StreamBlock> blocks = new TreeMap<>();
    private final NavigableMap<Bytes, ConsumerGroup> groups = new TreeMap<>();
    private long length;
    private StreamId lastId = StreamId.MIN;
    private StreamId maxDeletedId = StreamId.MIN;
    private long entriesAdded;
    private long blockBytes;
    private long groupBytes;

    public StreamValue() {}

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

    /** The id of the oldest entry, or {@link StreamId#MIN} if there is none. */
    public StreamId firstId() {
        if (blocks.isEmpty()) {
            return StreamId.MIN;
        }
        StreamBlock.Reader reader = blocks.firstEntry().getValue().reader();
        reader.advance();
        return reader.id();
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
        blockBytes -= block.memoryBytes();
        block.append(id, fieldsAndValues);
        blockBytes += block.memoryBytes();
        length++;
        entriesAdded++;
        lastId = id;
    }

    private StreamBlock blockWithRoom(StreamId id, List<Bytes> fieldsAndValues, BlockLimits limits) {
        if (!blocks.isEmpty()) {
            StreamBlock last = blocks.lastEntry().getValue();
            if (limits.admit(last, entryBytes(fieldsAndValues))) {
                return last;
            }
            blockBytes -= last.memoryBytes();
            last.seal();
            blockBytes += last.memoryBytes();
        }
        return adopt(new StreamBlock(id, fieldsAndValues));
    }

    private StreamBlock adopt(StreamBlock block) {
        blocks.put(block.base(), block);
        blockBytes += block.memoryBytes();
        return block;
    }

    private void drop(StreamBlock block) {
        blocks.remove(block.base());
        blockBytes -= block.memoryBytes();
    }

    /** Up to {@code limit} entries between two ids, both included, oldest first. */
    public List<StreamEntry> range(StreamId from, StreamId to, long limit) {
        return StreamRange.read(blocks, from, to, limit, false);
    }

    /** Up to {@code limit} entries between two ids, both included, newest first. */
    public List<StreamEntry> reverseRange(StreamId from, StreamId to, long limit) {
        return StreamRange.read(blocks, from, to, limit, true);
    }

    /** Up to {@code limit} entries after the id, oldest first. */
    public List<StreamEntry> after(StreamId id, long limit) {
        return id.isBefore(lastId) ? range(id.next(), StreamId.MAX, limit) : List.of();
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
        Map.Entry<StreamId, StreamBlock> holder = blocks.floorEntry(id);
        if (holder == null || !holder.getValue().remove(id)) {
            return false;
        }
        if (holder.getValue().size() == 0) {
            drop(holder.getValue());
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

    /** Removes the oldest blocks, never the newest, until the entries fit in this memory. Returns how many went. */
    public long trimToBytes(long maxBytes) {
        return trim(block -> blockBytes > maxBytes && blocks.size() > 1 ? block.size() : 0, true, NO_LIMIT);
    }

    private long trim(ToIntFunction<StreamBlock> unwantedEntries, boolean wholeBlocks, long limit) {
        long before = length;
        while (!blocks.isEmpty()) {
            StreamBlock block = blocks.firstEntry().getValue();
            int unwanted = unwantedEntries.applyAsInt(block);
            if (before - length + block.size() > limit || (wholeBlocks && unwanted < block.size())) {
                break;
            }
            length -= unwanted;
            if (unwanted < block.size()) {
                block.removeFirst(unwanted);
                break;
            }
            drop(block);
        }
        return before - length;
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
        groupBytes += group.memoryBytes();
        return group;
    }

    public boolean removeGroup(Bytes name) {
        ConsumerGroup group = groups.remove(name);
        if (group != null) {
            groupBytes -= group.memoryBytes();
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
        return OBJECT_BYTES + blockBytes + groupBytes;
    }

    @Override
    public String encoding() {
        return "stream";
    }

    @Override
    public StreamValue copy() {
        StreamValue copy = new StreamValue();
        blocks.values().forEach(block -> copy.adopt(block.copy()));
        copy.length = length;
        copy.lastId = lastId;
        copy.maxDeletedId = maxDeletedId;
        copy.entriesAdded = entriesAdded;
        groups.values().forEach(group -> group.copyTo(copy));
        return copy;
    }
}
