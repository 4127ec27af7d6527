package dev.lapse.value;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableMap;

/** Collects the entries between two ids, both included, from a stream's blocks. */
final class StreamRange {
    private final StreamId from;
    private final StreamId to;
    private final long limit;
    private final List<StreamEntry> entries = new ArrayList<>();

    private StreamRange(StreamId from, StreamId to, long limit) {
        this.from = from;
        this.to = to;
        this.limit = limit;
    }

    static List<StreamEntry> read(
            NavigableMap<StreamId, StreamBlock> blocks, StreamId from, StreamId to, long limit, boolean backwards) {
        if (from.isAfter(to)) {
            return List.of();
        }
        StreamId firstBase = blocks.floorKey(from);
        NavigableMap<StreamId, StreamBlock> touched =
                blocks.subMap(firstBase == null ? from : firstBase, true, to, true);
        StreamRange range = new StreamRange(from, to, limit);
        Iterator<StreamBlock> remaining =
                (backwards ? touched.descendingMap() : touched).values().iterator();
        while (range.wantsMore() && remaining.hasNext()) {
            if (backwards) {
                range.collectBackwards(remaining.next());
            } else {
                range.collect(remaining.next());
            }
        }
        return range.entries;
    }

    private boolean wantsMore() {
        return entries.size() < limit;
    }

    private void collect(StreamBlock block) {
        StreamBlock.Reader reader = block.reader();
        for (boolean more = reader.advanceTo(from); more && !reader.id().isAfter(to); ) {
            entries.add(reader.entry());
            more = wantsMore() && reader.advance();
        }
    }

    /** Entries link only forwards, so a first pass notes where they start. */
    private void collectBackwards(StreamBlock block) {
        int[] positions = new int[block.size()];
        int count = 0;
        StreamBlock.Reader reader = block.reader();
        for (boolean more = reader.advanceTo(from); more && !reader.id().isAfter(to); more = reader.advance()) {
            positions[count++] = reader.position();
        }
        while (count > 0 && wantsMore()) {
            reader.moveTo(positions[--count]);
            entries.add(reader.entry());
        }
    }
}
