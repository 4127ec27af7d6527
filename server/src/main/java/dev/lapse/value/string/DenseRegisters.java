package dev.lapse.value.string;

import static dev.lapse.value.string.HyperLogLog.HEADER_BYTES;
import static dev.lapse.value.string.HyperLogLog.REGISTERS;

import dev.lapse.bytes.Bytes;

/** HyperLogLog registers of six bits each: every three bytes are a little-endian number that holds four. */
final class DenseRegisters {
    static final int STRING_BYTES = HEADER_BYTES + REGISTERS / 4 * 3;

    private static final int BITS = 6;
    private static final int MASK = (1 << BITS) - 1;

    private DenseRegisters() {}

    static boolean raise(StringValue string, int index, int rank) {
        int at = HEADER_BYTES + index / 4 * 3;
        byte[] four = string.read(at, at + 3).toArray();
        boolean raised = raiseAt(four, 0, index, rank);
        if (raised) {
            string.write(at, Bytes.wrap(four));
        }
        return raised;
    }

    static boolean raise(byte[] string, int index, int rank) {
        return raiseAt(string, HEADER_BYTES + index / 4 * 3, index, rank);
    }

    private static boolean raiseAt(byte[] string, int at, int index, int rank) {
        int shift = index % 4 * BITS;
        int four = fourAt(string, at);
        if ((four >> shift & MASK) >= rank) {
            return false;
        }
        four = (four & ~(MASK << shift)) | rank << shift;
        string[at] = (byte) four;
        string[at + 1] = (byte) (four >> 8);
        string[at + 2] = (byte) (four >> 16);
        return true;
    }

    static void mergeInto(byte[] string, byte[] registers) {
        for (int first = 0, at = HEADER_BYTES; first < REGISTERS; first += 4, at += 3) {
            int four = fourAt(string, at);
            for (int i = 0; i < 4; i++) {
                registers[first + i] = (byte) Math.max(registers[first + i], four >> (i * BITS) & MASK);
            }
        }
    }

    private static int fourAt(byte[] string, int at) {
        return (string[at] & 0xff) | (string[at + 1] & 0xff) << 8 | (string[at + 2] & 0xff) << 16;
    }
}
