package dev.lapse.rdb;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Numbers;
import dev.lapse.store.ChunkPool;
import dev.lapse.value.Deadlines;
import dev.lapse.value.Value;
import dev.lapse.value.ValueType;
import dev.lapse.value.hash.HashValue;
import dev.lapse.value.list.ListValue;
import dev.lapse.value.set.SetValue;
import dev.lapse.value.stream.StreamId;
import dev.lapse.value.stream.StreamValue;
import dev.lapse.value.string.StringValue;
import dev.lapse.value.zset.SortedSetValue;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Turns values and snapshots into plain lists and maps, shaped like the JSON beside each sample snapshot. */
final class Contents {
    private Contents() {}

    static byte[] sample(String name) throws IOException {
        try (InputStream file = Contents.class.getResourceAsStream("/rdb/" + name)) {
            return file.readAllBytes();
        }
    }

    static RdbReader open(byte[] snapshot) throws IOException {
        return RdbReader.open(new ByteArrayInputStream(snapshot), ChunkPool.onHeap(), bytes -> {});
    }

    static Value valueAt(RdbReader reader) {
        return reader.value() != null ? reader.value() : StringValue.of(ChunkPool.onHeap(), reader.string());
    }

    /** Each key, as "db/name". */
    static Map<String, Map<String, Object>> of(byte[] snapshot) throws IOException {
        Map<String, Map<String, Object>> keys = new TreeMap<>();
        RdbReader reader = open(snapshot);
        for (RdbReader.Kind kind = reader.next(); kind != RdbReader.Kind.END; kind = reader.next()) {
            if (kind == RdbReader.Kind.KEY) {
                Value value = valueAt(reader);
                Map<String, Object> facts = of(value);
                facts.put("type", ValueType.of(value).name());
                if (reader.deadline() != Deadlines.NEVER) {
                    facts.put("deadline", reader.deadline());
                }
                keys.put(reader.db() + "/" + text(reader.key()), facts);
            }
        }
        return keys;
    }

    static Map<String, Object> of(Value value) {
        Map<String, Object> facts = new TreeMap<>();
        List<Object> elements = new ArrayList<>();
        facts.put("value", elements);
        if (value instanceof ListValue list) {
            list.from(ListValue.End.LEFT).forEachRemaining(element -> elements.add(text(element)));
        } else if (value instanceof SetValue set) {
            set.forEach(member -> elements.add(text(member)));
            elements.sort(null);
        } else if (value instanceof SortedSetValue set) {
            set.forEach((member, score) -> elements.addAll(List.of(text(member), Numbers.formatDouble(score))));
        } else if (value instanceof HashValue hash) {
            describe(hash, facts);
        } else if (value instanceof StreamValue stream) {
            stream.range(StreamId.MIN, StreamId.MAX, StreamValue.NO_LIMIT)
                    .forEach(entry -> elements.add(List.of(
                            entry.id().toString(),
                            entry.fieldsAndValues().stream().map(Contents::text).toList())));
            describeGroups(stream, facts);
        } else {
            facts.put("value", text(((StringValue) value).read()));
        }
        return facts;
    }

    private static void describe(HashValue hash, Map<String, Object> facts) {
        Map<String, String> fields = new TreeMap<>();
        Map<String, Long> deadlines = new TreeMap<>();
        hash.walk().finish((field, deadline, value) -> {
            fields.put(text(field), text(value));
            if (deadline != Deadlines.NEVER) {
                deadlines.put(text(field), deadline);
            }
        });
        facts.put("value", fields);
        if (!deadlines.isEmpty()) {
            facts.put("field deadlines", deadlines);
        }
    }

    private static void describeGroups(StreamValue stream, Map<String, Object> facts) {
        stream.groups().stream()
                .filter(group -> !group.pending().isEmpty())
                .forEach(group -> facts.put(
                        "xpending " + group.name(),
                        List.of(
                                group.pending().size(),
                                group.pending().idAt(0).toString(),
                                group.pending().idAt(group.pending().size() - 1).toString(),
                                group.consumers().stream()
                                        .filter(consumer -> !consumer.pending().isEmpty())
                                        .map(consumer -> List.of(
                                                text(consumer.name()),
                                                String.valueOf(
                                                        consumer.pending().size())))
                                        .toList())));
    }

    /** The same keys and functions, as Lapse writes them. */
    static byte[] rewritten(byte[] snapshot, boolean fieldDeadlines) throws IOException {
        Buffer copy = new Buffer();
        RdbWriter writer = new RdbWriter(copy, fieldDeadlines ? Dialect.FIELD_DEADLINES : Dialect.PORTABLE, true);
        writer.header();
        RdbReader reader = open(snapshot);
        for (RdbReader.Kind kind = reader.next(); kind != RdbReader.Kind.END; kind = reader.next()) {
            if (kind == RdbReader.Kind.KEY) {
                writer.selectDb(reader.db());
                writer.deadline(reader.deadline());
                writer.key(reader.key(), valueAt(reader));
            } else if (kind == RdbReader.Kind.FUNCTION) {
                writer.function(reader.string());
            }
        }
        writer.end();
        return copy.put(RdbWriter.checksum(Crc64.update(0, copy.array(), 0, copy.length())))
                .view()
                .toArray();
    }

    static String text(Bytes bytes) {
        return new String(bytes.toArray(), ISO_8859_1);
    }
}
