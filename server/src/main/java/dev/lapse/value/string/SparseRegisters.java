package dev.lapse.value.string;

import static dev.lapse.value.string.HyperLogLog.HEADER_BYTES;
import static dev.lapse.value.string.HyperLogLog.REGISTERS;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import dev.lapse.resp.ErrorReply;
import java.util.StringJoiner;

/**
 * HyperLogLog registers as runs of equal values. Lengths and ranks are stored less one.
 *
 * <pre>
 * 00llllll            up to 64 zeros
 * 01llllll llllllll   up to 16,384 zeros
 * 1rrrrrll            up to 4 registers of a rank up to 32
 * </pre>
 */
final class SparseRegisters {
    private static final int MAX_RANK = 32;
    private static final int MAX_SHORT_ZEROS = 64;
    private static final int MAX_RANK_RUN = 4;

    /** How far a change looks for runs to join. With Redis's reach, the same additions give the same bytes. */
    private static final int JOIN_STEPS = 5;

    enum Outcome {
        UNCHANGED,
        RAISED,
        NEEDS_DENSE
    }

    private interface RunVisitor {
        void visit(int firstIndex, int length, int rank);
    }

    private SparseRegisters() {}

    static void putRun(Buffer out, int rank, int length) {
        if (length == 0) {
            return;
        }
        if (rank > 0) {
            out.put(0x80 | (rank - 1) << 2 | (length - 1));
        } else if (length <= MAX_SHORT_ZEROS) {
            out.put(length - 1);
        } else {
            out.put(0x40 | (length - 1) >> 8).put(length - 1);
        }
    }

    static Outcome raise(Buffer string, int index, int rank, long maxBytes) {
        if (rank > MAX_RANK) {
            return Outcome.NEEDS_DENSE;
        }
        Bytes runs = string.view();
        int previous = HEADER_BYTES;
        int at = HEADER_BYTES;
        int before = index;
        for (int length; (length = lengthAt(runs, at)) <= before; at += widthAt(runs, at)) {
            before -= length;
            previous = at;
        }
        int oldRank = rankAt(runs, at);
        if (oldRank >= rank) {
            return Outcome.UNCHANGED;
        }
        Buffer pieces = new Buffer(5);
        putRun(pieces, oldRank, before);
        putRun(pieces, rank, 1);
        putRun(pieces, oldRank, lengthAt(runs, at) - before - 1);
        int growth = pieces.length() - widthAt(runs, at);
        if (growth > 0 && string.length() + growth > maxBytes) {
            return Outcome.NEEDS_DENSE;
        }
        splice(string, at, widthAt(runs, at), pieces.view());
        joinRuns(string, previous);
        return Outcome.RAISED;
    }

    private static void joinRuns(Buffer string, int from) {
        int at = from;
        for (int step = 0; step < JOIN_STEPS && at + 1 < string.length(); step++) {
            Bytes runs = string.view();
            int rank = rankAt(runs, at);
            int joined = rank > 0 && rank == rankAt(runs, at + 1) ? lengthAt(runs, at) + lengthAt(runs, at + 1) : 0;
            if (joined == 0 || joined > MAX_RANK_RUN) {
                at += widthAt(runs, at);
            } else {
                Buffer run = new Buffer(1);
                putRun(run, rank, joined);
                splice(string, at, 2, run.view());
            }
        }
    }

    private static void splice(Buffer string, int at, int width, Bytes replacement) {
        System.arraycopy(string.array(), at + width, string.array(), at, string.length() - at - width);
        string.truncate(string.length() - width);
        string.insert(at, replacement);
    }

    static void mergeInto(Bytes string, byte[] registers) {
        forEachRun(string, (firstIndex, length, rank) -> {
            for (int index = firstIndex; rank > 0 && index < firstIndex + length; index++) {
                registers[index] = (byte) Math.max(registers[index], rank);
            }
        });
    }

    static int[] histogram(Bytes string) {
        int[] histogram = new int[HyperLogLogMath.RANKS];
        forEachRun(string, (firstIndex, length, rank) -> histogram[rank] += length);
        return histogram;
    }

    static String describe(Bytes string) {
        StringJoiner text = new StringJoiner(" ");
        for (int at = HEADER_BYTES; at < string.length(); at += widthAt(string, at)) {
            String zeros = widthAt(string, at) == 1 ? "z:" : "Z:";
            int rank = rankAt(string, at);
            text.add((rank == 0 ? zeros : "v:" + rank + ",") + lengthAt(string, at));
        }
        return text.toString();
    }

    private static void forEachRun(Bytes string, RunVisitor visitor) {
        int at = HEADER_BYTES;
        for (int index = 0; index < REGISTERS; at += widthAt(string, at)) {
            int length = lengthAt(string, at);
            if (index + length > REGISTERS) {
                throw corrupt();
            }
            visitor.visit(index, length, rankAt(string, at));
            index += length;
        }
        if (at != string.length()) {
            throw corrupt();
        }
    }

    private static int widthAt(Bytes string, int at) {
        return string.at(at) >> 6 == 1 ? 2 : 1;
    }

    private static int rankAt(Bytes string, int at) {
        return string.at(at) < 0 ? (string.at(at) >> 2 & 0x1f) + 1 : 0;
    }

    private static int lengthAt(Bytes string, int at) {
        if (at >= string.length() || at + widthAt(string, at) > string.length()) {
            throw corrupt();
        }
        int code = string.at(at);
        if (code < 0) {
            return (code & 3) + 1;
        }
        return 1 + (widthAt(string, at) == 1 ? code : (code & 0x3f) << 8 | (string.at(at + 1) & 0xff));
    }

    private static ErrorReply corrupt() {
        return new ErrorReply("INVALIDOBJ Corrupted HLL object detected");
    }
}
