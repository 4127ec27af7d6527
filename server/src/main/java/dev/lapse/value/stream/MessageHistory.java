package dev.lapse.value.stream;

import dev.lapse.bytes.Bytes;
import dev.lapse.store.Chunks;
import dev.lapse.value.layout.RowTree;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What {@code XADD IDMP} remembers: for each producer, the ids of its recent messages and the entries that they became.
 *
 * <p>Each producer and each message is a chunk of the stream, and is known by that chunk's number. A message is
 * forgotten a duration after the time in its entry's id. It may be stored for longer, but is then not found.
 */
public final class MessageHistory {
    static final int OBJECT_BYTES = 72 + 4 * RowTree.OBJECT_BYTES;
    /** More than the one that a write adds, and few enough to hold no one up. */
    private static final int FORGOTTEN_PER_WRITE = 128;

    private static final int LENGTH_AT = 0;
    private static final int PRODUCER_AT = 4;
    private static final int MS_AT = 8;
    private static final int SEQUENCE_AT = 16;
    private static final int SERIAL_AT = 24;
    private static final int NAME_AT = 32;

    /** How long, and how many of each producer's messages, it remembers. */
    public record Limits(int seconds, int messages) {
        public static final Limits DEFAULT = new Limits(100, 100);
        public static final Limits HIGHEST = new Limits(86_400, 10_000);
    }

    public record Message(Bytes producer, Bytes name, StreamId id) {}

    private final Chunks chunks;
    /** A name's hash, and the producer. */
    private final RowTree producers;
    /** The producer with a name's hash, and the message. */
    private final RowTree byName;
    /** The producer, the message's serial number, and the message. */
    private final RowTree byProducer;
    /** The time in the entry's id, and the message. */
    private final RowTree byAge;

    private Limits limits;
    private long serials;
    private long added;
    private long duplicates;

    MessageHistory(Chunks chunks, Limits limits) {
        this.chunks = chunks;
        this.limits = limits;
        producers = new RowTree(chunks, 2);
        byName = new RowTree(chunks, 2);
        byProducer = new RowTree(chunks, 3);
        byAge = new RowTree(chunks, 2);
    }

    /** The same history, for a copy of its stream. */
    MessageHistory(MessageHistory original, Chunks copied) {
        chunks = copied;
        limits = original.limits;
        producers = original.producers.copyIn(copied);
        byName = original.byName.copyIn(copied);
        byProducer = original.byProducer.copyIn(copied);
        byAge = original.byAge.copyIn(copied);
        serials = original.serials;
        added = original.added;
        duplicates = original.duplicates;
    }

    public Limits limits() {
        return limits;
    }

    /** Other limits make it forget every message. */
    public void setLimits(Limits wanted) {
        while (!wanted.equals(limits) && size() > 0) {
            forget(chunkAt(byAge, 0));
        }
        limits = wanted;
    }

    /** How many messages it has ever taken. */
    public long added() {
        return added;
    }

    public long duplicates() {
        return duplicates;
    }

    public void setCounters(long added, long duplicates) {
        this.added = added;
        this.duplicates = duplicates;
    }

    /** The entry that the message became, if it is still remembered. */
    public @Nullable StreamId find(Bytes producerName, Bytes name, long nowMillis) {
        int producer = producerNamed(producerName);
        int message = producer == Chunks.NONE ? Chunks.NONE : messageNamed(producer, name);
        return message == Chunks.NONE || ageKey(idOf(message)) < oldestKey(nowMillis) ? null : idOf(message);
    }

    /** Adds a message in place of any with its name, and of its producer's oldest if that has too many. */
    public void add(Message message) {
        int known = producerNamed(message.producer);
        int earlier = known == Chunks.NONE ? Chunks.NONE : messageNamed(known, message.name);
        if (earlier != Chunks.NONE) {
            forget(earlier);
        }
        int producer = producerNamed(message.producer);
        if (producer == Chunks.NONE) {
            producer = store(message.producer);
            insert(producers, message.producer.hashCode(), producer);
        }
        int chunk = store(message.name);
        int start = chunks.start(chunk);
        chunks.page(chunk)
                .putInt(start + PRODUCER_AT, producer)
                .putLong(start + MS_AT, message.id.ms())
                .putLong(start + SEQUENCE_AT, message.id.sequence())
                .putLong(start + SERIAL_AT, serials);
        insert(byName, nameKey(producer, message.name), chunk);
        insert(byProducer, producer, serials++, chunk);
        insert(byAge, ageKey(message.id), chunk);
        added++;
        if (countOf(producer) > limits.messages) {
            forget((int) byProducer.row(rankOf(byProducer, producer, 0)).get(2));
        }
    }

    /** Frees some of the messages that are no longer remembered. */
    public void forgetSome(long nowMillis) {
        for (int left = Math.min(FORGOTTEN_PER_WRITE, outdated(nowMillis)); left > 0; left--) {
            forget(chunkAt(byAge, 0));
        }
    }

    public int rememberedMessages(long nowMillis) {
        return size() - outdated(nowMillis);
    }

    public int rememberedProducers(long nowMillis) {
        Map<Integer, Integer> outdatedByProducer = new HashMap<>();
        byAge.forEach(
                0,
                outdated(nowMillis),
                false,
                (age, message) -> outdatedByProducer.merge(producerOf((int) message), 1, Integer::sum));
        outdatedByProducer.entrySet().removeIf(counted -> counted.getValue() < countOf(counted.getKey()));
        return producers.size() - outdatedByProducer.size();
    }

    /** The stored messages, remembered or not. */
    public int size() {
        return byAge.size();
    }

    public int producerCount() {
        return producers.size();
    }

    /** A producer's messages have consecutive ranks, oldest first. */
    public Message at(int rank) {
        int message = (int) byProducer.row(rank).get(2);
        return new Message(nameOf(producerOf(message)), nameOf(message), idOf(message));
    }

    /** How many messages the producer of this one has. */
    public int runAt(int rank) {
        return countOf((int) byProducer.row(rank).get(0));
    }

    private void forget(int message) {
        int producer = producerOf(message);
        byName.remove(rankOf(byName, nameKey(producer, nameOf(message)), message));
        byProducer.remove(rankOf(byProducer, producer, number(message, SERIAL_AT)));
        byAge.remove(rankOf(byAge, ageKey(idOf(message)), message));
        chunks.remove(message);
        if (countOf(producer) == 0) {
            producers.remove(rankOf(producers, nameOf(producer).hashCode(), producer));
            chunks.remove(producer);
        }
    }

    private int producerNamed(Bytes name) {
        return named(producers, name.hashCode(), name);
    }

    private int messageNamed(int producer, Bytes name) {
        return named(byName, nameKey(producer, name), name);
    }

    private int named(RowTree tree, long key, Bytes name) {
        for (int rank = rankOf(tree, key, 0);
                rank < tree.size() && tree.row(rank).get(0) == key;
                rank++) {
            int chunk = chunkAt(tree, rank);
            if (lengthOf(chunk) == name.length() && name.isAt(chunks.page(chunk), chunks.start(chunk) + NAME_AT)) {
                return chunk;
            }
        }
        return Chunks.NONE;
    }

    private int countOf(int producer) {
        return rankOf(byProducer, producer + 1L, 0) - rankOf(byProducer, producer, 0);
    }

    private int outdated(long nowMillis) {
        return rankOf(byAge, oldestKey(nowMillis), 0);
    }

    private long oldestKey(long nowMillis) {
        return ageKey(new StreamId(Math.max(0, nowMillis - limits.seconds * 1000L + 1), 0));
    }

    private int store(Bytes name) {
        int chunk = chunks.add(NAME_AT + name.length());
        chunks.page(chunk).putInt(chunks.start(chunk) + LENGTH_AT, name.length());
        name.copyTo(chunks.page(chunk), chunks.start(chunk) + NAME_AT);
        return chunk;
    }

    private Bytes nameOf(int chunk) {
        return chunks.copyOut(chunks.page(chunk), chunks.start(chunk) + NAME_AT, lengthOf(chunk));
    }

    private int lengthOf(int chunk) {
        return chunks.page(chunk).getInt(chunks.start(chunk) + LENGTH_AT);
    }

    private int producerOf(int message) {
        return chunks.page(message).getInt(chunks.start(message) + PRODUCER_AT);
    }

    private StreamId idOf(int message) {
        return new StreamId(number(message, MS_AT), number(message, SEQUENCE_AT));
    }

    private long number(int message, int at) {
        return chunks.page(message).getLong(chunks.start(message) + at);
    }

    private static long nameKey(int producer, Bytes name) {
        return (long) producer << Integer.SIZE | Integer.toUnsignedLong(name.hashCode());
    }

    /** The tree compares with a sign, and ids have none. */
    private static long ageKey(StreamId id) {
        return id.ms() ^ Long.MIN_VALUE;
    }

    private static void insert(RowTree tree, long... row) {
        tree.insert(second -> second < row[1], row);
    }

    private static int rankOf(RowTree tree, long first, long second) {
        return tree.countBefore(first, other -> other < second);
    }

    private static int chunkAt(RowTree tree, int rank) {
        return (int) tree.row(rank).get(1);
    }
}
