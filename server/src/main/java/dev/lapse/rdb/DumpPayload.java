package dev.lapse.rdb;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import dev.lapse.store.ChunkPool;
import dev.lapse.value.Value;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/** What {@code DUMP} and {@code FUNCTION DUMP} give: some of a snapshot's bytes, sealed with a version and a checksum. */
public final class DumpPayload {
    private static final int SEAL_BYTES = 10;

    private interface Contents<T> {
        T read(RdbInput input) throws IOException;
    }

    private DumpPayload() {}

    public static Bytes of(Value value) {
        return of(value, Dialect.of(value));
    }

    /** Without what the dialect has no place for. */
    public static Bytes of(Value value, Dialect dialect) {
        Buffer payload = new Buffer();
        RdbWriter writer = new RdbWriter(payload, dialect, true);
        payload.put(writer.typeOf(value));
        writer.contents(value);
        return seal(payload, dialect.version);
    }

    public static Bytes ofFunctions(Iterable<Bytes> sources) {
        Buffer payload = new Buffer();
        RdbWriter writer = new RdbWriter(payload, Dialect.PORTABLE, true);
        sources.forEach(writer::function);
        return seal(payload, Dialect.PORTABLE.version);
    }

    static Bytes seal(Buffer payload, int version) {
        payload.put(version).put(version >> 8);
        return payload.put(RdbWriter.checksum(Crc64.update(0, payload.array(), 0, payload.length())))
                .view();
    }

    /** Whether it has a version, and its checksum matches or is zero for none. A later version is read as far as it is known. */
    public static boolean isSealed(Bytes payload) {
        return payload.length() >= SEAL_BYTES
                && version(payload) > 0
                && (checksum(payload) == 0
                        || checksum(payload)
                                == Crc64.update(0, payload.array(), payload.offset(), payload.length() - 8));
    }

    /** Whether Redis 7.0 takes this {@linkplain #isSealed sealed} payload as it is. */
    public static boolean isPortable(Bytes payload) {
        return version(payload) <= Dialect.PORTABLE.version && checksum(payload) != 0;
    }

    /** The value, which is never an empty collection. No string in it is longer than {@code maxStringBytes}. */
    public static Value value(Bytes payload, long maxStringBytes, ChunkPool pool) throws RdbFormatException {
        return open(payload, maxStringBytes, pool.guard(), input -> {
            ValueReader reader = new ValueReader(input, version(payload), pool, false);
            Value value = reader.begin(input.unsignedByte());
            reader.steps.finish();
            input.require(!value.isExhausted(), "a collection is empty");
            return value;
        });
    }

    /** The source of each library. */
    public static List<Bytes> functions(Bytes payload, long maxStringBytes, ChunkPool.Guard guard)
            throws RdbFormatException {
        return open(payload, maxStringBytes, guard, input -> {
            List<Bytes> sources = new ArrayList<>();
            while (input.offset() < payload.length() - SEAL_BYTES) {
                input.require(input.unsignedByte() == Format.FUNCTION, "given type is not a function");
                sources.add(input.string());
            }
            return sources;
        });
    }

    private static <T> T open(Bytes payload, long maxStringBytes, ChunkPool.Guard guard, Contents<T> contents)
            throws RdbFormatException {
        if (!isSealed(payload)) {
            throw new RdbFormatException("the version or checksum is wrong", payload.length());
        }
        try {
            return contents.read(new RdbInput(payload.slice(0, payload.length() - SEAL_BYTES), maxStringBytes, guard));
        } catch (RdbFormatException damaged) {
            throw damaged;
        } catch (IOException impossibleInMemory) {
            throw new UncheckedIOException(impossibleInMemory);
        }
    }

    private static long checksum(Bytes payload) {
        return sealOf(payload).getLong(2);
    }

    private static int version(Bytes payload) {
        return sealOf(payload).getChar(0);
    }

    private static ByteBuffer sealOf(Bytes payload) {
        return ByteBuffer.wrap(payload.array(), payload.offset() + payload.length() - SEAL_BYTES, SEAL_BYTES)
                .slice()
                .order(ByteOrder.LITTLE_ENDIAN);
    }
}
