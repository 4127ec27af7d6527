package dev.lapse.engine;

import dev.lapse.bytes.Bytes;
import java.util.List;

/** The function libraries, as snapshots see them: each is its source code. */
public interface FunctionLibraries {
    List<Bytes> sources();

    /** Replaces them all. If one does not load it throws an {@code ErrorReply} and nothing has changed. */
    void replaceAll(List<Bytes> sources);
}
