package dev.lapse.value.layout;

import dev.lapse.bytes.Bytes;
import dev.lapse.value.Value;
import java.util.Arrays;

/**
 * A short run of byte strings in one array: a big-endian count of two bytes, then each {@link Element}.
 *
 * <p>A <em>position</em> is where an element starts, from {@link #FIRST} up to {@link #end()}. A change moves the
 * positions after it. Elements carry no backward link, which saves a byte on each, so going back walks from the start.
 */
public final class PackedList {
    public static final int FIRST = 2;
    public static final int ABSENT = -1;

    /** The most elements, or pairs of them, that a collection keeps packed. */
    public static final int MAX_ENTRIES = 128;

    private static final int OBJECT_BYTES = 24;

    private byte[] array;
    private int end;

    public PackedList() {
        array = new byte[64];
        end = FIRST;
    }

    /** Takes over an array that holds the {@link #bytes()} of a list. */
    public PackedList(byte[] packed) {
        array = packed;
        end = packed.length;
    }

    public int size() {
        return (array[0] & 0xff) << 8 | (array[1] & 0xff);
    }

    /** The position after the last element, which is also the length of {@link #bytes()}. */
    public int end() {
        return end;
    }

    public int next(int position) {
        return Element.end(array, position);
    }

    public int skip(int position, int count) {
        int at = position;
        for (int i = 0; i < count; i++) {
            at = next(at);
        }
        return at;
    }

    public int positionOf(int index) {
        return skip(FIRST, index);
    }

    /** Every element's position, for going backwards or for picking many. */
    public int[] positions() {
        int[] positions = new int[size()];
        for (int i = 0, at = FIRST; i < positions.length; i++, at = next(at)) {
            positions[i] = at;
        }
        return positions;
    }

    public Bytes get(int position) {
        return Element.read(array, position);
    }

    public boolean matches(int position, Bytes wanted) {
        return Element.matches(array, position, wanted);
    }

    /** The first position that holds the element, looking at one in every {@code stride}, or {@link #ABSENT}. */
    public int find(Bytes wanted, int stride) {
        for (int at = FIRST; at < end; at = skip(at, stride)) {
            if (matches(at, wanted)) {
                return at;
            }
        }
        return ABSENT;
    }

    /** Whether the list would still fit in a record with so many more bytes. */
    public boolean hasRoomFor(long moreBytes) {
        return end + moreBytes <= Value.MAX_PACKED_BYTES;
    }

    public void add(Bytes element) {
        insert(end, element);
    }

    /** Puts the element, which must not look into this list, before the one at the position. */
    public void insert(int position, Bytes element) {
        resize(position, position, Element.encodedBytes(element.length()));
        Element.write(element, array, position);
        setSize(size() + 1);
    }

    public void replace(int position, Bytes element) {
        resize(position, next(position), Element.encodedBytes(element.length()));
        Element.write(element, array, position);
    }

    /** Removes {@code count} elements. The one after them takes the position. */
    public void remove(int position, int count) {
        resize(position, skip(position, count), 0);
        setSize(size() - count);
    }

    public Bytes bytes() {
        return Bytes.wrap(array, 0, end);
    }

    public long memoryBytes() {
        return OBJECT_BYTES + Element.memoryBytes(array);
    }

    /** A copy with no spare room. */
    public PackedList copy() {
        return new PackedList(Arrays.copyOf(array, end));
    }

    private void setSize(int size) {
        array[0] = (byte) (size >> 8);
        array[1] = (byte) size;
    }

    private void resize(int from, int to, int newBytes) {
        int newEnd = end + newBytes - (to - from);
        if (newEnd == end) {
            return;
        }
        if (newEnd > array.length) {
            array = Arrays.copyOf(array, newEnd + Math.min(end / 2, Value.MAX_PACKED_BYTES));
        }
        if (to < end) {
            System.arraycopy(array, to, array, from + newBytes, end - to);
        }
        end = newEnd;
    }
}
