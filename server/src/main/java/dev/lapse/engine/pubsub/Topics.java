package dev.lapse.engine.pubsub;

import dev.lapse.bytes.Bytes;
import dev.lapse.engine.client.Client;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Who is subscribed to what, for one kind of subscription: channels, patterns or shard channels. */
public final class Topics {
    private final Map<Bytes, Set<Client>> subscribers = new LinkedHashMap<>();
    private final Map<Client, Set<Bytes>> subscriptions = new HashMap<>();

    public Set<Bytes> all() {
        return subscribers.keySet();
    }

    public Set<Client> subscribersOf(Bytes topic) {
        return subscribers.getOrDefault(topic, Set.of());
    }

    public Set<Bytes> of(Client client) {
        return subscriptions.getOrDefault(client, Set.of());
    }

    public void subscribe(Client client, Bytes borrowedTopic) {
        Bytes topic = borrowedTopic.copy();
        Set<Bytes> own = subscriptions.computeIfAbsent(client, newcomer -> {
            client.onClose(() -> forget(client));
            return new LinkedHashSet<>();
        });
        if (own.add(topic)) {
            subscribers.computeIfAbsent(topic, absent -> new LinkedHashSet<>()).add(client);
            client.countSubscription(topic, 1);
        }
    }

    public void unsubscribe(Client client, Bytes topic) {
        Set<Bytes> own = subscriptions.get(client);
        if (own != null && own.remove(topic)) {
            subscribers.computeIfPresent(topic, (same, all) -> all.remove(client) && all.isEmpty() ? null : all);
            client.countSubscription(topic, -1);
        }
    }

    void unsubscribeAll(Client client) {
        List.copyOf(of(client)).forEach(topic -> unsubscribe(client, topic));
    }

    private void forget(Client client) {
        unsubscribeAll(client);
        subscriptions.remove(client);
    }
}
