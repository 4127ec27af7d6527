package dev.lapse.rdb;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;

/** Builds listpacks, the only form in which the format takes a stream's entries. */
final class ListpackWriter {
    private final Buffer entries = new Buffer();
    private final RdbOutput output = new RdbOutput(entries);
    private int count;

    void add(long number) {
        int start = entries.length();
        if (number >= 0 && number < 128) {
            output.unsignedByte((int) number);
        } else if (number == (short) number) {
            output.unsignedByte(0xf1);
            output.littleEndian(number, 2);
        } else {
            output.unsignedByte(number == (int) number ? 0xf3 : 0xf4);
            output.littleEndian(number, number == (int) number ? 4 : 8);
        }
        endEntry(start);
    }

    void add(Bytes text) {
        int start = entries.length();
        if (text.length() < 1 << 6) {
            output.unsignedByte(0x80 | text.length());
        } else if (text.length() < 1 << 12) {
            output.bigEndian(0xe000 | text.length(), 2);
        } else {
            output.unsignedByte(0xf0);
            output.littleEndian(text.length(), 4);
        }
        output.raw(text);
        endEntry(start);
    }

    private void endEntry(int start) {
        int entryBytes = entries.length() - start;
        int groups = PackedElements.backLengthBytes(entryBytes);
        for (int group = groups - 1; group >= 0; group--) {
            output.unsignedByte((entryBytes >>> (7 * group) & 0x7f) | (group == groups - 1 ? 0 : 0x80));
        }
        count++;
    }

    /** One listpack of these entries and then those of {@code rest}. */
    Bytes followedBy(ListpackWriter rest) {
        int totalBytes = 6 + entries.length() + rest.entries.length() + 1;
        Buffer listpack = new Buffer(totalBytes);
        RdbOutput header = new RdbOutput(listpack);
        header.littleEndian(totalBytes, 4);
        header.littleEndian(Math.min(count + rest.count, PackedElements.UNKNOWN_COUNT), 2);
        return listpack.put(entries.view())
                .put(rest.entries.view())
                .put(PackedElements.TERMINATOR)
                .view();
    }
}
