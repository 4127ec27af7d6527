package dev.lapse.script.lua;

import dev.lapse.resp.ErrorReply;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Ends a run that was killed or has passed the memory limit. Its verdict stands, whatever the script catches. */
final class Watchdog {

    private static final int STEPS_BETWEEN_POLLS = 1024;
    private static final long TOLERATED_GARBAGE_BYTES = 1 << 20;

    private static final long CLAIM_STEP_BYTES = 256 * 1024;

    private final long limitBytes;
    private final LongPredicate mayHold;
    private long claimedBytes;
    private @Nullable Supplier<@Nullable String> interruption;
    private @Nullable String verdict;
    private int steps;
    private long settledBytes;
    private long peakBytes;

    Watchdog(long limitBytes, LongPredicate mayHold) {
        this.mayHold = mayHold;
        this.limitBytes = limitBytes;
    }

    void watch(Supplier<@Nullable String> interruption) {
        this.interruption = interruption;
    }

    /** Stops watching, and returns the error that the run was stopped with, if any. */
    @Nullable
    String finish() {
        String result = verdict;
        interruption = null;
        verdict = null;
        return result;
    }

    void step(LuaStack stack) {
        if (++steps % STEPS_BETWEEN_POLLS == 0) {
            poll(stack);
        }
    }

    void poll(LuaStack stack) {
        // Between runs the hook still fires, in the sandbox's own housekeeping, which must not fail.
        if (interruption != null) {
            if (verdict == null) {
                verdict = interruption.get();
            }
            reserve(stack, 0);
        }
    }

    void reserve(LuaStack stack, long bytes) {
        raiseIfStopped();
        long heapBytes = stack.heapBytes();
        peakBytes = Math.max(peakBytes, heapBytes + Math.min(bytes, limitBytes));
        if (bytes > limitBytes - heapBytes && bytes > limitBytes - collect(stack)) {
            throw stop("ERR Script exceeded the Lua memory limit of " + limitBytes + " bytes");
        }
        if (heapBytes + bytes > claimedBytes && !claim(heapBytes + bytes) && !claim(collect(stack) + bytes)) {
            throw stop(Interpreter.OUT_OF_MEMORY);
        }
    }

    ErrorReply stop(String error) {
        verdict = error;
        return new ErrorReply(error);
    }

    void raiseIfStopped() {
        if (verdict != null) {
            throw new ErrorReply(verdict);
        }
    }

    /** Whether the heap has grown so far that its garbage should not wait for a later script to collect it. */
    boolean hasSwollen() {
        return peakBytes > 2 * settledBytes + TOLERATED_GARBAGE_BYTES;
    }

    void settle(LuaStack stack) {
        settledBytes = collect(stack);
        peakBytes = 0;
        claim(settledBytes);
    }

    private boolean claim(long bytes) {
        boolean granted = mayHold.test(bytes + CLAIM_STEP_BYTES);
        claimedBytes = granted ? bytes + CLAIM_STEP_BYTES : claimedBytes;
        return granted;
    }

    /** One cycle only halves Lua's scratch buffer and string table, so this goes on while it pays. */
    private static long collect(LuaStack stack) {
        long before;
        long after = stack.heapBytes();
        do {
            before = after;
            stack.collectGarbage();
            after = stack.heapBytes();
        } while (after < before - before / 8);
        return after;
    }
}
