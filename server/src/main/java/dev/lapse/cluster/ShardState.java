package dev.lapse.cluster;

import static java.util.Objects.requireNonNull;

import dev.lapse.bytes.Bytes;
import dev.lapse.config.ExpirySettings;
import dev.lapse.config.MemberAddress;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * All that a shard's log says of the cluster. Each change is a whole new one.
 *
 * @param id the quorum's own at first. It outlasts a recovery
 * @param attempts how many attempts at a move it has begun, ever. The number fences off a former primary's
 * @param move the slots that it is giving away, if any
 * @param failure why its last move was given up, or empty
 * @param feedKey the expiry feed, in one of its own slots if it has any
 * @param changedAtOffset where in the replication stream its slots last changed
 */
record ShardState(
        String id,
        SlotMap map,
        long attempts,
        @Nullable Move move,
        String failure,
        Bytes feedKey,
        long changedAtOffset) {
    /** @param released whether the slots are the receiver's, which has yet to say that it knows */
    record Move(SlotSet slots, String receiver, boolean released) {}

    static ShardState alone(String id, MemberAddress member) {
        SlotMap map = SlotMap.of(new ShardRecord(id, 0, false, List.of(member), Set.of()));
        return new ShardState(id, map, 0, null, "", ExpirySettings.FEED_KEY, -1);
    }

    static ShardState parse(String text) {
        String[] lines = text.split("\n", 4);
        String[] head = lines[0].split(" ", -1);
        String[] move = lines[1].split(" ", -1);
        return new ShardState(
                head[0],
                SlotMap.parse(lines[3]),
                Long.parseLong(head[1]),
                lines[1].isEmpty() ? null : new Move(SlotSet.parse(move[0]), move[1], move[2].equals("released")),
                lines[2],
                Bytes.of(head[2]),
                Long.parseLong(head[3]));
    }

    String format() {
        String moving =
                move == null ? "" : move.slots() + " " + move.receiver() + (move.released() ? " released" : " copying");
        return id + " " + attempts + " " + feedKey + " " + changedAtOffset + "\n" + moving + "\n" + failure + "\n"
                + map;
    }

    ShardRecord own() {
        return requireNonNull(map.shard(id));
    }

    boolean isCopying() {
        return move != null && !move.released();
    }

    /** A feed whose slot goes leaves with it, as an ordinary stream, and a shard that has slots again begins another. */
    ShardState with(SlotMap newMap) {
        SlotSet slots = newMap.slotsOf(id);
        Bytes feed = feedKey;
        for (int tag = 0; !slots.isEmpty() && !slots.hasKey(feed); tag++) {
            feed = Bytes.of(ExpirySettings.FEED_KEY + ":{" + tag + "}:" + id.substring(0, 8));
        }
        return new ShardState(id, newMap, attempts, move, failure, feed, changedAtOffset);
    }

    ShardState with(@Nullable Move newMove, String newFailure) {
        return new ShardState(id, map, attempts, newMove, newFailure.replaceAll("\\R", " "), feedKey, changedAtOffset);
    }

    ShardState nextAttempt() {
        return new ShardState(id, map, attempts + 1, move, failure, feedKey, changedAtOffset);
    }

    ShardState changedAt(long offset) {
        return new ShardState(id, map, attempts, move, failure, feedKey, offset);
    }
}
