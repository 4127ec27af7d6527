package dev.lapse.rdb;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import java.io.IOException;

/** The strings of a collection, in whichever encoding they came. */
interface Elements {
    boolean hasNext() throws IOException;

    /** The result is valid until the call after next, so a field and its value can be held together. */
    Bytes next() throws IOException;

    /** Adds a loop that goes on until the action has taken them all. */
    default void drain(Steps<IOException> steps, Steps.Action<IOException> takeSome) {
        steps.loop(() -> {
            boolean more = hasNext();
            if (more) {
                takeSome.run();
            }
            return more;
        });
    }

    /** So many plain strings, straight from the input. */
    static Elements plain(RdbInput input, long count) {
        return new Elements() {
            private final Buffer[] scratch = {new Buffer(), new Buffer()};
            private long remaining = count;

            @Override
            public boolean hasNext() {
                return remaining > 0;
            }

            @Override
            public Bytes next() throws IOException {
                return input.string(scratch[(int) (remaining-- & 1)]);
            }
        };
    }
}
