package dev.lapse.value;

import dev.lapse.store.ChunkPool;
import dev.lapse.value.hash.HashValue;
import dev.lapse.value.list.ListValue;
import dev.lapse.value.set.SetValue;
import dev.lapse.value.stream.StreamValue;
import dev.lapse.value.string.StringValue;
import dev.lapse.value.zset.SortedSetValue;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;

/** One of Redis's six data types, and the class that holds it. */
public final class ValueType<V extends Value> {
    public static final ValueType<StringValue> STRING =
            new ValueType<>(1, "string", StringValue.class, StringValue::new, StringValue::unpack);
    public static final ValueType<ListValue> LIST =
            new ValueType<>(2, "list", ListValue.class, ListValue::new, ListValue::unpack);
    public static final ValueType<SetValue> SET =
            new ValueType<>(3, "set", SetValue.class, SetValue::new, SetValue::unpack);
    public static final ValueType<SortedSetValue> SORTED_SET =
            new ValueType<>(4, "zset", SortedSetValue.class, SortedSetValue::new, SortedSetValue::unpack);
    public static final ValueType<HashValue> HASH =
            new ValueType<>(5, "hash", HashValue.class, HashValue::new, HashValue::unpack);
    public static final ValueType<StreamValue> STREAM =
            new ValueType<>(6, "stream", StreamValue.class, StreamValue::new, (pool, packed) -> {
                throw new IllegalStateException("a stream is never packed");
            });

    private static final List<ValueType<?>> ALL = List.of(STRING, LIST, SET, SORTED_SET, HASH, STREAM);

    private final int code;
    private final String name;
    private final Class<V> holder;
    private final Function<ChunkPool, V> empty;
    private final BiFunction<ChunkPool, byte[], V> unpacker;

    private ValueType(
            int code,
            String name,
            Class<V> holder,
            Function<ChunkPool, V> empty,
            BiFunction<ChunkPool, byte[], V> unpacker) {
        this.code = code;
        this.name = name;
        this.holder = holder;
        this.empty = empty;
        this.unpacker = unpacker;
    }

    public static ValueType<?> ofCode(int code) {
        return ALL.get(code - 1);
    }

    public static ValueType<?> of(Value value) {
        for (int i = 0; ; i++) {
            if (ALL.get(i).holder == value.getClass()) {
                return ALL.get(i);
            }
        }
    }

    /** The number that stands for the type in a record. It is never written to a file. */
    public int code() {
        return code;
    }

    /** As {@code TYPE} gives it. */
    public String name() {
        return name;
    }

    public V create(ChunkPool pool) {
        return empty.apply(pool);
    }

    public V unpack(ChunkPool pool, byte[] packed) {
        return unpacker.apply(pool, packed);
    }

    /** For a value that is known to be of this type. */
    @SuppressWarnings("unchecked") // The caller's own cast checks it, and for less than Class.cast does.
    public V cast(Value value) {
        return (V) value;
    }
}
