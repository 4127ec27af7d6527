package dev.lapse.simulation.cluster;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Slot;
import dev.lapse.cluster.SlotSet;
import dev.lapse.engine.Engine;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Request;
import dev.lapse.simulation.Promise;
import dev.lapse.testing.TestNode;
import dev.lapse.testing.TestQuorum;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Looks at which primaries serve each tag's slot, and count the keys with that tag that no one writes. */
final class Census {
    private final Fleet fleet;
    private final List<String> tags;
    private final int keysPerTag;
    private final Map<String, TestQuorum> owners = new HashMap<>();
    private final Map<TestQuorum, Long> offsets = new HashMap<>();
    private final Map<String, Integer> movesByTag = new HashMap<>();
    private long leapMillis;
    private boolean changingHands;

    /** The tags are the counted prefixes, in their order. */
    Census(Fleet fleet, List<String> tags, int keysPerTag) {
        this.fleet = fleet;
        this.tags = tags;
        this.keysPerTag = keysPerTag;
    }

    /** How often a tag has been seen at a new shard. */
    int moves() {
        return movesByTag.values().stream().mapToInt(Integer::intValue).sum();
    }

    /** For a key that ends with its tag. */
    int movesOf(String key) {
        return movesByTag.getOrDefault(key.substring(key.indexOf('{')), 0);
    }

    /**
     * By how much the shards' own times have outrun the true one: by slewing, on a slow node, or by a primary's guess after a
     * cold start. Those are the quorum's matters, and no move may add to them.
     */
    long leapMillis() {
        return leapMillis;
    }

    /** Whether each shard has a primary, and yet a slot is paused or between release and adoption. */
    boolean isChangingHands() {
        return changingHands;
    }

    void take() {
        Map<TestQuorum, TestNode> primaries = new LinkedHashMap<>();
        fleet.shards.forEach(shard -> Fleet.primaryOf(shard).ifPresent(node -> primaries.put(shard, node)));
        primaries.forEach(this::readClock);
        changingHands = false;
        for (int position = 0; position < tags.size(); position++) {
            check(position, primaries);
        }
    }

    private void readClock(TestQuorum shard, TestNode primary) {
        long offset = primary.engine().keyspace().timeline().millis() - fleet.millis();
        leapMillis += Math.max(0, offset - offsets.getOrDefault(shard, offset));
        offsets.put(shard, offset);
    }

    private void check(int position, Map<TestQuorum, TestNode> primaries) {
        String tag = tags.get(position);
        List<Integer> servers = new ArrayList<>();
        List<Integer> counters = new ArrayList<>();
        primaries.forEach((shard, node) -> {
            long count = node.engine().keyspace().database(0).counts().liveUnderPrefix(position);
            boolean serves = serves(node, tag);
            Promise.COUNTS.require(
                    count == keysPerTag || (count == 0 && !serves),
                    () -> node.port() + " counts " + count + " of the " + keysPerTag + " keys of " + tag);
            if (count > 0) {
                counters.add(node.port());
            }
            if (serves) {
                servers.add(node.port());
                noteOwner(tag, shard);
            }
        });
        if (servers.size() > 1) {
            throw new AssertionError("Broken: a slot has one server. " + servers + " serve " + tag);
        }
        Promise.COUNTS.require(counters.size() <= 1, () -> counters + " count the keys of " + tag);
        if (primaries.size() == fleet.shards.size()) {
            changingHands |= servers.isEmpty();
            Promise.COUNTS.require(
                    !counters.isEmpty() || primaries.values().stream().anyMatch(node -> isGiving(node, tag)),
                    () -> "No shard counts the keys of " + tag + ", or is giving them away");
        }
    }

    private void noteOwner(String tag, TestQuorum shard) {
        TestQuorum former = owners.put(tag, shard);
        if (former != null && !former.equals(shard)) {
            movesByTag.merge(tag, 1, Integer::sum);
            fleet.note(tag + " is now at " + shard.primary().port());
        }
    }

    /** It asks as a script does, which never has to wait. */
    private static boolean serves(TestNode node, String key) {
        Engine engine = node.engine();
        try {
            engine.dispatcher()
                    .router()
                    .checkInScript(
                            null, engine.commands().named("get"), Request.of(List.of(Bytes.of("GET"), Bytes.of(key))));
            return true;
        } catch (ErrorReply refusal) {
            return false;
        }
    }

    private static boolean isGiving(TestNode node, String key) {
        SlotSet moving = node.node().cluster().status().move();
        return moving != null && Operator.contains(moving.ranges(), Slot.of(Bytes.of(key)));
    }
}
