package dev.lapse.journal;

import org.jspecify.annotations.Nullable;

/** Keeps the journal's units somewhere safe, as the log does. No client hears of a unit before every reader has it. */
public interface JournalReader {
    /** Takes the new units, and returns the position that it has reached. If it gets further later, it wakes the loop. */
    long catchUp();

    /**
     * The error for writes that it cannot keep, or null. A reader that fails returns the journal's end all the same, so
     * that reads go on.
     */
    default @Nullable String refusal() {
        return null;
    }
}
