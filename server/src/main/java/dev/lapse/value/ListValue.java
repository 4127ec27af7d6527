package dev.lapse.value;

import dev.lapse.bytes.Bytes;
import dev.lapse.value.ChunkIterators.Leftwards;
import dev.lapse.value.ChunkIterators.Rightwards;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * A list, as a deque of packed chunks. A small list is one chunk, and that chunk is its packed form.
 *
 * <p>No chunk is empty, and only a chunk of one element is ever over the limits. An edit in the middle lifts chunks off
 * one end until it reaches its place, and then puts them back. That costs no more than walking there, and putting back
 * is the one place where chunks are split and merged.
 */
public final class ListValue implements Value {
    /** An end of a list, or a side of an element. */
    public enum End {
        LEFT,
        RIGHT
    }

    /** A change at the left of a chunk moves the rest of it. */
    private static final int MAX_CHUNK_BYTES = 4096;

    private static final int OBJECT_BYTES = 80;
    private static final int SLOT_BYTES = 6;

    private final ArrayDeque<PackedList> chunks = new ArrayDeque<>(2);
    private @Nullable Trail trail;
    private long size;
    private long chunkBytes;

    public ListValue() {}

    /** Takes the array over. */
    static ListValue unpack(byte[] packed) {
        ListValue list = new ListValue();
        list.putBack(End.RIGHT, new PackedList(packed));
        return list;
    }

    public long size() {
        return size;
    }

    public void push(End end, Bytes element) {
        PackedList chunk = chunks.isEmpty() ? link(end, new PackedList()) : outermost(end);
        if (!fits(chunk.size() + 1, (long) chunk.end() + Element.encodedBytes(element.length()))) {
            chunk = openChunk(end);
        }
        chunkBytes -= chunk.memoryBytes();
        chunk.insert(end == End.LEFT ? PackedList.FIRST : chunk.end(), element);
        chunkBytes += chunk.memoryBytes();
        size++;
    }

    /** Removes the element at one end of a list that is not empty. */
    public Bytes pop(End end) {
        PackedList chunk = outermost(end);
        int position = end == End.LEFT ? PackedList.FIRST : lastPosition(chunk);
        if (chunk.size() == 1) {
            return unlink(end).get(position);
        }
        Bytes element = chunk.get(position).copy();
        chunk.remove(position, 1);
        size--;
        return element;
    }

    /** Removes {@code count} elements, at most all of them, from one end. */
    public void drop(End end, long count) {
        long kept = size - count;
        while (size > kept && size - outermost(end).size() >= kept) {
            unlink(end);
        }
        int rest = (int) (size - kept);
        if (rest > 0) {
            PackedList chunk = outermost(end);
            chunk.remove(end == End.LEFT ? PackedList.FIRST : chunk.positionOf(chunk.size() - rest), rest);
            size = kept;
            forgetTrail();
        }
    }

    /** The elements in turn, starting at one end. */
    public Iterator<Bytes> from(End end) {
        return end == End.LEFT ? new Rightwards(chunks.iterator(), 0) : new Leftwards(chunks.descendingIterator());
    }

    /** The elements from an index rightwards. The index is reached from the nearer end. */
    public Iterator<Bytes> from(long index) {
        if (nearerEnd(index) == End.LEFT) {
            return new Rightwards(chunks.iterator(), index);
        }
        Deque<PackedList> last = new ArrayDeque<>(2);
        long start = size;
        for (Iterator<PackedList> back = chunks.descendingIterator(); start > index; ) {
            last.addFirst(back.next());
            start -= last.getFirst().size();
        }
        return new Rightwards(last.iterator(), index - start);
    }

    public void set(long index, Bytes element) {
        End end = nearerEnd(index);
        long inwards = end == End.LEFT ? index : size - 1 - index;
        Deque<PackedList> lifted = new ArrayDeque<>();
        while (inwards >= outermost(end).size()) {
            inwards -= lift(end, lifted).size();
        }
        PackedList chunk = unlink(end);
        chunk.replace(chunk.positionOf((int) (end == End.LEFT ? inwards : chunk.size() - 1 - inwards)), element);
        // The copy lets go of the room that a long element took.
        lifted.push(chunk.copy());
        putBack(end, lifted);
    }

    /** Inserts on one side of the leftmost element that equals the pivot, and tells whether there is one. */
    public boolean insertBeside(Bytes pivot, End side, Bytes element) {
        Deque<PackedList> lifted = new ArrayDeque<>();
        int position = PackedList.ABSENT;
        while (position == PackedList.ABSENT && !chunks.isEmpty()) {
            PackedList chunk = lift(End.LEFT, lifted);
            position = chunk.find(pivot, 1);
            if (position != PackedList.ABSENT) {
                chunk.insert(side == End.LEFT ? position : chunk.next(position), element);
            }
        }
        putBack(End.LEFT, lifted);
        return position != PackedList.ABSENT;
    }

    /** Removes up to {@code limit} equal elements, those nearest to one end first, and returns how many. */
    public long remove(End end, Bytes element, long limit) {
        Deque<PackedList> lifted = new ArrayDeque<>();
        long removed = 0;
        while (removed < limit && !chunks.isEmpty()) {
            PackedList chunk = lift(end, lifted);
            int matches = count(chunk, element);
            int doomed = (int) Math.min(matches, limit - removed);
            removeMatches(chunk, element, end == End.LEFT ? 0 : matches - doomed, doomed);
            removed += doomed;
        }
        putBack(end, lifted);
        return removed;
    }

    @Override
    public boolean isExhausted() {
        return size == 0;
    }

    @Override
    public @Nullable Bytes packed() {
        return chunks.size() == 1 ? chunks.getFirst().packed() : null;
    }

    @Override
    public long memoryBytes() {
        return OBJECT_BYTES + (long) SLOT_BYTES * chunks.size() + chunkBytes + (trail == null ? 0 : Trail.BYTES);
    }

    @Override
    public String encoding() {
        return chunks.size() > 1 || chunkBytes > 2 * MAX_CHUNK_BYTES ? "quicklist" : "listpack";
    }

    @Override
    public ListValue copy() {
        ListValue copy = new ListValue();
        chunks.forEach(chunk -> copy.link(End.RIGHT, chunk.copy()));
        return copy;
    }

    private static boolean fits(int elements, long bytes) {
        return elements == 1 || (elements <= PackedList.MAX_ENTRIES && bytes <= MAX_CHUNK_BYTES);
    }

    /** Starts a chunk beyond a full one, which gives up its spare room. The new one is likely to grow as large. */
    private PackedList openChunk(End end) {
        PackedList full = outermost(end);
        if (full.size() == 1) {
            return link(end, new PackedList());
        }
        if (full.hasSpareRoom()) {
            link(end, unlink(end).copy());
        }
        return link(end, new PackedList(Math.min(full.end(), MAX_PACKED_BYTES)));
    }

    private static int count(PackedList chunk, Bytes element) {
        int matches = 0;
        for (int at = PackedList.FIRST; at < chunk.end(); at = chunk.next(at)) {
            matches += chunk.matches(at, element) ? 1 : 0;
        }
        return matches;
    }

    /** Passes over the first {@code spared} matches and removes the next {@code doomed}. */
    private static void removeMatches(PackedList chunk, Bytes element, int spared, int doomed) {
        int seen = 0;
        for (int at = PackedList.FIRST; seen < spared + doomed; ) {
            if (chunk.matches(at, element) && seen++ >= spared) {
                chunk.remove(at, 1);
            } else {
                at = chunk.next(at);
            }
        }
    }

    /** A trail holds only for a chunk that nothing changes from the left, so not for a list's only one. */
    private int lastPosition(PackedList rightmost) {
        if (chunks.size() == 1) {
            return rightmost.positionOf(rightmost.size() - 1);
        }
        if (trail == null) {
            trail = new Trail();
        }
        return trail.lastPosition(rightmost);
    }

    private void forgetTrail() {
        if (chunks.size() <= 1) {
            trail = null;
        } else if (trail != null) {
            trail.forget();
        }
    }

    private End nearerEnd(long index) {
        return index <= size / 2 ? End.LEFT : End.RIGHT;
    }

    private PackedList outermost(End end) {
        return end == End.LEFT ? chunks.getFirst() : chunks.getLast();
    }

    private PackedList link(End end, PackedList chunk) {
        if (end == End.LEFT) {
            chunks.addFirst(chunk);
        } else {
            chunks.addLast(chunk);
        }
        forgetTrail();
        size += chunk.size();
        chunkBytes += chunk.memoryBytes();
        return chunk;
    }

    private PackedList unlink(End end) {
        PackedList chunk = end == End.LEFT ? chunks.removeFirst() : chunks.removeLast();
        forgetTrail();
        size -= chunk.size();
        chunkBytes -= chunk.memoryBytes();
        return chunk;
    }

    private PackedList lift(End end, Deque<PackedList> lifted) {
        lifted.push(unlink(end));
        return lifted.getFirst();
    }

    private void putBack(End end, Deque<PackedList> lifted) {
        lifted.forEach(chunk -> putBack(end, chunk));
    }

    /** Pushing a chunk's elements one by one splits it if it is too full, and merges it if its neighbour has room. */
    private void putBack(End end, PackedList chunk) {
        if (chunk.size() > 0 && fits(chunk.size(), chunk.end()) && !neighbourHasRoom(end, chunk)) {
            link(end, chunk);
            return;
        }
        Iterator<PackedList> only = Collections.singleton(chunk).iterator();
        Iterator<Bytes> elements = end == End.LEFT ? new Leftwards(only) : new Rightwards(only, 0);
        for (int left = chunk.size(); left > 0; left--) {
            push(end, elements.next());
        }
    }

    private boolean neighbourHasRoom(End end, PackedList chunk) {
        return !chunks.isEmpty()
                && fits(
                        outermost(end).size() + chunk.size(),
                        (long) outermost(end).end() + chunk.end());
    }
}
