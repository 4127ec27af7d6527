package dev.lapse.rdb;

import dev.lapse.bytes.Bytes;
import dev.lapse.value.Deadlines;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/** Reads hashes in their many layouts. Fields are kept whatever their deadlines. */
final class HashReader {

    interface Sink {
        void accept(Bytes field, Bytes value, long deadline) throws RdbFormatException;
    }

    private final RdbInput input;
    private final Steps<IOException> steps;
    private final boolean valkey;

    /** Redis 8 can write the field names that many hashes share once, ahead of the keys. */
    private final Map<Long, List<Bytes>> templates = new HashMap<>();

    HashReader(RdbInput input, Steps<IOException> steps, boolean valkey) {
        this.steps = steps;
        this.input = input;
        this.valkey = valkey;
    }

    /** Adds the steps that pass each field to the sink. */
    void begin(int type, Sink sink) throws IOException {
        switch (type) {
            case Format.HASH -> pairs(plainPairs(), sink);
            case Format.HASH_ZIPMAP -> pairs(new PackedElements.Zipmap(input), sink);
            case Format.HASH_ZIPLIST -> pairs(new PackedElements.Ziplist(input), sink);
            case Format.HASH_LISTPACK -> pairs(new PackedElements.Listpack(input), sink);
            case Format.HASH_ABSOLUTE_DEADLINES -> {
                if (valkey) {
                    deadlinesLast(sink);
                } else {
                    deadlinesFirst(0, sink);
                }
            }
            case Format.HASH_RELATIVE_DEADLINES -> deadlinesFirst(input.littleEndian(8) - 1, sink);
            case Format.HASH_LISTPACK_DEADLINES_DRAFT -> triples(sink);
            case Format.HASH_LISTPACK_DEADLINES -> {
                input.skip(8);
                triples(sink);
            }
            case Format.HASH_TEMPLATE_ID_LISTPACK -> {
                PackedElements values = new PackedElements.Listpack(input);
                fromTemplate(template(values.nextLong()), values, sink);
            }
            case Format.HASH_TEMPLATE_ID_ARRAY -> {
                List<Bytes> fields = template(input.number());
                fromTemplate(fields, Elements.plain(input, fields.size()), sink);
            }
            default -> throw input.fault("a hash with a template of its own (type " + type + ") is not supported");
        }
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

    private void fromTemplate(List<Bytes> fields, Elements values, Sink sink) {
        Iterator<Bytes> names = fields.iterator();
        steps.repeat(
                fields.size(),
                () -> sink.accept(names.next(), values.next(), Deadlines.NEVER),
                () -> input.require(!values.hasNext(), "a hash has more values than its template has fields"));
    }

    private Elements plainPairs() throws IOException {
        return Elements.plain(input, 2L * input.count());
    }

    private void pairs(Elements elements, Sink sink) {
        elements.drain(steps, () -> sink.accept(elements.next(), elements.next(), Deadlines.NEVER));
    }

    private void triples(Sink sink) throws IOException {
        PackedElements elements = new PackedElements.Listpack(input);
        elements.drain(steps, () -> sink.accept(elements.next(), elements.next(), deadline(elements.nextLong(), 0)));
    }

    private void deadlinesFirst(long origin, Sink sink) throws IOException {
        Elements elements = plainPairs();
        elements.drain(steps, () -> {
            long deadline = deadline(input.number(), origin);
            sink.accept(elements.next(), elements.next(), deadline);
        });
    }

    private void deadlinesLast(Sink sink) throws IOException {
        Elements elements = plainPairs();
        elements.drain(
                steps, () -> sink.accept(elements.next(), elements.next(), valkeyDeadline(input.littleEndian(8))));
    }

    private long valkeyDeadline(long stored) throws RdbFormatException {
        input.require(stored >= -1, "a hash field's deadline is out of range");
        return stored == -1 ? Deadlines.NEVER : Deadlines.stored(Math.max(1, stored));
    }

    private long deadline(long stored, long origin) throws RdbFormatException {
        if (stored == 0) {
            return Deadlines.NEVER;
        }
        long deadline = origin + stored;
        input.require(deadline >= 0, "a hash field's deadline is out of range");
        return Deadlines.stored(deadline);
    }
}
