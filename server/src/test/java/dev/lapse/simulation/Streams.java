package dev.lapse.simulation;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The model of replication: a stream's id and an offset name one version of the data, on every node. */
final class Streams {
    private final Map<String, NavigableMap<Long, Version>> byId = new HashMap<>();

    /** A primary is here, with this version. Before that it had {@code previous}, which is where a new id forks off. */
    void record(Sighting primary, Version previous, Version version) {
        byId.computeIfAbsent(primary.streamId(), id -> fork(primary, previous))
                .merge(
                        primary.offset(),
                        version,
                        // The clock may have stepped back since keys died on the way here.
                        (earlier, later) -> new Version(
                                later.data(), Math.max(earlier.now(), later.now()), earlier.beforeWaking()));
    }

    private NavigableMap<Long, Version> fork(Sighting primary, Version atFork) {
        NavigableMap<Long, Version> versions = new TreeMap<>();
        if (byId.containsKey(primary.formerStreamId())) {
            versions.putAll(byId.get(primary.formerStreamId()).headMap(primary.forkOffset()));
            versions.put(
                    primary.forkOffset(), versionAt(primary.formerStreamId(), primary.forkOffset(), atFork.data()));
        }
        return versions;
    }

    boolean knows(String streamId) {
        return byId.containsKey(streamId);
    }

    /** Checks that a node with this data may be at this place. */
    Version versionAt(String streamId, long offset, Data data) {
        String subject = "At offset " + offset + " of " + streamId;
        Map.Entry<Long, Version> next = byId.get(streamId).ceilingEntry(offset);
        Promise.REPLICAS_FOLLOW.require(next != null, () -> subject + " no primary has been");
        Map.Entry<Long, Version> last = byId.get(streamId).floorEntry(offset);
        if (next.getKey() == offset || last == null || !next.getValue().passesThrough(data, last.getValue())) {
            Promise.REPLICAS_FOLLOW.requireEqual(next.getValue().data(), data, subject);
        }
        return new Version(data, next.getValue().now(), next.getValue().beforeWaking());
    }

    /** The versions that a replica has passed through on its way. */
    Collection<Version> between(Sighting from, Sighting to) {
        return from.offset() < to.offset()
                ? byId.get(to.streamId())
                        .subMap(from.offset(), false, to.offset(), false)
                        .values()
                : List.of();
    }
}
