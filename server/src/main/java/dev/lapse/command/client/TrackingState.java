package dev.lapse.command.client;

import dev.lapse.bytes.Bytes;
import dev.lapse.engine.client.Client;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** How one client has asked to be told of changes to what it caches. */
final class TrackingState {
    boolean enabled;
    boolean broadcast;
    boolean optIn;
    boolean optOut;
    boolean noLoop;
    long redirect;
    boolean redirectBroken;

    /** Whether {@code CLIENT CACHING} has reversed the rule for the next command. */
    boolean excepted;

    final Set<Bytes> prefixes = new TreeSet<>();

    /** Null unless tracking is on. */
    static @Nullable TrackingState of(Client client) {
        TrackingState state = client.attachment(TrackingState.class);
        return state != null && state.enabled ? state : null;
    }

    static long redirectOf(Client client) {
        TrackingState state = of(client);
        return state == null ? -1 : state.redirect;
    }

    boolean remembersReads() {
        return !broadcast && (optIn ? excepted : !(optOut && excepted));
    }
}
