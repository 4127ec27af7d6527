package dev.lapse.rdb;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Numbers;
import java.io.IOException;

/** Walks one of the encodings that pack a collection into a single string. Every step is checked against its end. */
abstract class PackedElements implements Elements {
    static final int TERMINATOR = 0xff;
    static final int UNKNOWN_COUNT = 0xffff;

    private final RdbInput input;
    private final String name;
    private final Bytes blob;
    private int position;

    private PackedElements(RdbInput input, String name) throws IOException {
        this.input = input;
        this.name = name;
        this.blob = input.string();
    }

    /** Unlike other elements, these all stay valid. */
    @Override
    public abstract Bytes next() throws RdbFormatException;

    @Override
    public boolean hasNext() throws RdbFormatException {
        require(remaining() > 0);
        boolean ended = (blob.at(position) & 0xff) == TERMINATOR;
        require(!ended || remaining() == 1);
        return !ended;
    }

    final long nextLong() throws RdbFormatException {
        Bytes text = next();
        require(Numbers.isLong(text));
        return Numbers.parseLong(text);
    }

    final int totalBytes() {
        return blob.length();
    }

    final int remaining() {
        return blob.length() - position;
    }

    final void require(boolean condition) throws RdbFormatException {
        if (!condition) {
            throw input.fault(name + " is damaged");
        }
    }

    final int unsignedByte() throws RdbFormatException {
        require(remaining() > 0);
        return blob.at(position++) & 0xff;
    }

    /** A signed little-endian integer. */
    final long integer(int bytes) throws RdbFormatException {
        long value = 0;
        for (int i = 0; i < bytes; i++) {
            value = value >>> 8 | (long) unsignedByte() << 56;
        }
        return value >> (64 - 8 * bytes);
    }

    final Bytes take(long length) throws RdbFormatException {
        require(length >= 0 && length <= remaining());
        int start = position;
        position += (int) length;
        return blob.slice(start, position);
    }

    /** The bytes that a listpack spends, after an entry, on repeating its size. */
    static int backLengthBytes(int entryBytes) {
        if (entryBytes < 128) {
            return 1;
        }
        int bytes = 2;
        while (bytes < 5 && entryBytes >= (1 << (7 * bytes)) - 1) {
            bytes++;
        }
        return bytes;
    }

    /** An encoding that starts with its size in bytes and ends its header with a count. */
    private abstract static class Counted extends PackedElements {
        private final int statedCount;
        private int count;

        Counted(RdbInput input, String name, int bytesBeforeCount) throws IOException {
            super(input, name);
            require(remaining() == integer(4));
            take(bytesBeforeCount);
            statedCount = (int) integer(2) & 0xffff;
        }

        abstract Bytes entry() throws RdbFormatException;

        @Override
        public boolean hasNext() throws RdbFormatException {
            boolean more = super.hasNext();
            require(more || statedCount == UNKNOWN_COUNT || statedCount == count);
            return more;
        }

        @Override
        public Bytes next() throws RdbFormatException {
            require(hasNext());
            count++;
            return entry();
        }
    }

    static final class Listpack extends Counted {
        Listpack(RdbInput input) throws IOException {
            super(input, "a listpack", 0);
        }

        @Override
        Bytes entry() throws RdbFormatException {
            int before = remaining();
            Bytes element = decode(unsignedByte());
            take(backLengthBytes(before - remaining()));
            return element;
        }

        private Bytes decode(int tag) throws RdbFormatException {
            if (tag < 0x80) {
                return Bytes.of(tag);
            }
            if (tag < 0xc0) {
                return take(tag & 0x3f);
            }
            if (tag < 0xe0) {
                return Bytes.of((tag << 8 | unsignedByte()) << 19 >> 19);
            }
            if (tag < 0xf0) {
                return take((tag & 0x0f) << 8 | unsignedByte());
            }
            require(tag <= 0xf4);
            return tag == 0xf0 ? take(integer(4)) : Bytes.of(integer(tag == 0xf4 ? 8 : tag - 0xef));
        }
    }

    static final class Ziplist extends Counted {
        private static final int LONG_PREVIOUS_ENTRY = 0xfe;

        Ziplist(RdbInput input) throws IOException {
            super(input, "a ziplist", 4);
        }

        @Override
        Bytes entry() throws RdbFormatException {
            if (unsignedByte() == LONG_PREVIOUS_ENTRY) {
                take(4);
            }
            int tag = unsignedByte();
            return switch (tag >> 6) {
                case 0 -> take(tag);
                case 1 -> take((tag & 0x3f) << 8 | unsignedByte());
                case 2 -> take(Integer.reverseBytes((int) integer(4)));
                default -> Bytes.of(number(tag));
            };
        }

        private long number(int tag) throws RdbFormatException {
            return switch (tag) {
                case 0xfe -> integer(1);
                case 0xc0 -> integer(2);
                case 0xf0 -> integer(3);
                case 0xd0 -> integer(4);
                case 0xe0 -> integer(8);
                default -> {
                    require(tag >= 0xf1 && tag <= 0xfd);
                    yield tag - 0xf1;
                }
            };
        }
    }

    static final class Intset extends PackedElements {
        private final int width;

        Intset(RdbInput input) throws IOException {
            super(input, "an integer set");
            width = (int) integer(4);
            long count = integer(4);
            require((width == 2 || width == 4 || width == 8) && count * width == remaining());
        }

        @Override
        public boolean hasNext() {
            return remaining() > 0;
        }

        @Override
        public Bytes next() throws RdbFormatException {
            return Bytes.of(integer(width));
        }
    }

    static final class Zipmap extends PackedElements {
        private static final int LONG_LENGTH = 0xfe;

        private boolean atValue;

        Zipmap(RdbInput input) throws IOException {
            super(input, "a zipmap");
            take(1);
        }

        @Override
        public Bytes next() throws RdbFormatException {
            require(hasNext());
            int first = unsignedByte();
            long length = first == LONG_LENGTH ? integer(4) : first;
            int padding = atValue ? unsignedByte() : 0;
            Bytes element = take(length);
            take(padding);
            atValue = !atValue;
            return element;
        }
    }
}
