package dev.lapse.value;

import dev.lapse.bytes.Bytes;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** The two ways through the elements of a list's chunks, none of which is empty. */
final class ChunkIterators {
    private ChunkIterators() {}

    static final class Rightwards implements Iterator<Bytes> {
        private final Iterator<PackedList> chunks;
        private @Nullable PackedList chunk;
        private int position;

        Rightwards(Iterator<PackedList> chunks, long skipped) {
            this.chunks = chunks;
            for (long rest = skipped; rest > 0; rest -= chunk.size()) {
                chunk = chunks.next();
                position = rest < chunk.size() ? chunk.positionOf((int) rest) : chunk.end();
            }
        }

        @Override
        public boolean hasNext() {
            return (chunk != null && position < chunk.end()) || chunks.hasNext();
        }

        @Override
        public Bytes next() {
            if (chunk == null || position == chunk.end()) {
                chunk = chunks.next();
                position = PackedList.FIRST;
            }
            Bytes element = chunk.get(position);
            position = element.offset() + element.length();
            return element;
        }
    }

    static final class Leftwards implements Iterator<Bytes> {
        private final Iterator<PackedList> chunks;
        private @Nullable PackedList chunk;
        private int[] positions = {};
        private int left;

        Leftwards(Iterator<PackedList> chunks) {
            this.chunks = chunks;
        }

        @Override
        public boolean hasNext() {
            return left > 0 || chunks.hasNext();
        }

        @Override
        public Bytes next() {
            if (chunk == null || left == 0) {
                chunk = chunks.next();
                positions = chunk.positions();
                left = positions.length;
            }
            return chunk.get(positions[--left]);
        }
    }
}
