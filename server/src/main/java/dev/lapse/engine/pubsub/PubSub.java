package dev.lapse.engine.pubsub;

import static java.util.Objects.requireNonNull;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Glob;
import dev.lapse.engine.client.Client;
import dev.lapse.resp.Reply;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Delivers published messages. */
public final class PubSub {
    private static final Bytes MESSAGE = Bytes.of("message");
    private static final Bytes PATTERN_MESSAGE = Bytes.of("pmessage");
    private static final Bytes SHARD_MESSAGE = Bytes.of("smessage");

    private final Topics channels = new Topics();
    private final Topics patterns = new Topics();
    private final Topics shardChannels = new Topics();

    /** The deliveries of a unit that may yet be taken back. */
    private @Nullable List<Runnable> held;

    public Topics channels() {
        return channels;
    }

    public Topics patterns() {
        return patterns;
    }

    public Topics shardChannels() {
        return shardChannels;
    }

    public void unsubscribeAll(Client client) {
        List.of(channels, patterns, shardChannels).forEach(topics -> topics.unsubscribeAll(client));
    }

    /** Returns the number of deliveries. */
    public int publish(Bytes channel, Bytes message) {
        int deliveries = deliver(channels, MESSAGE, channel, message);
        for (Bytes pattern : patterns.all()) {
            if (Glob.matches(pattern, channel)) {
                for (Client client : patterns.subscribersOf(pattern)) {
                    send(
                            client,
                            out -> out.push(4)
                                    .bulk(PATTERN_MESSAGE)
                                    .bulk(pattern)
                                    .bulk(channel)
                                    .bulk(message));
                    deliveries++;
                }
            }
        }
        return deliveries;
    }

    public int publishToShard(Bytes channel, Bytes message) {
        return deliver(shardChannels, SHARD_MESSAGE, channel, message);
    }

    public void holdMessages() {
        held = new ArrayList<>(0);
    }

    /** Sends the messages that were held, or drops them. */
    public void releaseMessages(boolean send) {
        List<Runnable> deliveries = requireNonNull(held);
        held = null;
        if (send) {
            deliveries.forEach(Runnable::run);
        }
    }

    public boolean hasListeners() {
        return !channels.all().isEmpty() || !patterns.all().isEmpty();
    }

    private int deliver(Topics topics, Bytes kind, Bytes channel, Bytes message) {
        for (Client client : topics.subscribersOf(channel)) {
            send(client, out -> out.push(3).bulk(kind).bulk(channel).bulk(message));
        }
        return topics.subscribersOf(channel).size();
    }

    private void send(Client client, Consumer<Reply> message) {
        if (held == null) {
            client.push(message);
            return;
        }
        // The message is borrowed.
        Reply encoded = new Reply();
        encoded.useResp3(client.reply().isResp3());
        message.accept(encoded);
        held.add(() -> client.push(out -> out.buffer().put(encoded.buffer().view())));
    }
}
