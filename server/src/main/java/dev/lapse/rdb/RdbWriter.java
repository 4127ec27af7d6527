package dev.lapse.rdb;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import dev.lapse.value.Deadlines;
import dev.lapse.value.Value;
import dev.lapse.value.Walk;
import dev.lapse.value.hash.HashValue;
import dev.lapse.value.list.ListValue;
import dev.lapse.value.set.SetValue;
import dev.lapse.value.stream.StreamValue;
import dev.lapse.value.string.StringValue;
import dev.lapse.value.zset.SortedSetValue;

/**
 * Appends a snapshot to a buffer, which the caller may empty between any two calls. It writes the plain encodings, which
 * every server packs to its own taste as it loads them.
 *
 * <p>The order is {@link #header}, any records, {@link #end} and then the {@link #checksum} of all that, which is kept
 * apart so that another thread can compute it with {@link Crc64}.
 */
public final class RdbWriter {
    private final RdbOutput output;
    private final Dialect dialect;
    private final Steps<RuntimeException> steps = new Steps<>();
    private int selectedDb = -1;

    public RdbWriter(Buffer buffer, Dialect dialect, boolean compressing) {
        this.output = new RdbOutput(buffer, compressing);
        this.dialect = dialect;
    }

    public void header() {
        output.raw(Bytes.of(dialect.header()));
    }

    public void aux(String name, String value) {
        output.unsignedByte(Format.AUX);
        output.string(Bytes.of(name));
        output.string(Bytes.of(value));
    }

    public void function(Bytes source) {
        output.unsignedByte(Format.FUNCTION);
        output.string(source);
    }

    /** Sets the database of the keys that follow. Databases may come in any order, and more than once. */
    public void selectDb(int db) {
        if (db != selectedDb) {
            selectedDb = db;
            output.unsignedByte(Format.SELECT_DB);
            output.number(db);
        }
    }

    /** Lets Redis size its tables for the selected database. */
    public void dbSizes(long keys, long keysWithDeadlines) {
        output.unsignedByte(Format.DB_SIZES);
        output.number(keys);
        output.number(keysWithDeadlines);
    }

    /** For the next key. Its deadline, idle time and frequency go in that order, and each may be left out. */
    public void deadline(long deadline) {
        if (deadline != Deadlines.NEVER) {
            output.unsignedByte(Format.DEADLINE_MILLIS);
            output.littleEndian(Deadlines.stated(deadline), 8);
        }
    }

    public void idleSeconds(long seconds) {
        output.unsignedByte(Format.IDLE);
        output.number(seconds);
    }

    public void frequency(int frequency) {
        output.unsignedByte(Format.FREQUENCY);
        output.unsignedByte(frequency);
    }

    public void key(Bytes key, Bytes string) {
        output.unsignedByte(Format.STRING);
        output.string(key);
        output.string(string);
    }

    /** Hidden hash fields are written too. */
    public void key(Bytes key, Value value) {
        beginKey(key, value);
        steps.finish();
    }

    /** As {@link #key}, leaving the contents to {@link #advance()}. The value must not change until they are written. */
    public void beginKey(Bytes key, Value value) {
        output.unsignedByte(typeOf(value));
        output.string(key);
        if (value instanceof StreamValue stream && dialect != Dialect.REDIS_8_8 && stream.hasHistoryOrReleases()) {
            // The loop that is added first runs last.
            steps.repeat(1, () -> StreamNotes.write(output, steps, stream));
        }
        beginContents(value);
    }

    /** Writes a little of the key that was begun, and returns whether more of it is left. */
    public boolean advance() {
        return steps.advance();
    }

    public void end() {
        output.unsignedByte(Format.END);
    }

    /** The last bytes of a snapshot. */
    public static byte[] checksum(long crc) {
        Buffer bytes = new Buffer(8);
        new RdbOutput(bytes).littleEndian(crc, 8);
        return bytes.array();
    }

    int typeOf(Value value) {
        if (value instanceof HashValue hash) {
            if (dialect == Dialect.PORTABLE || hash.firstDeadline() == Deadlines.NEVER) {
                return Format.HASH;
            }
            return dialect == Dialect.VALKEY_9 ? Format.HASH_ABSOLUTE_DEADLINES : Format.HASH_RELATIVE_DEADLINES;
        } else if (value instanceof StreamValue) {
            return switch (dialect) {
                case PORTABLE -> Format.STREAM_WITH_COUNTERS;
                case REDIS_8_8 -> Format.STREAM_WITH_RELEASES;
                default -> Format.STREAM_WITH_ACTIVE_TIMES;
            };
        } else if (value instanceof ListValue) {
            return Format.LIST;
        } else if (value instanceof SetValue) {
            return Format.SET;
        }
        return value instanceof SortedSetValue ? Format.ZSET : Format.STRING;
    }

    void contents(Value value) {
        beginContents(value);
        steps.finish();
    }

    private void beginContents(Value value) {
        if (value instanceof HashValue hash) {
            hash(hash);
        } else if (value instanceof StreamValue stream) {
            new StreamWriter(output, steps, typeOf(stream)).begin(stream);
        } else if (value instanceof ListValue list) {
            elements(list.size(), list.walk(), (element, none, empty) -> output.string(element));
        } else if (value instanceof SetValue set) {
            elements(set.size(), set.walk(), (member, none, empty) -> output.string(member));
        } else if (value instanceof SortedSetValue set) {
            elements(set.size(), set.walk(), (member, score, empty) -> {
                output.string(member);
                output.littleEndian(score, 8);
            });
        } else {
            string((StringValue) value);
        }
    }

    private void string(StringValue string) {
        if (string.length() <= RdbOutput.MAX_COMPRESSED_BYTES) {
            output.string(string.read());
        } else {
            elements(string.length(), string.walk(), (piece, none, empty) -> output.raw(piece));
        }
    }

    private void elements(long count, Walk walk, Walk.Visitor writer) {
        output.number(count);
        steps.loop(() -> walk.step(writer));
    }

    private void hash(HashValue hash) {
        int type = typeOf(hash);
        long first = written(hash.firstDeadline());
        if (type == Format.HASH_RELATIVE_DEADLINES) {
            output.littleEndian(first, 8);
        }
        elements(hash.storedSize(), hash.walk(), (field, deadline, value) -> {
            if (type == Format.HASH_RELATIVE_DEADLINES) {
                output.number(deadline == Deadlines.NEVER ? 0 : written(deadline) - first + 1);
            }
            output.string(field);
            output.string(value);
            if (type == Format.HASH_ABSOLUTE_DEADLINES) {
                output.littleEndian(deadline == Deadlines.NEVER ? -1 : written(deadline), 8);
            }
        });
    }

    private long written(long fieldDeadline) {
        return dialect == Dialect.REDIS_7_4
                ? Math.min(fieldDeadline, Format.MAX_FIELD_DEADLINE)
                : Deadlines.stated(fieldDeadline);
    }
}
