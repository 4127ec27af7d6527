package dev.lapse.rdb;

import java.io.IOException;

/** The input is damaged, or holds something that Lapse cannot keep. */
public final class RdbFormatException extends IOException {
    private static final long serialVersionUID = 1;

    /** The offset is how many bytes had been read when the problem showed. */
    public RdbFormatException(String problem, long offset) {
        super(problem + " at offset " + offset);
    }
}
