package dev.lapse.command.zset;

import dev.lapse.bytes.Bytes;
import dev.lapse.command.FirstKey;
import dev.lapse.command.Options;
import dev.lapse.config.EventClass;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.Flag;
import dev.lapse.engine.table.KeyUse;
import dev.lapse.resp.Reply;
import dev.lapse.value.ValueType;
import dev.lapse.value.zset.SortedSetValue;
import java.util.function.ObjDoubleConsumer;

/** Taking the lowest or highest members. A pop that chooses among keys, or waits, travels as a plain one. */
final class SortedSetPops {
    private enum Side {
        MIN("ZPOPMIN", "zpopmin"),
        MAX("ZPOPMAX", "zpopmax");

        final String command;
        final String event;

        Side(String command, String event) {
            this.command = command;
            this.event = event;
        }

        static Side parse(Bytes word) {
            return Options.either(word, "MIN", "MAX") ? MIN : MAX;
        }
    }

    private SortedSetPops() {}

    static void declare(Family family) {
        declarePop(family, "zpopmin", "lowest", Side.MIN);
        declarePop(family, "zpopmax", "highest", Side.MAX);
        declareWait(family, "bzpopmin", "lowest", Side.MIN);
        declareWait(family, "bzpopmax", "highest", Side.MAX);
        String multiPop = "numkeys key [key ...] MIN|MAX [COUNT count]";
        family.removes(
                        "zmpop " + multiPop,
                        "Takes members from the first sorted set that has any.",
                        SortedSetPops::popMany)
                .countedKeys(1, KeyUse.TAKE);
        family.removes("bzmpop timeout " + multiPop, "ZMPOP, waiting for a member.", SortedSetPops::popMany)
                .with(Flag.BLOCKING)
                .countedKeys(2, KeyUse.TAKE);
    }

    private static void declarePop(Family family, String name, String which, Side side) {
        String summary = "Takes the members with the " + which + " scores.";
        family.removes(name + " key [count]", summary, call -> pop(call, side))
                .fast()
                .key(KeyUse.TAKE);
    }

    private static void declareWait(Family family, String name, String which, Side side) {
        String summary = "Takes the " + which + " member of the first sorted set that has one, or waits for it.";
        family.removes(name + " key [key ...] timeout", summary, call -> popOrWait(call, side))
                .with(Flag.BLOCKING, Flag.FAST)
                .keys(1, -2, KeyUse.TAKE);
    }

    private static void pop(Call call, Side side) {
        Options.requireAtMost(call, 3);
        boolean counted = call.count() == 3;
        long limit = counted ? call.positive(2) : 1;
        SortedSetValue set = call.db().edit(call.key(), ValueType.SORTED_SET);
        Reply reply = call.reply();
        if (set == null || limit == 0) {
            reply.array(0);
        } else if (counted) {
            int count = (int) Math.min(limit, set.size());
            take(call, call.key(), set, side, count, Scored.beginReply(reply, count, true));
        } else {
            take(call, call.key(), set, side, 1, Scored.flat(reply.array(2)));
        }
    }

    private static void popOrWait(Call call, Side side) {
        FirstKey.popOne(call, ValueType.SORTED_SET, (key, set) -> {
            take(call, key, set, side, 1, Scored.flat(call.reply().array(3).bulk(key)));
            call.effect(side.command).add(key);
        });
    }

    private static void popMany(Call call) {
        FirstKey.popMany(call, ValueType.SORTED_SET, Side::parse, SortedSetPops::takeMany);
    }

    private static void takeMany(Call call, Bytes key, SortedSetValue set, Side side, long limit) {
        int count = (int) Math.min(limit, set.size());
        take(
                call,
                key,
                set,
                side,
                count,
                Scored.pairs(call.reply().array(2).bulk(key).array(count)));
        call.effect(side.command).add(key).add(count);
    }

    private static void take(
            Call call, Bytes key, SortedSetValue set, Side side, int count, ObjDoubleConsumer<Bytes> writer) {

        int from = side == Side.MIN ? 0 : set.size() - count;
        set.forEach(from, from + count, side == Side.MAX, writer);
        set.removeRanks(from, from + count);
        call.db().save(key, set, EventClass.ZSET, side.event);
    }
}
