package dev.lapse.keyspace;

import dev.lapse.config.PrimaryAddress;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Whether a node leads or follows, and whom. Everything that depends on that asks here, or listens. */
public final class Role {
    private final List<Runnable> listeners = new ArrayList<>();
    private @Nullable PrimaryAddress primary;

    public boolean isReplica() {
        return primary != null;
    }

    /** Null on a primary. */
    public @Nullable PrimaryAddress primary() {
        return primary;
    }

    public void follow(PrimaryAddress leader) {
        primary = leader;
        listeners.forEach(Runnable::run);
    }

    public void lead() {
        primary = null;
        listeners.forEach(Runnable::run);
    }

    public void onChange(Runnable listener) {
        listeners.add(listener);
    }
}
