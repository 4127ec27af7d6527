package dev.lapse.rdb;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Numbers;
import dev.lapse.store.ChunkPool;
import dev.lapse.value.Deadlines;
import dev.lapse.value.Value;
import dev.lapse.value.hash.HashValue;
import dev.lapse.value.list.ListValue;
import dev.lapse.value.set.SetValue;
import dev.lapse.value.stream.StreamValue;
import dev.lapse.value.string.StringValue;
import dev.lapse.value.zset.SortedSetValue;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.LongSummaryStatistics;

/** Builds a value from any of its encodings, in {@link #steps}, or skips it. */
final class ValueReader {
    private static final int PLAIN_NODE = 1;
    private static final int LISTPACK_NODE = 2;
    private static final int NAN_SCORE = 253;
    private static final int HIGHEST_SCORE = 254;
    private static final int LOWEST_SCORE = 255;
    private static final int MODULE_END = 0;
    private static final int MODULE_SIGNED = 1;
    private static final int MODULE_UNSIGNED = 2;
    private static final int MODULE_FLOAT = 3;
    private static final int MODULE_DOUBLE = 4;
    private static final int MODULE_STRING = 5;

    final Steps<IOException> steps = new Steps<>();
    final HashReader hashes;

    private final RdbInput input;
    private final ChunkPool pool;
    private final int version;
    private final boolean inSnapshot;

    ValueReader(RdbInput input, int version, ChunkPool pool, boolean inSnapshot) {
        this.pool = pool;
        this.input = input;
        this.version = version;
        this.inSnapshot = inSnapshot;
        this.hashes = new HashReader(input, steps, Format.isValkey(version));
    }

    /** The name that {@code TYPE} gives. This is where a type that Lapse cannot hold is refused. */
    String typeName(int type) throws IOException {
        if ((Format.isValkey(version) && type > Format.HASH_ABSOLUTE_DEADLINES)
                || (type > Format.ARRAY && version < Format.FIRST_TEMPLATE_VERSION)) {
            throw unknown(type);
        }
        return switch (type) {
            case Format.STRING -> "string";
            case Format.LIST, Format.LIST_ZIPLIST, Format.LIST_OF_ZIPLISTS, Format.LIST_OF_LISTPACKS -> "list";
            case Format.SET, Format.SET_INTSET, Format.SET_LISTPACK -> "set";
            case Format.ZSET, Format.ZSET_TEXT_SCORES, Format.ZSET_ZIPLIST, Format.ZSET_LISTPACK -> "zset";
            case Format.HASH,
                    Format.HASH_ZIPMAP,
                    Format.HASH_ZIPLIST,
                    Format.HASH_LISTPACK,
                    Format.HASH_ABSOLUTE_DEADLINES,
                    Format.HASH_RELATIVE_DEADLINES,
                    Format.HASH_LISTPACK_DEADLINES,
                    Format.HASH_LISTPACK_DEADLINES_DRAFT,
                    Format.HASH_TEMPLATE_ARRAY,
                    Format.HASH_TEMPLATE_LISTPACK,
                    Format.HASH_TEMPLATE_ID_ARRAY,
                    Format.HASH_TEMPLATE_ID_LISTPACK -> "hash";
            case Format.STREAM,
                    Format.STREAM_WITH_COUNTERS,
                    Format.STREAM_WITH_ACTIVE_TIMES,
                    Format.STREAM_WITH_PRODUCERS,
                    Format.STREAM_WITH_RELEASES -> "stream";
            case Format.MODULE, Format.MODULE_DRAFT -> throw refuseModule();
            case Format.ARRAY -> throw input.fault("Redis's arrays are not supported");
            default -> throw unknown(type);
        };
    }

    /** Types and other records share one range of numbers, whose upper part each vendor fills in its own way. */
    RdbFormatException unknown(int type) {
        return input.fault("type " + type + " of " + (Format.isValkey(version) ? "Valkey" : "Redis") + "'s RDB version "
                + version + " is not supported");
    }

    /** Steps over what a module saves apart from its keys. Each item says what kind it is. */
    void skipModuleRecord() throws IOException {
        input.skipNumbers(1);
        for (int tag = input.count(); tag != MODULE_END; tag = input.count()) {
            switch (tag) {
                case MODULE_SIGNED, MODULE_UNSIGNED -> input.skipNumbers(1);
                case MODULE_FLOAT -> input.skip(Float.BYTES);
                case MODULE_DOUBLE -> input.skip(Double.BYTES);
                case MODULE_STRING -> input.skipStrings(1);
                default -> throw input.fault("a module's record is damaged");
            }
        }
    }

    /** Module data starts with an id, whose top 54 bits spell a name of nine letters. */
    private RdbFormatException refuseModule() throws IOException {
        byte[] id = ByteBuffer.allocate(Long.BYTES).putLong(input.number()).array();
        String name = Base64.getUrlEncoder().encodeToString(id).substring(0, 9);
        return input.fault("data of the module type '" + name + "' is not supported");
    }

    /** Returns the value that the steps will fill. A collection may turn out to be empty. */
    Value begin(int type) throws IOException {
        return switch (typeName(type)) {
            case "string" -> {
                Buffer content = new Buffer(0);
                LongString pieces = input.stringUpTo(StringValue.MAX_INLINE_BYTES, content);
                yield pieces == null ? StringValue.of(pool, content.view()) : begin(pieces);
            }
            case "list" -> list(type);
            case "set" -> set(elements(type));
            case "zset" -> sortedSet(type);
            case "hash" -> hash(type);
            default -> new StreamReader(input, steps, type, inSnapshot).begin(new StreamValue(pool));
        };
    }

    StringValue begin(LongString pieces) {
        StringValue string = new StringValue(pool);
        steps.loop(() -> {
            string.write(string.length(), pieces.next());
            return pieces.hasNext();
        });
        return string;
    }

    /** Returns the deadline of its last field, which decides whether a hash is alive, or {@link Deadlines#NEVER}. */
    long skip(int type) throws IOException {
        switch (type) {
            case Format.LIST, Format.SET, Format.LIST_OF_ZIPLISTS -> input.skipStrings(input.count());
            case Format.HASH -> input.skipStrings(2L * input.count());
            case Format.ZSET, Format.ZSET_TEXT_SCORES -> {
                for (int members = input.count(); members > 0; members--) {
                    input.skipStrings(1);
                    plainScore(type);
                }
            }
            case Format.LIST_OF_LISTPACKS -> {
                for (int nodes = input.count(); nodes > 0; nodes--) {
                    input.skipNumbers(1);
                    input.skipStrings(1);
                }
            }
            case Format.HASH_ZIPMAP, Format.HASH_ZIPLIST, Format.HASH_LISTPACK -> input.skipStrings(1);
            default -> {
                switch (typeName(type)) {
                    case "hash" -> {
                        return lastFieldDeadline(type);
                    }
                    case "stream" -> new StreamReader(input, steps, type, inSnapshot).skip();
                    default -> input.skipStrings(1);
                }
            }
        }
        return Deadlines.NEVER;
    }

    private long lastFieldDeadline(int type) throws IOException {
        LongSummaryStatistics deadlines = new LongSummaryStatistics();
        hashes.begin(type, (field, value, deadline) -> deadlines.accept(deadline));
        steps.finish();
        return deadlines.getCount() == 0 ? Deadlines.NEVER : deadlines.getMax();
    }

    private HashValue hash(int type) throws IOException {
        HashValue hash = new HashValue(pool);
        hashes.begin(
                type,
                (field, value, deadline) ->
                        input.require(hash.put(field, value, deadline), "a hash has a field twice"));
        return hash;
    }

    private Elements elements(int type) throws IOException {
        return switch (type) {
            case Format.LIST_ZIPLIST, Format.LIST_OF_ZIPLISTS, Format.ZSET_ZIPLIST -> new PackedElements.Ziplist(input);
            case Format.SET_LISTPACK, Format.ZSET_LISTPACK -> new PackedElements.Listpack(input);
            case Format.SET_INTSET -> new PackedElements.Intset(input);
            case Format.LIST_OF_LISTPACKS -> {
                long container = input.number();
                input.require(container == PLAIN_NODE || container == LISTPACK_NODE, "a list node is damaged");
                yield container == PLAIN_NODE ? Elements.plain(input, 1) : new PackedElements.Listpack(input);
            }
            default -> Elements.plain(input, input.count());
        };
    }

    private ListValue list(int type) throws IOException {
        ListValue list = new ListValue(pool);
        boolean inNodes = type == Format.LIST_OF_ZIPLISTS || type == Format.LIST_OF_LISTPACKS;
        steps.repeat(inNodes ? input.count() : 1, () -> {
            Elements elements = elements(type);
            elements.drain(steps, () -> list.push(ListValue.End.RIGHT, elements.next()));
        });
        return list;
    }

    private SetValue set(Elements members) {
        SetValue set = new SetValue(pool);
        members.drain(steps, () -> input.require(set.add(members.next()), "a set has a member twice"));
        return set;
    }

    private SortedSetValue sortedSet(int type) throws IOException {
        SortedSetValue set = new SortedSetValue(pool);
        boolean packed = type == Format.ZSET_ZIPLIST || type == Format.ZSET_LISTPACK;
        Elements elements = elements(type);
        elements.drain(steps, () -> {
            Bytes member = elements.next();
            double score = packed ? Numbers.parseDouble(elements.next()) : plainScore(type);
            input.require(!Double.isNaN(score), "a score is not a number");
            input.require(set.put(member, score), "a sorted set has a member twice");
        });
        return set;
    }

    private double plainScore(int type) throws IOException {
        if (type == Format.ZSET) {
            return Double.longBitsToDouble(input.littleEndian(8));
        }
        int length = input.unsignedByte();
        return switch (length) {
            case NAN_SCORE -> Double.NaN;
            case HIGHEST_SCORE -> Double.POSITIVE_INFINITY;
            case LOWEST_SCORE -> Double.NEGATIVE_INFINITY;
            default -> Numbers.parseDouble(input.raw(length));
        };
    }
}
