package dev.lapse.keyspace;

import dev.lapse.value.Value;
import org.jspecify.annotations.Nullable;

/** The value that the running command changes in place, so that a command which is cut short can be found out. */
public final class OpenEdit {
    private @Nullable Value value;
    private long bytesBefore;

    void begin(Value opened) {
        value = opened;
        bytesBefore = opened.memoryBytes();
    }

    /** Memory runs out while a value grows, so its size tells whether part of the change was made. */
    public boolean hasChangedValue() {
        return value != null && value.memoryBytes() != bytesBefore;
    }

    public void end() {
        value = null;
    }
}
