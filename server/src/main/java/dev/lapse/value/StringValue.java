package dev.lapse.value;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Numbers;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A string that is too long for a record or is edited in place. Other strings never become objects. */
public final class StringValue implements Value {
    /** How far a command may grow a string: well within an array, with room for the spare bytes that it keeps. */
    public static final int MAX_BYTES = 1 << 30;

    private static final int MAX_SPARE_BYTES = 1 << 20;
    private static final int OBJECT_BYTES = 40;

    private byte[] array;
    private int length;

    public StringValue() {
        this(new byte[0]);
    }

    private StringValue(byte[] array) {
        this.array = array;
        this.length = array.length;
    }

    /** Takes the array over. */
    public static StringValue unpack(byte[] array) {
        return new StringValue(array);
    }

    public int length() {
        return length;
    }

    /** The bytes themselves, to read or change up to {@link #length()}. Growing may replace the array. */
    public byte[] array() {
        return array;
    }

    public Bytes view() {
        return Bytes.wrap(array, 0, length);
    }

    /** Pads with zero bytes to at least this length. */
    public void growTo(int wanted) {
        if (wanted > array.length) {
            // Spare room makes repeated appends cheap, and is wasted on a string that is only being created.
            int spare = Math.min(length, Math.max(MAX_SPARE_BYTES, length / 8));
            array = Arrays.copyOf(array, wanted + spare);
        }
        length = Math.max(length, wanted);
    }

    public void write(int offset, Bytes source) {
        growTo(offset + source.length());
        System.arraycopy(source.array(), source.offset(), array, offset, source.length());
    }

    /** Becomes a copy of the source, which must not look into this string. */
    void replace(Bytes source) {
        array = source.toArray();
        length = array.length;
    }

    @Override
    public boolean isExhausted() {
        return false;
    }

    @Override
    public @Nullable Bytes packed() {
        return length <= MAX_PACKED_BYTES ? view() : null;
    }

    @Override
    public long memoryBytes() {
        return OBJECT_BYTES + (long) array.length;
    }

    @Override
    public String encoding() {
        if (Numbers.isLong(view())) {
            return "int";
        }
        return length <= 44 ? "embstr" : "raw";
    }

    @Override
    public StringValue copy() {
        return new StringValue(Arrays.copyOf(array, length));
    }
}
