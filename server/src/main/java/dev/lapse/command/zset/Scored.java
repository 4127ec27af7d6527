package dev.lapse.command.zset;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Numbers;
import dev.lapse.command.KeyWrites;
import dev.lapse.config.EventClass;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.journal.Effect;
import dev.lapse.resp.Reply;
import dev.lapse.value.ValueType;
import dev.lapse.value.zset.SortedSetValue;
import java.util.List;
import java.util.function.ObjDoubleConsumer;

/** A member with its score, and the ways in which members go into a reply or a destination key. */
public record Scored(Bytes member, double score) implements Comparable<Scored> {
    /** Replaces the key with these members, or deletes it if there are none, and replies with their number. */
    static void store(Call call, Bytes key, List<Scored> members, String event) {
        SortedSetValue set = call.db().create(ValueType.SORTED_SET);
        members.forEach(scored -> set.put(scored.member, scored.score));
        KeyWrites.storeResult(call, key, set, EventClass.ZSET, event);
        call.reply().integer(members.size());
    }

    /** As {@link #store}, and the result travels in place of the request. */
    public static void storeAndSendResult(Call call, Bytes key, List<Scored> members, String event) {
        // They may look into the set that is being replaced.
        List<Scored> owned = members.stream()
                .map(scored -> new Scored(scored.member.copy(), scored.score))
                .toList();
        boolean existed = call.db().existsForWrite(key);
        store(call, key, owned, event);
        if (existed) {
            call.effect("DEL").add(key);
        }
        if (!owned.isEmpty()) {
            Effect effect = call.effect("ZADD").add(key);
            owned.forEach(
                    scored -> effect.add(Numbers.formatDouble(scored.score)).add(scored.member));
        }
    }

    /** Starts an array of members, and returns what writes each. With scores, RESP3 has pairs and RESP2 a flat array. */
    static ObjDoubleConsumer<Bytes> beginReply(Reply reply, long count, boolean withScores) {
        if (!withScores) {
            reply.array(count);
            return (member, score) -> reply.bulk(member);
        }
        reply.array(reply.isResp3() ? count : 2 * count);
        return reply.isResp3() ? pairs(reply) : flat(reply);
    }

    static ObjDoubleConsumer<Bytes> pairs(Reply reply) {
        return (member, score) -> reply.array(2).bulk(member).decimal(score);
    }

    static ObjDoubleConsumer<Bytes> flat(Reply reply) {
        return (member, score) -> reply.bulk(member).decimal(score);
    }

    /** NaN stands for no score, and is nil. */
    static void replyWithScore(Reply reply, double score) {
        if (Double.isNaN(score)) {
            reply.nil();
        } else {
            reply.decimal(score);
        }
    }

    /** The order of a sorted set, in which the two zeros are equal. */
    @Override
    public int compareTo(Scored other) {
        return score == other.score ? member.compareTo(other.member) : Double.compare(score, other.score);
    }
}
