package dev.lapse.value.list;

import dev.lapse.bytes.Bytes;
import dev.lapse.resp.Reply;
import dev.lapse.store.ChunkPool;
import dev.lapse.store.Chunks;
import dev.lapse.value.Value;
import dev.lapse.value.Walk;
import dev.lapse.value.layout.PackedList;
import java.util.Collections;
import java.util.Iterator;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A list: one {@link ListRun} while it is small, which is its packed form, and {@link ListChunks} beyond that. An edit
 * in the middle copies a chunk out as a run, and writes it back.
 */
public final class ListValue implements Value {
    /** An end of a list, or a side of an element. */
    public enum End {
        LEFT,
        RIGHT
    }

    private static final int OBJECT_BYTES = 112;

    private final ChunkPool pool;

    /** The elements, unless they are in chunks. */
    private ListRun small;

    /** It stays, empty, when the list is packed again, since a stored value may gain no other chunks. */
    private @Nullable ListChunks large;

    public ListValue(ChunkPool pool) {
        this(pool, new ListRun());
    }

    private ListValue(ChunkPool pool, ListRun small) {
        this.pool = pool;
        this.small = small;
    }

    /** Takes the array over. */
    public static ListValue unpack(ChunkPool pool, byte[] packed) {
        return new ListValue(pool, new ListRun(Bytes.wrap(packed)));
    }

    public long size() {
        ListChunks chunked = chunked();
        return chunked == null ? small.size() : chunked.size();
    }

    public void push(End end, Bytes element) {
        ListChunks chunked = chunked();
        if (chunked != null) {
            chunked.push(end, element);
        } else if (fits(small.size() + 1, (long) small.end() + ListRun.encodedBytes(element.length()))) {
            small.insert(end == End.LEFT ? ListRun.FIRST : small.end(), element);
        } else {
            moveToChunks().push(end, element);
        }
    }

    /** Removes the element at one end of a list that is not empty. */
    public Bytes pop(End end) {
        ListChunks chunked = chunked();
        if (chunked != null) {
            Bytes element = chunked.pop(end);
            packIfSmall(chunked);
            return element;
        }
        int position = end == End.LEFT ? ListRun.FIRST : small.previous(small.end());
        Bytes element = small.get(position).copy();
        small.remove(position);
        return element;
    }

    /** Removes {@code count} elements, at most all of them, from one end. */
    public void drop(End end, long count) {
        ListChunks chunked = chunked();
        if (chunked != null) {
            chunked.drop(end, count);
            packIfSmall(chunked);
        } else if (end == End.LEFT) {
            small.remove(ListRun.FIRST, small.positionOf((int) count), (int) count);
        } else {
            small.remove(small.positionOf(small.size() - (int) count), small.end(), (int) count);
        }
    }

    /** The elements in turn, starting at one end. */
    public Iterator<Bytes> from(End end) {
        return end == End.LEFT ? from(0) : new Leftwards();
    }

    /** The elements from an index rightwards. The index is reached from the nearer end. */
    public Iterator<Bytes> from(long index) {
        return index < size() ? new Rightwards(locate(index)) : Collections.emptyIterator();
    }

    /** Replies with an array of the elements from an index on. There must be so many. */
    public void replyWith(long index, long count, Reply reply) {
        reply.array(count);
        if (count > 0) {
            Spot start = locate(index, true);
            long left = count - start.run.replyWith(start.position, count, reply);
            for (int place = start.place + 1; left > 0; place++) {
                left -= read(place, true).replyWith(ListRun.FIRST, left, reply);
            }
        }
    }

    public Walk walk() {
        if (size() == 0) {
            return visitor -> false;
        }
        Rightwards elements = new Rightwards(locate(0));
        return visitor -> {
            visitor.visit(elements.next(), Walk.NO_NUMBER, Bytes.EMPTY);
            if (elements.position == elements.run.end() && large != null && large.places() > 0) {
                large.pass(elements.place);
            }
            return elements.hasNext();
        };
    }

    public void set(long index, Bytes element) {
        Spot spot = locate(index);
        spot.run.remove(spot.position);
        spot.run.insert(spot.position, element);
        write(spot.place, spot.run);
        tidyAround(spot.place, spot.place + 1);
    }

    /** Inserts on one side of the leftmost element that equals the pivot, and tells whether there is one. */
    public boolean insertBeside(Bytes pivot, End side, Bytes element) {
        for (int place = 0; place < places(); place++) {
            ListRun run = read(place);
            for (int at = ListRun.FIRST; at < run.end(); at = run.next(at)) {
                if (run.get(at).equals(pivot)) {
                    run.insert(side == End.LEFT ? at : run.next(at), element);
                    int placesBefore = places();
                    write(place, run);
                    tidyAround(place, place + 1 + places() - placesBefore);
                    return true;
                }
            }
        }
        return false;
    }

    /** Removes up to {@code limit} equal elements, those nearest to one end first, and returns how many. */
    public long remove(End end, Bytes element, long limit) {
        long removed = 0;
        int firstChanged = places();
        int lastChanged = 0;
        for (int left = places(); left > 0 && removed < limit; left--) {
            int place = end == End.LEFT ? places() - left : left - 1;
            ListRun run = read(place);
            int matches = removeMatches(run, end, element, limit - removed);
            if (matches > 0) {
                write(place, run);
                removed += matches;
                firstChanged = Math.min(firstChanged, place);
                lastChanged = Math.max(lastChanged, place);
            }
        }
        tidyAround(firstChanged, lastChanged + 1);
        return removed;
    }

    @Override
    public boolean isExhausted() {
        return size() == 0;
    }

    @Override
    public @Nullable Bytes packed() {
        return chunked() == null ? small.bytes() : null;
    }

    @Override
    public long memoryBytes() {
        return OBJECT_BYTES + small.end() + (large == null ? 0 : large.memoryBytes());
    }

    @Override
    public void forEachChunks(Consumer<Chunks> visitor) {
        if (large != null) {
            visitor.accept(large.chunks);
        }
    }

    @Override
    public long elementCount() {
        return size();
    }

    @Override
    public String encoding() {
        return chunked() == null ? "listpack" : "quicklist";
    }

    @Override
    public ListValue copy(UnaryOperator<Chunks> copier) {
        ListValue copy = new ListValue(pool, small.copy());
        ListChunks chunked = chunked();
        copy.large = chunked == null ? null : chunked.copy(copier);
        return copy;
    }

    private static boolean fits(long elements, long bytes) {
        return elements <= PackedList.MAX_ENTRIES && bytes <= MAX_PACKED_BYTES;
    }

    private static int removeMatches(ListRun run, End end, Bytes element, long limit) {
        int removed = 0;
        int at = end == End.LEFT ? ListRun.FIRST : run.end();
        for (int left = run.size(); left > 0 && removed < limit; left--) {
            at = end == End.LEFT ? at : run.previous(at);
            if (run.get(at).equals(element)) {
                run.remove(at);
                removed++;
            } else if (end == End.LEFT) {
                at = run.next(at);
            }
        }
        return removed;
    }

    private @Nullable ListChunks chunked() {
        return large != null && large.places() > 0 ? large : null;
    }

    private ListChunks moveToChunks() {
        if (large == null) {
            large = new ListChunks(new Chunks(pool));
        }
        large.insert(0, small);
        small = new ListRun();
        return large;
    }

    /** At half the limits, so that a size which hovers does not change the form again and again. */
    private void packIfSmall(ListChunks chunked) {
        if (chunked.size() > PackedList.MAX_ENTRIES / 2 || chunked.places() > 4) {
            return;
        }
        if (fits(
                0,
                2
                        * IntStream.range(0, chunked.places())
                                .mapToLong(chunked::bytesAt)
                                .sum())) {
            ListRun all = new ListRun();
            from(End.LEFT).forEachRemaining(element -> all.insert(all.end(), element));
            chunked.drop(End.LEFT, chunked.size());
            small = all;
        }
    }

    private void tidyAround(int fromPlace, int toPlace) {
        ListChunks chunked = chunked();
        if (chunked != null) {
            chunked.mergeAround(fromPlace, toPlace);
            packIfSmall(chunked);
        }
    }

    private int places() {
        ListChunks chunked = chunked();
        return chunked == null ? 1 : chunked.places();
    }

    private ListRun read(int place) {
        return read(place, false);
    }

    private ListRun read(int place, boolean borrowed) {
        ListChunks chunked = chunked();
        return chunked == null ? small : chunked.read(place, borrowed);
    }

    private void write(int place, ListRun run) {
        ListChunks chunked = chunked();
        if (chunked != null) {
            chunked.write(place, run);
        } else if (!fits(run.size(), run.end())) {
            moveToChunks();
        }
    }

    private record Spot(int place, ListRun run, int position) {}

    private Spot locate(long index) {
        return locate(index, false);
    }

    private Spot locate(long index, boolean borrowed) {
        ListChunks chunked = chunked();
        int place = 0;
        long first = 0;
        if (chunked != null && index > chunked.size() / 2) {
            for (place = chunked.places(), first = chunked.size(); first > index; ) {
                first -= chunked.countAt(--place);
            }
        } else if (chunked != null) {
            while (first + chunked.countAt(place) <= index) {
                first += chunked.countAt(place++);
            }
        }
        ListRun run = read(place, borrowed);
        return new Spot(place, run, run.positionOf((int) (index - first)));
    }

    private final class Rightwards implements Iterator<Bytes> {
        int place;
        ListRun run;
        int position;

        Rightwards(Spot start) {
            place = start.place;
            run = start.run;
            position = start.position;
        }

        @Override
        public boolean hasNext() {
            return position < run.end() || place + 1 < places();
        }

        @Override
        public Bytes next() {
            if (position == run.end()) {
                run = read(++place);
                position = ListRun.FIRST;
            }
            Bytes element = run.get(position);
            position += ListRun.encodedBytes(element.length());
            return element;
        }
    }

    private final class Leftwards implements Iterator<Bytes> {
        private int place = places() - 1;
        private ListRun run = read(place);
        private int position = run.end();

        @Override
        public boolean hasNext() {
            return position > ListRun.FIRST || place > 0;
        }

        @Override
        public Bytes next() {
            if (position == ListRun.FIRST) {
                run = read(--place);
                position = run.end();
            }
            position = run.previous(position);
            return run.get(position);
        }
    }
}
