package dev.lapse.rdb;

import dev.lapse.bytes.Bytes;
import dev.lapse.value.HashValue;
import dev.lapse.value.Perishable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads hashes in their many layouts. Fields are kept whatever their deadlines. */
final class HashReader {
    private static final long MAX_DEADLINE = (1L << 48) - 1;

    private final RdbInput input;
    private final boolean valkey;

    /** Redis 8 can write the field names that many hashes share once, ahead of the keys. */
    private final Map<Long, List<Bytes>> templates = new HashMap<>();

    HashReader(RdbInput input, boolean valkey) {
        this.input = input;
        this.valkey = valkey;
    }

    HashValue read(int type) throws IOException {
        return switch (type) {
            case Format.HASH -> pairs(Elements.plain(input, 2L * input.count()));
            case Format.HASH_ZIPMAP -> pairs(PackedElements.zipmap(input));
            case Format.HASH_ZIPLIST -> pairs(PackedElements.ziplist(input));
            case Format.HASH_LISTPACK -> pairs(PackedElements.listpack(input));
            case Format.HASH_ABSOLUTE_DEADLINES -> valkey ? deadlinesLast() : deadlinesFirst(0);
            case Format.HASH_RELATIVE_DEADLINES -> deadlinesFirst(input.littleEndian(8) - 1);
            case Format.HASH_LISTPACK_DEADLINES_DRAFT -> triples();
            case Format.HASH_LISTPACK_DEADLINES -> {
                input.skip(8);
                yield triples();
            }
            case Format.HASH_TEMPLATE_ID_LISTPACK -> {
                PackedElements values = PackedElements.listpack(input);
                yield fromTemplate(template(values.nextLong()), values);
            }
            case Format.HASH_TEMPLATE_ID_ARRAY -> {
                List<Bytes> fields = template(input.number());
                yield fromTemplate(fields, Elements.plain(input, fields.size()));
            }
            default -> throw input.fault("a hash with a template of its own (type " + type + ") is not supported");
        };
    }

    void readTemplate() throws IOException {
        List<Bytes> fields = new ArrayList<>();
        input.require(templates.put(input.number(), fields) == null, "a hash template is defined twice");
        for (int count = input.count(); count > 0; count--) {
            fields.add(input.string());
        }
    }

    private List<Bytes> template(long id) throws RdbFormatException {
        List<Bytes> fields = templates.get(id);
        if (fields == null) {
            throw input.fault("hash template " + id + " is not defined");
        }
        return fields;
    }

    private HashValue fromTemplate(List<Bytes> fields, Elements values) throws IOException {
        HashValue hash = new HashValue();
        for (Bytes field : fields) {
            put(hash, field, values.next(), Perishable.NEVER);
        }
        input.require(!values.hasNext(), "a hash has more values than its template has fields");
        return hash;
    }

    private HashValue pairs(Elements elements) throws IOException {
        HashValue hash = new HashValue();
        while (elements.hasNext()) {
            put(hash, elements.next(), elements.next(), Perishable.NEVER);
        }
        return hash;
    }

    private HashValue triples() throws IOException {
        HashValue hash = new HashValue();
        PackedElements elements = PackedElements.listpack(input);
        while (elements.hasNext()) {
            put(hash, elements.next(), elements.next(), deadline(elements.nextLong(), 0));
        }
        return hash;
    }

    private HashValue deadlinesFirst(long origin) throws IOException {
        HashValue hash = new HashValue();
        Elements elements = Elements.plain(input, 2L * input.count());
        while (elements.hasNext()) {
            long deadline = deadline(input.number(), origin);
            put(hash, elements.next(), elements.next(), deadline);
        }
        return hash;
    }

    private HashValue deadlinesLast() throws IOException {
        HashValue hash = new HashValue();
        Elements elements = Elements.plain(input, 2L * input.count());
        while (elements.hasNext()) {
            put(hash, elements.next(), elements.next(), valkeyDeadline(input.littleEndian(8)));
        }
        return hash;
    }

    /** Valkey allows later deadlines than Redis's format can hold. The last that it can is in the year 10889. */
    private long valkeyDeadline(long stored) throws RdbFormatException {
        input.require(stored >= -1, "a hash field's deadline is out of range");
        return stored == -1 ? Perishable.NEVER : Math.max(1, Math.min(stored, MAX_DEADLINE));
    }

    private long deadline(long stored, long origin) throws RdbFormatException {
        if (stored == 0) {
            return Perishable.NEVER;
        }
        long deadline = origin + stored;
        input.require(deadline >= 0 && deadline <= MAX_DEADLINE, "a hash field's deadline is out of range");
        return deadline;
    }

    private void put(HashValue hash, Bytes field, Bytes value, long deadline) throws RdbFormatException {
        input.require(hash.put(field, value, deadline), "a hash has a field twice");
    }
}
