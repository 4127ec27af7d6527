package dev.lapse.quorum;

import dev.lapse.bytes.Bytes;
import dev.lapse.engine.client.Client;
import dev.lapse.engine.pubsub.PubSub;
import java.util.Collection;
import java.util.Set;

/** Closes a member's clients, which is what makes them look for the primary, and tells subscribers that they may miss messages. */
final class Dismissal {
    private static final Set<Bytes> SENTINEL_TOPICS = Set.of(Bytes.of("+switch-master"), Bytes.of("*"));

    private Dismissal() {}

    /** Each gets the replies that are due to it. Replicas stay, and so do those who use this member as a Sentinel. */
    static void of(Collection<Client> clients, PubSub pubSub) {
        for (Client client : clients) {
            boolean watches = client.session().watchesQuorum
                    || pubSub.channels().of(client).stream().anyMatch(SENTINEL_TOPICS::contains)
                    || pubSub.patterns().of(client).stream().anyMatch(SENTINEL_TOPICS::contains);
            if (client.kind() == Client.Kind.NORMAL && !client.isClosed() && !watches) {
                client.finish();
            }
        }
    }
}
