package dev.lapse.consensus;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Its message is one line for an operator: the cause, and what to do about it. */
public final class ConsensusException extends IOException {
    private static final long serialVersionUID = 1;

    public ConsensusException(String message) {
        super(message);
    }

    public ConsensusException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
