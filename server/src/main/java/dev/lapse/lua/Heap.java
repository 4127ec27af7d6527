package dev.lapse.lua;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Counts the memory and the work of scripts, and halts one that has too much memory or is killed.
 *
 * <p>Java's collector frees the memory, and says nothing of it. So every allocation is counted before it is made, and
 * whenever the count has doubled, or would pass a limit, a {@link HeapWalk} finds out how much is still in use.
 */
public final class Heap {
    public static final String OUT_OF_MEMORY = "OOM Script needs more memory than the server has left";

    static final int REFERENCE_BYTES = 4;
    static final int NUMBER_BYTES = 24;

    private static final int STEPS_BETWEEN_POLLS = 1024;
    private static final int BYTES_PER_STEP = 1024;
    private static final int COPIES_OF_TEXT = 8;
    private static final long TOLERATED_GARBAGE_BYTES = 1 << 20;
    private static final long CLAIM_STEP_BYTES = 256 * 1024;

    private final long limitBytes;
    private final LongPredicate mayHold;
    private final ToLongFunction<HeapWalk> roots;
    private Supplier<@Nullable String> interruption = () -> null;
    private long stepsUntilPoll = STEPS_BETWEEN_POLLS;
    private int walks;

    /** All that was ever allocated, and how much of that is known to be free again. */
    private long allocatedBytes;

    private long freedBytes;
    private long scratchBytes;
    private long claimedBytes;
    private long walkedBytes;
    private long settledBytes;

    /** The function shows a walk the roots, and returns how many bytes may be in use that they do not lead to. */
    Heap(long limitBytes, LongPredicate mayHold, ToLongFunction<HeapWalk> roots) {
        this.limitBytes = limitBytes;
        this.mayHold = mayHold;
        this.roots = roots;
    }

    void watch(Supplier<@Nullable String> interruption) {
        this.interruption = interruption;
    }

    /** Counts one unit of work. Every loop that a script can make long must do so. */
    public void step() {
        work(1);
    }

    /** Counts the work of reading a string. */
    public void scan(LuaString text) {
        work(text.length() / BYTES_PER_STEP);
    }

    /** Counts so many units at once. */
    public void work(long steps) {
        stepsUntilPoll -= steps;
        if (stepsUntilPoll <= 0) {
            poll();
        }
    }

    private void poll() {
        stepsUntilPoll = STEPS_BETWEEN_POLLS;
        String error = interruption.get();
        if (error != null) {
            throw new Halt(error);
        }
    }

    public void allocate(long bytes) {
        reserve(bytes);
        allocatedBytes += bytes;
    }

    /** Halts the script unless so many bytes more would fit. For memory that is free again before the script goes on. */
    public void reserve(long bytes) {
        if (bytes > claimedBytes - usedBytes()) {
            makeRoom(bytes);
        }
    }

    /** For text that goes through Java's strings or several buffers, as an error or a line of the log does. */
    public void reserveCopies(long textBytes) {
        reserve(COPIES_OF_TEXT * textBytes);
    }

    /** For a buffer that lasts no longer than the running built-in function. Its old array lasts until it is copied. */
    public void countGrowthOf(Buffer buffer) {
        buffer.checkGrowthWith(capacity -> {
            reserve(capacity);
            allocate((long) capacity - buffer.array().length);
        });
    }

    /** For memory that is certainly garbage, which otherwise counts until the running built-in function returns. */
    void free(long bytes) {
        allocatedBytes -= bytes;
    }

    private void makeRoom(long bytes) {
        poll();
        if (bytes > Math.min(limitBytes, 2 * (walkedBytes + scratchBytes) + TOLERATED_GARBAGE_BYTES) - usedBytes()
                || !claim(bytes)) {
            collect();
            if (bytes > limitBytes - usedBytes()) {
                throw new Halt("ERR Script exceeded the Lua memory limit of " + limitBytes + " bytes");
            }
            // A full server grants no more, but what was claimed before may do.
            if (!claim(bytes) && bytes > claimedBytes - usedBytes()) {
                throw new Halt(OUT_OF_MEMORY);
            }
        }
    }

    private boolean claim(long bytes) {
        long wanted = Math.min(limitBytes, usedBytes() + bytes + CLAIM_STEP_BYTES);
        boolean granted = mayHold.test(wanted);
        claimedBytes = granted ? wanted : claimedBytes;
        return granted;
    }

    /** Finds out what is in use, and clears weak tables of the rest. */
    public void collect() {
        HeapWalk walk = new HeapWalk(++walks);
        walkedBytes = roots.applyAsLong(walk) + walk.finish();
        freedBytes = allocatedBytes - walkedBytes;
        settledBytes = Math.min(settledBytes, walkedBytes);
        // A walk takes so long that a script which asks for many must be stoppable after each.
        stepsUntilPoll = 0;
    }

    /** Between scripts: gives back what a large one had claimed. */
    void settle() {
        if (claimedBytes > 2 * (settledBytes + TOLERATED_GARBAGE_BYTES)) {
            trim();
        }
    }

    /** Between scripts: gives back all that is not in use. */
    public void trim() {
        collect();
        settledBytes = usedBytes();
        claim(0);
    }

    /** Counts a {@link TextBuilder}'s memory, which no walk finds, as it grows. */
    void holdScratch(long moreBytes) {
        reserve(moreBytes);
        scratchBytes += moreBytes;
    }

    /** It cannot halt, since a script that was halted comes by here. */
    void releaseScratch(long bytes) {
        scratchBytes -= bytes;
    }

    /** With the garbage that no walk has found yet. */
    public long usedBytes() {
        return allocatedBytes - freedBytes + scratchBytes;
    }

    long allocatedBytes() {
        return allocatedBytes;
    }

    public LuaString string(Bytes text) {
        allocate((long) LuaString.OVERHEAD_BYTES + text.length());
        return new LuaString(text.toArray());
    }

    /** For a short text with a letter for each byte. */
    public LuaString string(String text) {
        allocate((long) LuaString.OVERHEAD_BYTES + text.length());
        return LuaString.of(text);
    }

    /** A string of zeros, whose {@link LuaString#bytes} the caller fills before any script sees it. */
    public LuaString blankString(long length) {
        allocate(LuaString.OVERHEAD_BYTES + length);
        return new LuaString(new byte[Math.toIntExact(length)]);
    }

    /** The string that a string or a number stands for. */
    public LuaString text(Object value) {
        return value instanceof Double number ? string(NumberText.of(number)) : (LuaString) value;
    }

    public LuaTable table() {
        return table(0, 0);
    }

    public LuaTable table(int elements, int fields) {
        return new LuaTable(this, elements, fields);
    }

    /** The values of strings, one after the other. */
    public LuaString concatenate(LuaString... pieces) {
        long length = 0;
        for (LuaString piece : pieces) {
            length += piece.length();
        }
        LuaString joined = blankString(length);
        int at = 0;
        for (LuaString piece : pieces) {
            System.arraycopy(piece.array, 0, joined.array, at, piece.length());
            at += piece.length();
        }
        return joined;
    }
}
