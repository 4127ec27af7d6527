package dev.lapse.rdb;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Numbers;
import dev.lapse.value.ListValue;
import dev.lapse.value.SetValue;
import dev.lapse.value.SortedSetValue;
import dev.lapse.value.StringValue;
import dev.lapse.value.Value;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Builds a value from any of its encodings, or steps over it. */
final class ValueReader {
    private static final int PLAIN_NODE = 1;
    private static final int LISTPACK_NODE = 2;
    private static final int NAN_SCORE = 253;
    private static final int HIGHEST_SCORE = 254;
    private static final int LOWEST_SCORE = 255;
    private static final String MODULE_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

    private final RdbInput input;
    private final boolean valkey;
    private final HashReader hashes;

    ValueReader(RdbInput input, int version) {
        this.input = input;
        this.valkey = Format.isValkey(version);
        this.hashes = new HashReader(input, valkey);
    }

    HashReader hashes() {
        return hashes;
    }

    /** The name that {@code TYPE} gives. This is where a type that Lapse cannot hold is refused. */
    private String typeName(int type) throws IOException {
        if (valkey && type > Format.HASH_ABSOLUTE_DEADLINES) {
            throw input.fault("Valkey's type " + type + " is not supported");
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
            default -> throw input.fault("type " + type + " is unknown");
        };
    }

    /** Module data starts with an id, whose top 54 bits spell a name of nine letters. */
    RdbFormatException refuseModule() throws IOException {
        long id = input.number();
        StringBuilder name = new StringBuilder();
        for (int shift = 58; shift >= 10; shift -= 6) {
            name.append(MODULE_LETTERS.charAt((int) (id >>> shift) & 63));
        }
        return input.fault("data of the module type '" + name + "' is not supported");
    }

    /** A collection may turn out to be empty. */
    Value read(int type) throws IOException {
        return switch (typeName(type)) {
            case "string" -> StringValue.unpack(input.string().toArray());
            case "list" -> list(type);
            case "set" -> set(elements(type));
            case "zset" -> sortedSet(type);
            case "hash" -> hashes.read(type);
            default -> new StreamReader(input, type).read();
        };
    }

    /** Builds and returns only a hash that may have field deadlines, since they decide whether its key is alive. */
    @Nullable
    Value skip(int type) throws IOException {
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
                        return hashes.read(type);
                    }
                    case "stream" -> new StreamReader(input, type).skip();
                    default -> input.skipStrings(1);
                }
            }
        }
        return null;
    }

    private Elements elements(int type) throws IOException {
        return switch (type) {
            case Format.LIST_ZIPLIST, Format.LIST_OF_ZIPLISTS, Format.ZSET_ZIPLIST -> PackedElements.ziplist(input);
            case Format.SET_LISTPACK, Format.ZSET_LISTPACK -> PackedElements.listpack(input);
            case Format.SET_INTSET -> PackedElements.intset(input);
            case Format.LIST_OF_LISTPACKS -> {
                long container = input.number();
                input.require(container == PLAIN_NODE || container == LISTPACK_NODE, "a list node is damaged");
                yield container == PLAIN_NODE ? Elements.plain(input, 1) : PackedElements.listpack(input);
            }
            default -> Elements.plain(input, input.count());
        };
    }

    private ListValue list(int type) throws IOException {
        ListValue list = new ListValue();
        boolean inNodes = type == Format.LIST_OF_ZIPLISTS || type == Format.LIST_OF_LISTPACKS;
        for (int nodes = inNodes ? input.count() : 1; nodes > 0; nodes--) {
            Elements elements = elements(type);
            while (elements.hasNext()) {
                list.push(ListValue.End.RIGHT, elements.next());
            }
        }
        return list;
    }

    private SetValue set(Elements members) throws IOException {
        SetValue set = new SetValue();
        while (members.hasNext()) {
            input.require(set.add(members.next()), "a set has a member twice");
        }
        return set;
    }

    private SortedSetValue sortedSet(int type) throws IOException {
        SortedSetValue set = new SortedSetValue();
        boolean packed = type == Format.ZSET_ZIPLIST || type == Format.ZSET_LISTPACK;
        Elements elements = elements(type);
        while (elements.hasNext()) {
            Bytes member = elements.next();
            double score = packed ? Numbers.parseDouble(elements.next()) : plainScore(type);
            input.require(!Double.isNaN(score), "a score is not a number");
            input.require(set.put(member, score), "a sorted set has a member twice");
        }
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
