package dev.lapse.console;

import org.jspecify.annotations.Nullable;

/** The work of answering one request, done on the engine's thread between commands. */
interface Answer {
    /** Does a short piece of it, and returns the response once there is one. */
    @Nullable
    Response step();

    /** Whether a step would be in vain. It wakes the engine when that ends. */
    default boolean isWaiting() {
        return false;
    }
}
