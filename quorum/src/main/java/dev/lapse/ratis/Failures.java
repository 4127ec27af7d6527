package dev.lapse.ratis;

import dev.lapse.consensus.ConsensusException;
import dev.lapse.persistence.folder.DataException;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;

/** Puts failures into words. */
final class Failures {
    private Failures() {}

    static Throwable unwrap(Throwable failure) {
        return (failure instanceof CompletionException
                                || failure instanceof ExecutionException
                                || failure instanceof UncheckedIOException)
                        && failure.getCause() != null
                ? unwrap(failure.getCause())
                : failure;
    }

    /** The first cause, in one line. */
    static String reason(Throwable failure) {
        return failure.getCause() != null
                ? reason(failure.getCause())
                : DataException.reason(failure).lines().findFirst().orElse("").replaceFirst("\\.$", "");
    }

    static ConsensusException explained(String what, Throwable failure) {
        return unwrap(failure) instanceof ConsensusException clear
                ? clear
                : new ConsensusException(what + ": " + reason(failure) + ".", failure);
    }
}
