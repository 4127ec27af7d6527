package dev.lapse.bytes;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** A byte array that grows at its end. */
public final class Buffer {
    public static final int MAX_BYTES = Integer.MAX_VALUE - 16;

    private static final int SMALL_BYTES = 64 * 1024;
    private static final int DOUBLING_BYTES = 4 << 20;

    private @Nullable IntConsumer beforeGrowth;
    private @Nullable SpareArray spare;
    private int lastLength;
    private byte[] array;
    private int length;

    public Buffer() {
        this(64);
    }

    public Buffer(int capacity) {
        array = new byte[capacity];
    }

    /** The check is given each large capacity before it is taken, and refuses by throwing {@link NoRoomException}. */
    public void checkGrowthWith(IntConsumer check) {
        beforeGrowth = check;
    }

    /**
     * Large arrays go to the spare when the buffer is cleared, and come from there when it grows. Its owner answers for its
     * capacity, so it takes only one that its last contents half filled.
     */
    public void shareArraysThrough(SpareArray shared) {
        spare = shared;
    }

    public byte[] array() {
        return array;
    }

    public int length() {
        return length;
    }

    public boolean isEmpty() {
        return length == 0;
    }

    /** The contents, until the next change. */
    public Bytes view() {
        return Bytes.wrap(array, 0, length);
    }

    /** Adds {@code count} bytes for the caller to fill, and returns where they start in the new {@link #array()}. */
    public int extend(int count) {
        int start = length;
        if (count > array.length - start) {
            grow((long) start + count);
        }
        length = start + count;
        return start;
    }

    private void grow(long needed) {
        if (needed > MAX_BYTES) {
            throw new NoRoomException(needed);
        }
        long usual = array.length + (long) (array.length < DOUBLING_BYTES ? array.length : array.length / 2);
        // A little is likely to follow one large piece, and should not cost another copy.
        int capacity = (int) Math.min(MAX_BYTES, Math.max(needed + needed / 256, usual));
        if (beforeGrowth != null && capacity > SMALL_BYTES) {
            beforeGrowth.accept(capacity);
        }
        if (spare != null
                && capacity > SpareArray.MIN_BYTES
                && spare.length() >= needed
                && spare.length() / 2 <= lastLength) {
            byte[] larger = spare.take();
            System.arraycopy(array, 0, larger, 0, length);
            array = larger;
        } else {
            array = Arrays.copyOf(array, capacity);
        }
    }

    public Buffer put(int oneByte) {
        int at = extend(1);
        array[at] = (byte) oneByte;
        return this;
    }

    public Buffer put(byte[] source, int offset, int count) {
        int at = extend(count);
        System.arraycopy(source, offset, array, at, count);
        return this;
    }

    public Buffer put(byte[] source) {
        return put(source, 0, source.length);
    }

    public Buffer put(Bytes source) {
        return put(source.array(), source.offset(), source.length());
    }

    public Buffer put(String text) {
        return put(text.getBytes(UTF_8));
    }

    public Buffer putDecimal(long number) {
        if (number < 0) {
            return put(Long.toString(number));
        }
        int digits = Numbers.digitCount(number);
        int start = extend(digits);
        Numbers.writeDigits(number, array, start, digits);
        return this;
    }

    /** Opens a gap at {@code index} and fills it. */
    public void insert(int index, Bytes source) {
        int end = extend(source.length());
        System.arraycopy(array, index, array, index + source.length(), end - index);
        System.arraycopy(source.array(), source.offset(), array, index, source.length());
    }

    public void truncate(int newLength) {
        length = newLength;
    }

    /** Gives back its memory if most of that is unused. */
    public void shrink() {
        if (array.length > SMALL_BYTES && length < array.length / 4) {
            array = Arrays.copyOf(array, length + 64);
        }
    }

    public void dropFirst(int count) {
        length -= count;
        System.arraycopy(array, count, array, 0, length);
    }

    /** Empties the buffer, and gives its memory back if it has grown past {@code keptCapacity}. */
    public void clear(int keptCapacity) {
        lastLength = length;
        length = 0;
        if (array.length > keptCapacity) {
            if (spare != null) {
                spare.keep(array);
            }
            array = new byte[64];
        }
    }
}
