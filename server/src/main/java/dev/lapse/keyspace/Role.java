package dev.lapse.keyspace;

import dev.lapse.config.PrimaryAddress;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Whether a node leads or follows, and whom. Everything that depends on that asks here, or listens. */
public final class Role {
    private final List<Runnable> listeners = new ArrayList<>();
    private @Nullable PrimaryAddress primary;
    private boolean follows;
    private boolean inQuorum;

    public boolean isReplica() {
        return follows;
    }

    /** Null on a primary, and on a member of a quorum that knows of none. */
    public @Nullable PrimaryAddress primary() {
        return primary;
    }

    public boolean isInQuorum() {
        return inQuorum;
    }

    public void joinQuorum() {
        inQuorum = true;
        follow(null);
    }

    public void follow(@Nullable PrimaryAddress leader) {
        follows = true;
        primary = leader;
        listeners.forEach(Runnable::run);
    }

    public void lead() {
        follows = false;
        primary = null;
        listeners.forEach(Runnable::run);
    }

    public void onChange(Runnable listener) {
        listeners.add(listener);
    }
}
