package dev.lapse.engine;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Glob;

/** Delivers published messages. */
public final class PubSub {
    private static final Bytes MESSAGE = Bytes.of("message");
    private static final Bytes PATTERN_MESSAGE = Bytes.of("pmessage");
    private static final Bytes SHARD_MESSAGE = Bytes.of("smessage");

    private final Topics channels = new Topics();
    private final Topics patterns = new Topics();
    private final Topics shardChannels = new Topics();

    public Topics channels() {
        return channels;
    }

    public Topics patterns() {
        return patterns;
    }

    public Topics shardChannels() {
        return shardChannels;
    }

    /** Returns the number of deliveries. */
    public int publish(Bytes channel, Bytes message) {
        int deliveries = deliver(channels, MESSAGE, channel, message);
        for (Bytes pattern : patterns.all()) {
            if (Glob.matches(pattern, channel)) {
                for (Client client : patterns.subscribersOf(pattern)) {
                    client.push(out -> out.push(4)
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

    boolean hasListeners() {
        return !channels.all().isEmpty() || !patterns.all().isEmpty();
    }

    private static int deliver(Topics topics, Bytes kind, Bytes channel, Bytes message) {
        for (Client client : topics.subscribersOf(channel)) {
            client.push(out -> out.push(3).bulk(kind).bulk(channel).bulk(message));
        }
        return topics.subscribersOf(channel).size();
    }
}
