package dev.lapse.value.set;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Numbers;
import dev.lapse.store.Chunks;
import dev.lapse.value.layout.Element;
import dev.lapse.value.layout.PackedList;
import java.util.Arrays;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;

/**
 * A set of integers, in ascending order and each as wide as the widest needs. The first byte is that width, which tells
 * these bytes from a set's {@link PackedList}, whose first byte is zero.
 */
final class IntegerMembers implements Members.Small {
    private static final int MAX_MEMBERS = 512;
    private static final int OBJECT_BYTES = 24;

    private byte[] array;
    private int size;

    IntegerMembers() {
        this(new byte[] {1});
    }

    IntegerMembers(byte[] packed) {
        array = packed;
        size = (packed.length - 1) / width();
    }

    static boolean describes(byte[] packed) {
        return packed[0] != 0;
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public boolean contains(Bytes member) {
        return indexOf(member) >= 0;
    }

    @Override
    public boolean hasRoomFor(Bytes member) {
        return size < MAX_MEMBERS && Numbers.isLong(member);
    }

    @Override
    public boolean add(Bytes member) {
        long number = Numbers.parseLong(member);
        int found = search(number);
        if (found >= 0) {
            return false;
        }
        int index = -found - 1;
        makeRoomFor(number);
        System.arraycopy(array, start(index), array, start(index + 1), start(size) - start(index));
        write(array, index, number);
        size++;
        return true;
    }

    @Override
    public boolean remove(Bytes member) {
        int index = indexOf(member);
        if (index >= 0) {
            closeGap(index);
        }
        return index >= 0;
    }

    @Override
    public Bytes removeAt(int index) {
        Bytes member = Bytes.of(read(index));
        closeGap(index);
        return member;
    }

    @Override
    public IntFunction<Bytes> indexed() {
        return index -> Bytes.of(read(index));
    }

    @Override
    public Bytes packed() {
        return Bytes.wrap(array, 0, start(size));
    }

    @Override
    public long memoryBytes() {
        return OBJECT_BYTES + Element.memoryBytes(array);
    }

    @Override
    public String encoding() {
        return "intset";
    }

    @Override
    public Members copy(UnaryOperator<Chunks> copier) {
        return new IntegerMembers(Arrays.copyOf(array, start(size)));
    }

    private int indexOf(Bytes member) {
        return Numbers.isLong(member) ? search(Numbers.parseLong(member)) : -1;
    }

    /** Answers as {@link Arrays#binarySearch(long[], long)} does. */
    private int search(long number) {
        int low = 0;
        int high = size;
        while (low < high) {
            int middle = (low + high) >>> 1;
            long there = read(middle);
            if (there == number) {
                return middle;
            } else if (there < number) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return -low - 1;
    }

    private void makeRoomFor(long number) {
        int magnitudeBits = Long.SIZE - Long.numberOfLeadingZeros(number < 0 ? ~number : number);
        int neededWidth = magnitudeBits / Byte.SIZE + 1;
        if (neededWidth > width()) {
            byte[] wider = new byte[1 + (size + 1) * neededWidth];
            wider[0] = (byte) neededWidth;
            for (int index = 0; index < size; index++) {
                write(wider, index, read(index));
            }
            array = wider;
        } else if (start(size + 1) > array.length) {
            array = Arrays.copyOf(array, start(size + 1 + size / 4));
        }
    }

    private void closeGap(int index) {
        System.arraycopy(array, start(index + 1), array, start(index), start(size) - start(index + 1));
        size--;
    }

    private int width() {
        return array[0];
    }

    private int start(int index) {
        return 1 + index * width();
    }

    private long read(int index) {
        int start = start(index);
        long number = array[start];
        for (int at = start + 1; at < start + width(); at++) {
            number = number << Byte.SIZE | (array[at] & 0xff);
        }
        return number;
    }

    private static void write(byte[] target, int index, long number) {
        int width = target[0];
        for (int i = 0; i < width; i++) {
            target[(index + 1) * width - i] = (byte) (number >> (i * Byte.SIZE));
        }
    }
}
