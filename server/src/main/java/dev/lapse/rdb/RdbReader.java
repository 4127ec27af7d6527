package dev.lapse.rdb;

import static java.util.Objects.requireNonNull;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import dev.lapse.store.ChunkPool;
import dev.lapse.value.Deadlines;
import dev.lapse.value.Value;
import dev.lapse.value.stream.StreamValue;
import dev.lapse.value.string.StringValue;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a snapshot one record at a time, and can rest within a large value. What the accessors return holds
 * until the next call of {@link #next()}. The checksum comes last, so nothing is certain before {@link Kind#END}.
 *
 * <p>Bad input throws {@link RdbFormatException}, and a failing stream its own exception. The reader buffers for itself,
 * so it may take bytes from beyond the snapshot's end, and it does not close the stream.
 */
public final class RdbReader {
    /** For an idle time or a frequency that the snapshot does not give. */
    public static final int UNKNOWN = -1;

    public enum Kind {
        /** A key, with all the accessors. */
        KEY,
        /** A fact about the snapshot: its name is {@link #key()} and its value {@link #string()}. */
        AUX,
        /** A function library, whose source is {@link #string()}. */
        FUNCTION,
        /** The start of a key, whose {@link #value()} the next call goes on to fill. */
        PART,
        END
    }

    private final RdbInput input;
    private final boolean building;
    private final int version;
    private final ValueReader values;
    private final Buffer keyScratch = new Buffer();
    private final Buffer stringScratch = new Buffer();
    private int db;
    private long deadline;
    private long idleSeconds;
    private int frequency;
    private Bytes key = Bytes.EMPTY;
    private Bytes string = Bytes.EMPTY;
    private @Nullable Value value;
    private int type;
    private long lastFieldDeadline;
    private boolean filling;

    private RdbReader(InputStream source, boolean building, ChunkPool pool, ChunkPool.Guard guard) throws IOException {
        this.input = new RdbInput(source, guard);
        this.building = building;
        this.version = readHeader(input);
        this.values = new ValueReader(input, version, pool, true);
    }

    /** Large values are built in the pool. The guard hears of each large buffer that a single element needs. */
    public static RdbReader open(InputStream source, ChunkPool pool, ChunkPool.Guard guard) throws IOException {
        return new RdbReader(source, true, pool, guard);
    }

    /** A faster reader that gives no key a {@link #string()} or a {@link #value()}. Any thread may have one. */
    public static RdbReader openWithoutValues(InputStream source) throws IOException {
        return new RdbReader(source, false, ChunkPool.onHeap(), bytes -> {});
    }

    /** Whether a file that starts like this is a snapshot. Five bytes tell. */
    public static boolean isSnapshot(Bytes start) {
        return start.startsWith(Bytes.of("REDIS")) || start.startsWith(Bytes.of("VALKE"));
    }

    private static int readHeader(RdbInput input) throws IOException {
        String header = input.raw(9).toString();
        if (!header.matches("REDIS\\d{4}|VALKEY\\d{3}")) {
            throw new RdbFormatException("there is no RDB header", 0);
        }
        int version = Integer.parseInt(header.substring(header.startsWith("REDIS") ? 5 : 6));
        // A later version is read as far as it is known: what it adds has a number of its own, and is refused by that.
        boolean supported = version > 0 && Format.isValkey(version) == header.startsWith("VALKEY");
        input.require(supported, "RDB version " + version + " is not supported");
        return version;
    }

    public Kind next() throws IOException {
        Kind kind;
        do {
            kind = next(Integer.MAX_VALUE);
        } while (kind == Kind.PART);
        return kind;
    }

    /** As {@link #next()}, with {@link Kind#PART} after at most so many elements, or pieces of a string, of one value. */
    public Kind next(int maxSteps) throws IOException {
        Kind kind = null;
        while (kind == null) {
            if (!filling) {
                forgetKey();
                while (kind == null && !filling) {
                    kind = step(input.unsignedByte());
                }
            }
            kind = filling ? fill(maxSteps) : kind;
        }
        return kind;
    }

    private void forgetKey() {
        deadline = Deadlines.NEVER;
        idleSeconds = UNKNOWN;
        frequency = UNKNOWN;
        string = Bytes.EMPTY;
        value = null;
        lastFieldDeadline = Deadlines.NEVER;
    }

    /** Null for what is not a whole record. */
    private @Nullable Kind step(int code) throws IOException {
        switch (code) {
            case Format.DEADLINE_MILLIS -> deadline = Deadlines.stored(input.littleEndian(8));
            case Format.DEADLINE_SECONDS -> deadline = input.littleEndian(4) * 1000;
            case Format.IDLE -> idleSeconds = Math.max(0, input.number());
            case Format.FREQUENCY -> frequency = input.unsignedByte();
            case Format.SELECT_DB -> db = input.count();
            case Format.DB_SIZES -> input.skipNumbers(2);
            case Format.SLOT_SIZES -> input.skipNumbers(3);
            case Format.TEMPLATE -> {
                if (Format.isValkey(version) || version < Format.FIRST_TEMPLATE_VERSION) {
                    throw values.unknown(code);
                }
                values.hashes.readTemplate();
            }
            case Format.AUX -> {
                key = input.string(keyScratch);
                string = input.string(stringScratch);
                return Kind.AUX;
            }
            case Format.FUNCTION -> {
                string = input.string(stringScratch);
                return Kind.FUNCTION;
            }
            case Format.END -> {
                verifyChecksum();
                return Kind.END;
            }
            case Format.MODULE_AUX -> values.skipModuleRecord();
            case Format.FUNCTION_DRAFT -> throw input.fault("functions from a Redis 7.0 preview are not supported");
            case Format.KEY_METADATA -> {
                input.require(Format.isValkey(version), "module data on a key is not supported");
                input.skipStrings(1);
                for (int slotRanges = input.count(); slotRanges > 0; slotRanges--) {
                    input.skipNumbers(2);
                }
            }
            default -> {
                return readKey(code);
            }
        }
        return null;
    }

    /** Null if it has begun a value. */
    private @Nullable Kind readKey(int code) throws IOException {
        type = code;
        // What is not known may be no key at all. A module's key is refused later, by the name that follows it.
        if (type != Format.STRING && type != Format.MODULE && type != Format.MODULE_DRAFT) {
            values.typeName(type);
        }
        key = input.string(keyScratch);
        if (!building) {
            lastFieldDeadline = values.skip(type);
        } else if (type == Format.STRING) {
            LongString pieces = input.stringUpTo(StringValue.MAX_INLINE_BYTES, stringScratch);
            string = stringScratch.view();
            value = pieces == null ? null : values.begin(pieces);
        } else {
            value = values.begin(type);
        }
        filling = value != null;
        return filling ? null : Kind.KEY;
    }

    /** Null for an empty collection, which old servers could save and newer ones pass over. */
    private @Nullable Kind fill(int maxSteps) throws IOException {
        // A stream's step is a whole block of entries, which takes milliseconds until the compiler has come to it.
        for (int left = value instanceof StreamValue ? 1 : maxSteps; left > 0 && filling; left--) {
            filling = values.steps.advance();
        }
        if (filling) {
            return Kind.PART;
        }
        return requireNonNull(value).isExhausted() ? null : Kind.KEY;
    }

    private void verifyChecksum() throws IOException {
        if (version >= Format.FIRST_CHECKSUM_VERSION) {
            long computed = input.checksum();
            long stored = input.littleEndian(8);
            // A server with rdbchecksum off writes zero.
            input.require(stored == 0 || stored == computed, "the checksum does not match");
        }
    }

    /** How many bytes the records so far have taken. */
    public long offset() {
        return input.offset();
    }

    /** What {@link #offset()} would be if no string were compressed. */
    public long uncompressedOffset() {
        return input.uncompressedOffset();
    }

    /** How many strings the records so far have held: keys, elements and packed collections. */
    public long strings() {
        return input.strings();
    }

    public int db() {
        return db;
    }

    public Bytes key() {
        return key;
    }

    /** In milliseconds since the epoch, or {@link Deadlines#NEVER}. */
    public long deadline() {
        return deadline;
    }

    /** For a reader without values: the earlier of the key's deadline and that of its last field. */
    public long effectiveDeadline() {
        return Math.min(deadline, lastFieldDeadline);
    }

    /** As {@code TYPE} would give it. */
    public String typeName() throws IOException {
        return values.typeName(type);
    }

    public long idleSeconds() {
        return idleSeconds;
    }

    public int frequency() {
        return frequency;
    }

    /** The key's collection or long string, for the caller to keep, or null if it holds a {@link #string()}. */
    public @Nullable Value value() {
        return value;
    }

    public Bytes string() {
        return string;
    }
}
