package dev.lapse.lua;

import org.jspecify.annotations.Nullable;

/** A call that has not returned. */
abstract sealed class Activation extends Collectable permits Frame, Arguments {
    /** Null at the bottom of a script or a coroutine. */
    final @Nullable Activation caller;

    final int depth;

    Activation(@Nullable Activation caller) {
        this.caller = caller;
        depth = caller == null ? 0 : caller.depth + 1;
    }

    /** What a message starts with that blames the call so many levels up. It is empty unless that is in Lua. */
    final String position(int levels) {
        Activation blamed = this;
        long left = levels;
        while (blamed != null && left > 0) {
            left -= 1 + (blamed instanceof Frame frame ? frame.replacedFrames : 0);
            blamed = blamed.caller;
        }
        return left == 0 && blamed instanceof Frame frame ? frame.chunk().shortName() + ":" + frame.line() + ": " : "";
    }
}
