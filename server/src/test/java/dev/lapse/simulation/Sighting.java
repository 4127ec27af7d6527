package dev.lapse.simulation;

import dev.lapse.bytes.Bytes;
import dev.lapse.engine.Engine;
import dev.lapse.engine.report.Info;
import dev.lapse.keyspace.Actor;
import dev.lapse.keyspace.Database;
import dev.lapse.keyspace.Keyspace;
import dev.lapse.keyspace.contents.Entry;
import dev.lapse.simulation.Item.Part;
import dev.lapse.value.Value;
import dev.lapse.value.ValueType;
import dev.lapse.value.hash.HashValue;
import dev.lapse.value.list.ListValue;
import dev.lapse.value.set.SetValue;
import dev.lapse.value.stream.StreamEntry;
import dev.lapse.value.stream.StreamId;
import dev.lapse.value.stream.StreamValue;
import dev.lapse.value.zset.SortedSetValue;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** What a node stores, ghosts included, and where in which stream it says it is. Looking gives the node no turn. */
record Sighting(Data data, String streamId, long offset, String formerStreamId, long forkOffset) {
    static Sighting of(Engine engine) {
        String info = engine.info().render(List.of(Info.Section.REPLICATION));
        return new Sighting(
                storedIn(engine.keyspace()),
                field(info, "master_replid"),
                Long.parseLong(field(info, "master_repl_offset")),
                field(info, "master_replid2"),
                Long.parseLong(field(info, "second_repl_offset")) - 1);
    }

    boolean isAtSamePlaceAs(Sighting other) {
        return streamId.equals(other.streamId) && offset == other.offset;
    }

    String place() {
        return streamId.substring(0, 6) + ":" + offset;
    }

    private static String field(String info, String name) {
        int start = info.indexOf("\n" + name + ":") + name.length() + 2;
        return info.substring(start, info.indexOf('\r', start));
    }

    private static Data storedIn(Keyspace keyspace) {
        Actor outer = keyspace.actor();
        // The gate shows this actor every stored key, and removes none.
        keyspace.actAs(Actor.REPLAY);
        Data data = new Data();
        keyspace.databases().forEach(database -> copy(database, data.databases().get(database.index())));
        keyspace.actAs(outer);
        return data;
    }

    private static void copy(Database from, Data.Database to) {
        for (String key : Data.KEYS) {
            Entry entry = from.inspect(Bytes.of(key));
            if (entry != null) {
                to.put(
                        key,
                        entry.type().equals(ValueType.STRING)
                                ? Item.string(entry.string().toString(), entry.deadline())
                                : new Item(partsOf(entry.value()), entry.deadline()));
            }
        }
        if (from.peek(Bytes.of(Data.FEED_KEY)) instanceof StreamValue feed) {
            for (StreamEntry entry : feed.range(StreamId.MIN, StreamId.MAX, StreamValue.NO_LIMIT)) {
                to.record(
                        entry.fieldsAndValues().get(1).toString(),
                        entry.fieldsAndValues().get(3));
            }
        }
    }

    private static List<Part> partsOf(Value value) {
        List<Part> parts = new ArrayList<>();
        if (value instanceof ListValue list) {
            list.from(ListValue.End.LEFT).forEachRemaining(element -> parts.add(new Part("", element.toString())));
        } else if (value instanceof SetValue set) {
            set.forEach(member -> parts.add(new Part(member.toString(), "")));
        } else if (value instanceof SortedSetValue set) {
            set.forEach((member, score) -> parts.add(new Part(member.toString(), String.valueOf(score))));
        } else if (value instanceof HashValue hash) {
            hash.walk()
                    .finish((name, deadline, text) -> parts.add(new Part(name.toString(), text.toString(), deadline)));
        }
        parts.sort(Comparator.comparing(Part::name));
        return parts;
    }
}
