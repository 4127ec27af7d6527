package dev.lapse.cluster;

import static java.util.Objects.requireNonNull;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Slot;
import dev.lapse.config.MemberAddress;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.report.Info;
import dev.lapse.engine.table.Family;
import dev.lapse.quorum.Quorum;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Reply;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The commands that tell clients of the cluster, in Redis Cluster's words. A shard's primary is a master, and its followers replicas. */
final class Topology {
    private static final int KEYS_PER_STEP = 1024;

    private final Quorum quorum;
    private final Shard shard;
    private final Neighbours neighbours;
    private final Mover mover;

    Topology(Cluster.Parts parts, Mover mover) {
        this.quorum = parts.quorum();
        this.shard = parts.shard();
        this.neighbours = parts.neighbours();
        this.mover = mover;
    }

    void declare(Family connection, Family cluster) {
        connection
                .add("readonly", "Has a follower serve this connection's reads.", call -> readFromFollower(call, true))
                .fast()
                .anyTime();
        connection
                .add("readwrite", "Undoes READONLY.", call -> readFromFollower(call, false))
                .fast()
                .anyTime();
        connection
                .add(
                        "asking",
                        "Does nothing: no slot is ever in two places.",
                        call -> call.reply().ok())
                .fast()
                .anyTime();
        cluster.add("info", "Reports on the cluster, and on this shard's move.", this::info)
                .anyTime();
        cluster.add("slots", "Lists the ranges of slots with their members.", this::slots)
                .anyTime();
        cluster.add("shards", "Lists the shards with their slots and members.", this::shards)
                .anyTime();
        cluster.add("nodes", "Describes every member, a line each.", this::nodes)
                .anyTime();
        cluster.add(
                        "myid",
                        "Gives this member's id.",
                        call -> call.reply().bulk(shard.requireState().own().nodeId(quorum.self())))
                .anyTime();
        cluster.add(
                        "myshardid",
                        "Gives this shard's id.",
                        call -> call.reply().bulk(shard.requireState().id()))
                .anyTime();
        cluster.add(
                        "links",
                        "Returns an empty list: there is no bus.",
                        call -> call.reply().array(0))
                .anyTime();
        cluster.add("keyslot key", "Gives a key's slot.", call -> call.reply().integer(Slot.of(call.arg(2))))
                .anyTime();
        cluster.add(
                "countkeysinslot slot",
                "Counts this shard's keys in a slot.",
                call -> call.reply().integer(call.db().counts().storedInSlot(slot(call, "ERR Invalid slot"))));
        cluster.add("getkeysinslot slot count", "Lists this shard's keys in a slot.", Topology::keysInSlot);
        for (String name : List.of("replicas", "slaves")) {
            cluster.administers(name + " node", "Describes the followers of a primary.", this::followers)
                    .anyTime();
        }
    }

    /** With this shard's members as they are now. */
    SlotMap map() {
        ShardState state = shard.requireState();
        return neighbours
                .latestMap(state)
                .with(state.own().following(quorum.status(), state.own().left()));
    }

    private static void readFromFollower(Call call, boolean wanted) {
        call.client().session().readsFromReplica = wanted;
        call.reply().ok();
    }

    private void info(Call call) {
        ShardState state = shard.state();
        Info.Fields fields =
                new Info.Fields().add("cluster_state", state == null || quorum.trouble() != null ? "fail" : "ok");
        if (state != null) {
            SlotMap map = map();
            List<ShardRecord> shards = map.shards();
            int silent = shards.stream()
                    .filter(other -> neighbours.isSilent(other.id()))
                    .mapToInt(other -> map.slotsOf(other.id()).size())
                    .sum();
            fields.add("cluster_slots_assigned", Slot.COUNT)
                    .add("cluster_slots_ok", Slot.COUNT - silent)
                    .add("cluster_slots_pfail", silent)
                    .add("cluster_slots_fail", 0)
                    .add(
                            "cluster_known_nodes",
                            shards.stream()
                                    .mapToInt(other -> other.members().size())
                                    .sum())
                    .add(
                            "cluster_size",
                            shards.stream()
                                    .filter(other -> !map.slotsOf(other.id()).isEmpty())
                                    .count())
                    .add("cluster_current_epoch", map.epoch())
                    .add("cluster_my_epoch", map.epoch())
                    .add("cluster_id", map.clusterId())
                    .add("cluster_shard_left", state.own().left())
                    .add("cluster_feed_key", state.feedKey().toString());
            describeMove(state, fields);
        }
        call.reply().verbatim(fields.toString());
    }

    private void describeMove(ShardState state, Info.Fields fields) {
        ShardState.Move move = state.move();
        Import arriving = shard.arriving();
        fields.add("cluster_move", move == null ? "none" : move.released() ? "released" : "copying");
        if (move != null) {
            fields.add("cluster_move_slots", move.slots().toString())
                    .add("cluster_move_to", move.receiver())
                    .add("cluster_move_percent", move.released() ? 100 : mover.percentage());
        }
        fields.add("cluster_move_failure", state.failure())
                .add("cluster_import_from", arriving == null ? "" : arriving.giver);
    }

    private void slots(Call call) {
        SlotMap map = map();
        SortedMap<SlotSet.Range, ShardRecord> owners = new TreeMap<>(Comparator.comparingInt(SlotSet.Range::first));
        map.shards().forEach(owner -> map.slotsOf(owner.id()).ranges().forEach(range -> owners.put(range, owner)));
        Reply reply = call.reply().array(owners.size());
        owners.forEach((range, owner) -> {
            List<MemberAddress> members = owner.members().stream()
                    .filter(member ->
                            member.equals(owner.primary()) || !owner.down().contains(member))
                    .toList();
            reply.array(2L + members.size()).integer(range.first()).integer(range.last());
            members.forEach(member -> reply.array(4)
                    .bulk(member.host())
                    .integer(member.port())
                    .bulk(owner.nodeId(member))
                    .map(0));
        });
    }

    private void shards(Call call) {
        SlotMap map = map();
        Reply reply = call.reply().array(map.shards().size());
        for (ShardRecord each : map.shards()) {
            List<SlotSet.Range> ranges = map.slotsOf(each.id()).ranges();
            reply.map(2).bulk("slots").array(2L * ranges.size());
            ranges.forEach(range -> reply.integer(range.first()).integer(range.last()));
            reply.bulk("nodes").array(each.members().size());
            for (MemberAddress member : each.members()) {
                reply.map(7).bulk("id").bulk(each.nodeId(member)).bulk("port").integer(member.port());
                reply.bulk("ip").bulk(member.host()).bulk("endpoint").bulk(member.host());
                reply.bulk("role").bulk(member.equals(each.primary()) ? "master" : "replica");
                reply.bulk("replication-offset")
                        .integer(
                                each.id().equals(shard.requireState().id())
                                        ? quorum.history().offset()
                                        : 0);
                reply.bulk("health").bulk(isDown(each, member) ? "fail" : "online");
            }
        }
    }

    private void nodes(Call call) {
        SlotMap map = map();
        ShardRecord own = requireNonNull(map.shard(shard.requireState().id()));
        // Clients look for the line of the node that they ask, also after its shard has left.
        call.reply()
                .verbatim(Stream.concat(map.shards().stream(), Stream.of(own))
                        .distinct()
                        .flatMap(each -> each.members().stream().map(member -> line(map, each, member) + "\n"))
                        .collect(Collectors.joining()));
    }

    private void followers(Call call) {
        SlotMap map = map();
        String node = call.arg(2).toString();
        ShardRecord found = map.shards().stream()
                .filter(each -> each.members().stream()
                        .anyMatch(member -> each.nodeId(member).equals(node)))
                .findFirst()
                .orElseThrow(
                        () -> new ErrorReply("ERR Unknown node " + call.arg(2).limit(40)));
        if (!found.nodeId(found.primary()).equals(node)) {
            throw new ErrorReply("ERR The specified node is not a master");
        }
        call.reply()
                .bulks(found.members().stream()
                        .skip(1)
                        .map(member -> Bytes.of(line(map, found, member)))
                        .toList());
    }

    private String line(SlotMap map, ShardRecord of, MemberAddress member) {
        boolean leads = member.equals(of.primary());
        boolean down = isDown(of, member);
        String flags = (member.equals(quorum.self()) ? "myself," : "")
                + (leads ? "master" : "slave")
                + (down ? (leads ? ",fail?" : ",fail") : "");
        String ranges = leads
                ? map.slotsOf(of.id()).ranges().stream()
                        .map(range -> " " + range)
                        .collect(Collectors.joining())
                : "";
        return of.nodeId(member) + " " + member.forClients() + "@" + member.peerPort() + " " + flags + " "
                + (leads ? "-" : of.nodeId(of.primary())) + " 0 0 " + map.epoch()
                + (down ? " disconnected" : " connected") + ranges;
    }

    private boolean isDown(ShardRecord of, MemberAddress member) {
        return of.down().contains(member) || neighbours.isSilent(of.id());
    }

    /** There is no index by slot, so it walks the shard until it has enough. */
    private static void keysInSlot(Call call) {
        String error = "ERR Invalid slot or number of keys";
        int slot = slot(call, error);
        long wanted = Math.min(
                call.integer(3, 0, Long.MAX_VALUE, error), call.db().counts().storedInSlot(slot));
        List<Bytes> keys = new ArrayList<>();
        for (long cursor = 0, steps = 0; keys.size() < wanted && (cursor != 0 || steps == 0); steps++) {
            cursor = call.db().listing().peek(cursor, KEYS_PER_STEP, entry -> {
                if (keys.size() < wanted && Slot.of(entry.key()) == slot) {
                    keys.add(entry.key().copy());
                }
            });
        }
        call.reply().bulks(keys);
    }

    private static int slot(Call call, String error) {
        call.integer(2);
        return (int) call.integer(2, 0, Slot.COUNT - 1, error);
    }
}
