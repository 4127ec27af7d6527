package dev.lapse.value.list;

import dev.lapse.bytes.Bytes;
import dev.lapse.resp.Reply;
import dev.lapse.value.Value;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Some elements of a list in one array: all of a small list, or a copy of one chunk of a large one.
 *
 * <p>A count of two bytes comes first. Each element has its length before it and after it, so a run is read from either
 * end. A length is one byte, or a mark on the outside and four bytes. A <em>position</em> is where an element starts.
 */
final class ListRun {
    static final int FIRST = 2;

    private static final int LONG_MARK = 0xff;
    private static final int LONG_LENGTH_BYTES = 1 + Integer.BYTES;

    private byte[] array;
    private ByteBuffer view;
    private int end;

    ListRun() {
        this(Bytes.wrap(new byte[FIRST]));
    }

    /** Takes over an array that starts with the {@link #bytes()} of a run. */
    ListRun(Bytes packed) {
        array = packed.array();
        view = viewOf(array);
        end = packed.length();
    }

    static int encodedBytes(int length) {
        return length + 2 * lengthBytes(length);
    }

    static int lengthBytes(int length) {
        return length < LONG_MARK ? 1 : LONG_LENGTH_BYTES;
    }

    /** Of the element that starts here. */
    static int lengthAfter(ByteBuffer bytes, int position) {
        int length = bytes.get(position) & 0xff;
        return length < LONG_MARK ? length : bytes.getInt(position + 1);
    }

    /** Of the element that ends here. */
    static int lengthBefore(ByteBuffer bytes, int position) {
        int length = bytes.get(position - 1) & 0xff;
        return length < LONG_MARK ? length : bytes.getInt(position - LONG_LENGTH_BYTES);
    }

    static void write(Bytes element, ByteBuffer bytes, int position) {
        int length = element.length();
        int last = position + encodedBytes(length) - 1;
        byte first = (byte) Math.min(length, LONG_MARK);
        bytes.put(position, first).put(last, first);
        if (length >= LONG_MARK) {
            bytes.putInt(position + 1, length).putInt(last - Integer.BYTES, length);
        }
        element.copyTo(bytes, position + lengthBytes(length));
    }

    int size() {
        return view.getChar(0);
    }

    void setSize(int size) {
        view.putChar(0, (char) size);
    }

    int end() {
        return end;
    }

    int next(int position) {
        return position + encodedBytes(lengthAfter(view, position));
    }

    int previous(int position) {
        return position - encodedBytes(lengthBefore(view, position));
    }

    /** The index may be the size, whose position is the end. */
    int positionOf(int index) {
        boolean forwards = index <= size() / 2;
        int position = forwards ? FIRST : end;
        for (int steps = forwards ? index : size() - index; steps > 0; steps--) {
            position = forwards ? next(position) : previous(position);
        }
        return position;
    }

    Bytes get(int position) {
        // This is the inner loop of a range, and the array is quicker than its view.
        int length = array[position] & 0xff;
        return length < LONG_MARK
                ? Bytes.wrap(array, position + 1, length)
                : Bytes.wrap(array, position + LONG_LENGTH_BYTES, view.getInt(position + 1));
    }

    /** Replies with so many elements from a position on, or with the rest if they are fewer. Returns how many. */
    int replyWith(int from, long most, Reply reply) {
        int count = 0;
        for (int position = from; count < most && position < end; count++) {
            Bytes element = get(position);
            reply.bulk(element);
            position += encodedBytes(element.length());
        }
        return count;
    }

    /** Puts the element, which must not look into this run, before the one at the position. */
    void insert(int position, Bytes element) {
        int bytes = encodedBytes(element.length());
        if (bytes > array.length - end) {
            array = Arrays.copyOf(array, end + bytes + Math.min(end / 2, Value.MAX_PACKED_BYTES));
            view = viewOf(array);
        }
        System.arraycopy(array, position, array, position + bytes, end - position);
        end += bytes;
        write(element, view, position);
        setSize(size() + 1);
    }

    /** Removes the {@code count} elements between two positions. */
    void remove(int from, int to, int count) {
        System.arraycopy(array, to, array, from, end - to);
        end -= to - from;
        setSize(size() - count);
    }

    void remove(int position) {
        remove(position, next(position), 1);
    }

    Bytes bytes() {
        return Bytes.wrap(array, 0, end);
    }

    ListRun copy() {
        return new ListRun(bytes().copy());
    }

    private static ByteBuffer viewOf(byte[] array) {
        return ByteBuffer.wrap(array).order(ByteOrder.LITTLE_ENDIAN);
    }
}
