package dev.lapse.engine.dispatch;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import dev.lapse.config.Config;
import dev.lapse.config.EventClass;
import dev.lapse.config.ServerSettings;
import dev.lapse.engine.pubsub.PubSub;
import dev.lapse.keyspace.Database;
import dev.lapse.keyspace.KeyObserver;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Passes the keyspace's changes on to watching, waiting, caching and subscribed clients. */
public final class KeyEvents implements KeyObserver {
    /** Client-side caching's interest in changes. */
    public interface Invalidator {
        void changed(Bytes key);

        void replaced();
    }

    private final Config config;
    private final Watches watches;
    private final Blocking blocking;
    private final PubSub pubSub;
    private @Nullable Invalidator invalidator;
    private boolean anyEnabled;

    public KeyEvents(Config config, Watches watches, Blocking blocking, PubSub pubSub) {
        this.config = config;
        this.watches = watches;
        this.blocking = blocking;
        this.pubSub = pubSub;
        config.watch(ServerSettings.NOTIFY_KEYSPACE_EVENTS, classes -> anyEnabled = !classes.isEmpty());
    }

    public void setInvalidator(@Nullable Invalidator invalidator) {
        this.invalidator = invalidator;
    }

    @Override
    public void changed(Database database, Bytes key) {
        watches.changed(database, key);
        blocking.changed(database, key);
        if (invalidator != null) {
            invalidator.changed(key);
        }
    }

    @Override
    public void replaced(List<Database> databases) {
        databases.forEach(watches::replaced);
        databases.forEach(blocking::replaced);
        if (invalidator != null) {
            invalidator.replaced();
        }
    }

    @Override
    public boolean wants(EventClass eventClass) {
        return anyEnabled && pubSub.hasListeners() && enabled().contains(eventClass);
    }

    @Override
    public void happened(Database database, String event, Bytes key) {
        if (enabled().contains(EventClass.KEYSPACE)) {
            pubSub.publish(channel("__keyspace@", database, key), Bytes.of(event));
        }
        if (enabled().contains(EventClass.KEYEVENT)) {
            pubSub.publish(channel("__keyevent@", database, Bytes.of(event)), key);
        }
    }

    private Set<EventClass> enabled() {
        return config.get(ServerSettings.NOTIFY_KEYSPACE_EVENTS);
    }

    private static Bytes channel(String prefix, Database database, Bytes subject) {
        return new Buffer()
                .put(prefix)
                .putDecimal(database.index())
                .put("__:")
                .put(subject)
                .view();
    }
}
