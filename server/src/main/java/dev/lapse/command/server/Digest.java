package dev.lapse.command.server;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Digests;
import dev.lapse.bytes.Numbers;
import dev.lapse.keyspace.Database;
import dev.lapse.keyspace.Keyspace;
import dev.lapse.keyspace.contents.Entry;
import dev.lapse.value.Value;
import dev.lapse.value.ValueType;
import dev.lapse.value.hash.HashValue;
import dev.lapse.value.list.ListValue;
import dev.lapse.value.set.SetValue;
import dev.lapse.value.stream.StreamEntry;
import dev.lapse.value.stream.StreamValue;
import dev.lapse.value.string.StringValue;
import dev.lapse.value.zset.SortedSetValue;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The fingerprint of {@code DEBUG DIGEST}. It is Redis's, so that nodes of either kind can be compared. */
final class Digest {
    private static final int BYTES = 20;
    /** In the order of Redis's numbers for them. Number 5 is for modules. */
    private static final List<ValueType<?>> TYPES =
            List.of(ValueType.STRING, ValueType.LIST, ValueType.SET, ValueType.SORTED_SET, ValueType.HASH);

    private static final int STREAM_NUMBER = 6;

    private final MessageDigest sha1;
    private byte[] state = new byte[BYTES];

    private Digest(MessageDigest sha1) {
        this.sha1 = sha1;
    }

    /** Of every stored key. Ghosts count, as in Redis, so that nodes at one offset agree whatever their clocks say. */
    static String of(Keyspace keyspace) {
        Digest all = new Digest(Digests.named("SHA-1"));
        for (Database database : keyspace.databases().toList()) {
            if (database.counts().stored() > 0) {
                all.append(database.index());
                database.listing()
                        .forEachStored(entry ->
                                all.include(all.part().append(entry.key()).appendValue(entry)));
            }
        }
        return all.hex();
    }

    /** Of a key's value, or zeros for none. */
    static String of(@Nullable Entry entry) {
        Digest digest = new Digest(Digests.named("SHA-1"));
        return (entry == null ? digest : digest.appendValue(entry)).hex();
    }

    private Digest appendValue(Entry entry) {
        append(entry.type() == ValueType.STREAM ? STREAM_NUMBER : TYPES.indexOf(entry.type()));
        Value value = entry.value();
        if (value instanceof StringValue string) {
            string.walk().finish((piece, none, empty) -> feed(piece));
            includeFed();
            stir();
        } else if (value instanceof ListValue list) {
            list.walk().finish((element, none, empty) -> append(element));
        } else if (value instanceof SetValue set) {
            set.walk().finish((member, none, empty) -> include(member));
        } else if (value instanceof SortedSetValue set) {
            set.forEach((member, score) -> include(part().append(member).append(textOf(score))));
        } else if (value instanceof HashValue hash) {
            hash.walk()
                    .finish((field, deadline, content) ->
                            include(part().append(field).append(content).flag(deadline, "!!hexpire!!")));
        } else {
            appendEntries((StreamValue) value);
        }
        return flag(entry.deadline(), "!!expire!!");
    }

    private void appendEntries(StreamValue stream) {
        for (int rank = 0; rank < stream.blockCount(); rank++) {
            for (StreamEntry entry : stream.passBlock(rank)) {
                append(Bytes.of(entry.id().toString().replace('-', '.')));
                entry.fieldsAndValues().forEach(this::append);
            }
        }
    }

    private static Bytes textOf(double score) {
        return Bytes.of(
                score != 0 && Double.isFinite(score) ? Numbers.formatShortest(score) : Numbers.formatDouble(score));
    }

    /** Only whether there is a deadline counts. */
    private Digest flag(long deadline, String mark) {
        if (deadline != Database.NEVER) {
            include(Bytes.of(mark));
        }
        return this;
    }

    private Digest part() {
        return new Digest(sha1);
    }

    private void append(int number) {
        append(Bytes.wrap(ByteBuffer.allocate(Integer.BYTES).putInt(number).array()));
    }

    /** For what has an order. */
    private Digest append(Bytes bytes) {
        include(bytes);
        stir();
        return this;
    }

    /** For what has none. */
    private void include(Bytes bytes) {
        feed(bytes);
        includeFed();
    }

    private void include(Digest part) {
        include(Bytes.wrap(part.state));
    }

    private void feed(Bytes bytes) {
        sha1.update(bytes.array(), bytes.offset(), bytes.length());
    }

    private void includeFed() {
        byte[] hash = sha1.digest();
        for (int i = 0; i < BYTES; i++) {
            state[i] ^= hash[i];
        }
    }

    private void stir() {
        state = sha1.digest(state);
    }

    private String hex() {
        return HexFormat.of().formatHex(state);
    }
}
