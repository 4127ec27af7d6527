package dev.lapse.engine.dispatch;

import dev.lapse.bytes.Bytes;
import dev.lapse.engine.client.Client;
import dev.lapse.keyspace.Database;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * The keys that clients {@code WATCH}. What counts is what a read would find: a key's death is a change even before it
 * is removed, and the removal of a key that was already dead is none.
 */
public final class Watches {
    private static final class Watcher {
        /** Each key, and whether it was alive when it was watched. */
        final Map<DatabaseKey, Boolean> keys = new HashMap<>();

        boolean disturbed;
    }

    private final Map<DatabaseKey, Set<Watcher>> watchers = new HashMap<>();

    public void watch(Client client, Bytes key) {
        Watcher watcher = client.attachment(Watcher.class, () -> {
            client.onClose(() -> clear(client));
            return new Watcher();
        });
        DatabaseKey place = new DatabaseKey(client.database(), key.copy());
        if (watcher.keys.putIfAbsent(place, isAlive(place)) == null) {
            client.countName(key, 1);
        }
        watchers.computeIfAbsent(place, absent -> new HashSet<>()).add(watcher);
    }

    public boolean isDisturbed(Client client) {
        Watcher watcher = client.attachment(Watcher.class);
        return watcher != null
                && (watcher.disturbed
                        || watcher.keys.entrySet().stream().anyMatch(key -> key.getValue() && !isAlive(key.getKey())));
    }

    public void clear(Client client) {
        Watcher watcher = client.attachment(Watcher.class);
        if (watcher != null) {
            for (DatabaseKey place : watcher.keys.keySet()) {
                client.countName(place.key(), -1);
                watchers.computeIfPresent(place, (same, all) -> all.remove(watcher) && all.isEmpty() ? null : all);
            }
            watcher.keys.clear();
            watcher.disturbed = false;
        }
    }

    public int keysOf(Client client) {
        Watcher watcher = client.attachment(Watcher.class);
        return watcher == null ? 0 : watcher.keys.size();
    }

    public int watchedKeys() {
        return watchers.size();
    }

    void changed(Database database, Bytes key) {
        if (!watchers.isEmpty()) {
            disturb(new DatabaseKey(database, key));
        }
    }

    void replaced(Database database) {
        watchers.keySet().stream()
                .filter(place -> place.database().equals(database))
                .forEach(this::disturb);
    }

    private void disturb(DatabaseKey place) {
        for (Watcher watcher : watchers.getOrDefault(place, Set.of())) {
            watcher.disturbed |= watcher.keys.getOrDefault(place, false) || isAlive(place);
        }
    }

    private static boolean isAlive(DatabaseKey place) {
        return place.database().peekType(place.key()) != null;
    }
}
