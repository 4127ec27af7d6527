package dev.lapse.value.list;

import dev.lapse.bytes.Bytes;
import dev.lapse.store.Chunks;
import dev.lapse.store.Directory;
import java.nio.ByteBuffer;
import java.util.function.UnaryOperator;

/**
 * The elements of a large list, laid out in each chunk as in a {@link ListRun}.
 *
 * <p>A chunk starts with where its elements begin and end. It can have room on either side, so pushing and popping move
 * nothing. No chunk is empty. A <em>place</em> is a chunk's index in the list, from the left.
 */
final class ListChunks {
    private static final int END_AT = Integer.BYTES;
    private static final int HEADER_BYTES = 2 * Integer.BYTES;
    private static final int MAX_BYTES = Chunks.capacityFor(4000) - HEADER_BYTES;
    private static final int MIN_BYTES = 256;
    private static final int OBJECT_BYTES = 48;

    final Chunks chunks;

    /** Two ints for each place, from {@link #head} on: the chunk's number, and how many elements it has. */
    private Directory directory = new Directory();

    private int head;
    private int places;
    private long size;

    ListChunks(Chunks chunks) {
        this.chunks = chunks;
    }

    long size() {
        return size;
    }

    int places() {
        return places;
    }

    int countAt(int place) {
        return directory.get(indexOf(place) + 1);
    }

    /** What the elements of a chunk take. */
    int bytesAt(int place) {
        ByteBuffer page = chunks.page(chunkAt(place));
        int start = chunks.start(chunkAt(place));
        return page.getInt(start + END_AT) - page.getInt(start);
    }

    void push(ListValue.End end, Bytes element) {
        int bytes = ListRun.encodedBytes(element.length());
        if (places == 0 || !tryToPush(end, element, bytes)) {
            openChunk(end, bytes);
            tryToPush(end, element, bytes);
        }
    }

    Bytes pop(ListValue.End end) {
        int place = outermost(end);
        int chunk = chunkAt(place);
        boolean last = countAt(place) == 1;
        ByteBuffer page = last ? chunks.page(chunk) : chunks.edit(chunk);
        int start = chunks.start(chunk);
        boolean left = end == ListValue.End.LEFT;
        int edgeAt = left ? start : start + END_AT;
        int edge = start + page.getInt(edgeAt);
        int length = left ? ListRun.lengthAfter(page, edge) : ListRun.lengthBefore(page, edge);
        int lengthBytes = ListRun.lengthBytes(length);
        Bytes element = chunks.copyOut(page, left ? edge + lengthBytes : edge - lengthBytes - length, length);
        if (last) {
            removePlace(place);
        } else {
            page.putInt(edgeAt, edge - start + (left ? 1 : -1) * ListRun.encodedBytes(length));
            count(place, -1);
        }
        return element;
    }

    /** Removes so many elements, at most all of them, from one end. */
    void drop(ListValue.End end, long count) {
        long left = count;
        while (left > 0 && left >= countAt(outermost(end))) {
            left -= countAt(outermost(end));
            removePlace(outermost(end));
        }
        if (left == 0) {
            return;
        }
        int place = outermost(end);
        ByteBuffer page = chunks.edit(chunkAt(place));
        int start = chunks.start(chunkAt(place));
        int edgeAt = end == ListValue.End.LEFT ? start : start + END_AT;
        int edge = start + page.getInt(edgeAt);
        for (int i = 0; i < left; i++) {
            edge += end == ListValue.End.LEFT
                    ? ListRun.encodedBytes(ListRun.lengthAfter(page, edge))
                    : -ListRun.encodedBytes(ListRun.lengthBefore(page, edge));
        }
        page.putInt(edgeAt, edge - start);
        count(place, (int) -left);
    }

    /** A copy of a chunk's elements. */
    ListRun read(int place) {
        return read(place, false);
    }

    /** A borrowed one holds until the next is read. */
    ListRun read(int place, boolean borrowed) {
        ByteBuffer page = chunks.page(chunkAt(place));
        int start = chunks.start(chunkAt(place));
        // The bytes before the first element only make room for the count.
        int from = start + page.getInt(start) - ListRun.FIRST;
        int length = ListRun.FIRST + bytesAt(place);
        ListRun run = new ListRun(borrowed ? chunks.lendOut(page, from, length) : chunks.copyOut(page, from, length));
        run.setSize(countAt(place));
        return run;
    }

    /** Replaces a chunk with as many as these elements need, which may be none. */
    void write(int place, ListRun run) {
        removePlace(place);
        insert(place, run);
    }

    /** Adds chunks for these elements, before the one at the place. */
    void insert(int place, ListRun run) {
        int next = place;
        for (int from = ListRun.FIRST, to = from; from < run.end(); from = to) {
            int count = 0;
            do {
                to = run.next(to);
                count++;
            } while (to < run.end() && run.next(to) - from <= MAX_BYTES);
            int chunk = chunks.add(HEADER_BYTES + to - from);
            setEdges(chunk, HEADER_BYTES, HEADER_BYTES + to - from);
            run.bytes().slice(from, to).copyTo(chunks.page(chunk), chunks.start(chunk) + HEADER_BYTES);
            insertPlace(next++, chunk, count);
        }
    }

    /** Joins neighbours that fit in one chunk, among these places and the two next to them. */
    void mergeAround(int from, int to) {
        for (int place = Math.min(to, places - 1); place >= Math.max(1, from); place--) {
            if ((long) bytesAt(place - 1) + bytesAt(place) <= MAX_BYTES) {
                ListRun joined = read(place - 1);
                ListRun right = read(place);
                for (int at = ListRun.FIRST; at < right.end(); at = right.next(at)) {
                    joined.insert(joined.end(), right.get(at));
                }
                removePlace(place);
                write(place - 1, joined);
            }
        }
    }

    void pass(int place) {
        chunks.pass(chunkAt(place));
    }

    long memoryBytes() {
        return OBJECT_BYTES + directory.memoryBytes() + chunks.memoryBytes();
    }

    ListChunks copy(UnaryOperator<Chunks> copier) {
        ListChunks copy = new ListChunks(copier.apply(chunks));
        copy.directory = directory.copy();
        copy.head = head;
        copy.places = places;
        copy.size = size;
        return copy;
    }

    private int chunkAt(int place) {
        return directory.get(indexOf(place));
    }

    private int indexOf(int place) {
        return 2 * (head + place);
    }

    private void count(int place, int change) {
        directory.add(indexOf(place) + 1, change);
        size += change;
    }

    private int outermost(ListValue.End end) {
        return end == ListValue.End.LEFT ? 0 : places - 1;
    }

    private boolean tryToPush(ListValue.End end, Bytes element, int bytes) {
        int place = outermost(end);
        int chunk = chunkAt(place);
        int capacity = chunks.capacity(chunk);
        // A long element stays alone, or reading its neighbours would copy it too.
        if (capacity > HEADER_BYTES + MAX_BYTES && countAt(place) > 0) {
            return false;
        }
        ByteBuffer page = chunks.edit(chunk);
        int start = chunks.start(chunk);
        int edgeAt = end == ListValue.End.LEFT ? start : start + END_AT;
        int edge = page.getInt(edgeAt);
        int moved = end == ListValue.End.LEFT ? edge - bytes : edge + bytes;
        if (moved < HEADER_BYTES || moved > capacity) {
            return false;
        }
        ListRun.write(element, page, start + Math.min(edge, moved));
        page.putInt(edgeAt, moved);
        count(place, 1);
        return true;
    }

    /** Chunks grow with the list, so that a short one has little room to spare. */
    private void openChunk(ListValue.End end, int elementBytes) {
        if (places > 0 && bytesAt(outermost(end)) < chunks.capacity(chunkAt(outermost(end))) / 4 * 3) {
            write(outermost(end), read(outermost(end)));
        }
        int usual = (int) Math.max(MIN_BYTES, Math.min(MAX_BYTES, chunks.memoryBytes() / 4));
        int chunk =
                chunks.add(HEADER_BYTES + (elementBytes > usual ? elementBytes : usual / elementBytes * elementBytes));
        int edge = end == ListValue.End.LEFT ? chunks.capacity(chunk) : HEADER_BYTES;
        setEdges(chunk, edge, edge);
        insertPlace(end == ListValue.End.LEFT ? 0 : places, chunk, 0);
    }

    private void setEdges(int chunk, int from, int to) {
        chunks.edit(chunk).putInt(chunks.start(chunk), from).putInt(chunks.start(chunk) + END_AT, to);
    }

    /** Whichever side of the directory is shorter moves. */
    private void insertPlace(int place, int chunk, int count) {
        if (head == 0 || indexOf(places) == directory.length()) {
            centre();
        }
        if (place < places / 2) {
            directory.move(indexOf(0), indexOf(-1), 2 * place);
            head--;
        } else {
            directory.move(indexOf(place), indexOf(place + 1), 2 * (places - place));
        }
        directory.set(indexOf(place), chunk);
        directory.set(indexOf(place) + 1, count);
        places++;
        size += count;
    }

    private void removePlace(int place) {
        size -= countAt(place);
        chunks.remove(chunkAt(place));
        places--;
        if (place < places / 2) {
            directory.move(indexOf(0), indexOf(1), 2 * place);
            head++;
        } else {
            directory.move(indexOf(place + 1), indexOf(place), 2 * (places - place));
        }
        if (directory.length() > 16 * (places + 2)) {
            centre();
        }
    }

    private void centre() {
        int margin = 2 + places / 2;
        Directory centred = new Directory();
        centred.resize(2 * (places + 2 * margin));
        for (int i = 0; i < 2 * places; i++) {
            centred.set(2 * margin + i, directory.get(indexOf(0) + i));
        }
        directory = centred;
        head = margin;
    }
}
