package dev.lapse.rdb;

import java.io.IOException;

/** The input is damaged, or holds something that Lapse cannot keep. */
public final class RdbFormatException extends IOException {
    private static final long serialVersionUID = 1;

    private final long offset;

    public RdbFormatException(String problem, long offset) {
        super(problem + " at offset " + offset);
        this.offset = offset;
    }

    /** How many bytes had been read when the problem showed. */
    public long offset() {
        return offset;
    }
}
