package dev.lapse.command.zset;

import dev.lapse.bytes.Bytes;
import dev.lapse.command.FirstKey;
import dev.lapse.command.MultiPop;
import dev.lapse.config.EventClass;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.Flag;
import dev.lapse.engine.table.KeyUse;
import dev.lapse.resp.ErrorReply;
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
            if (!word.is("MIN") && !word.is("MAX")) {
                throw ErrorReply.syntax();
            }
            return word.is("MIN") ? MIN : MAX;
        }
    }

    private SortedSetPops() {}

    static void declare(Family family) {
        family.removes(
                        "zpopmin key [count]",
                        -2,
                        "Takes the members with the lowest scores.",
                        call -> pop(call, Side.MIN))
                .fast()
                .key(KeyUse.TAKE);
        family.removes(
                        "zpopmax key [count]",
                        -2,
                        "Takes the members with the highest scores.",
                        call -> pop(call, Side.MAX))
                .fast()
                .key(KeyUse.TAKE);
        family.removes(
                        "bzpopmin key [key ...] timeout",
                        -3,
                        "Takes the lowest member of the first sorted set that has one, or waits for it.",
                        call -> popOrWait(call, Side.MIN))
                .with(Flag.BLOCKING, Flag.FAST)
                .keys(1, -2, KeyUse.TAKE);
        family.removes(
                        "bzpopmax key [key ...] timeout",
                        -3,
                        "Takes the highest member of the first sorted set that has one, or waits for it.",
                        call -> popOrWait(call, Side.MAX))
                .with(Flag.BLOCKING, Flag.FAST)
                .keys(1, -2, KeyUse.TAKE);
        String multiPop = "numkeys key [key ...] MIN|MAX [COUNT count]";
        family.removes(
                        "zmpop " + multiPop,
                        -4,
                        "Takes members from the first sorted set that has any.",
                        SortedSetPops::popMany)
                .countedKeys(1, KeyUse.TAKE);
        family.removes("bzmpop timeout " + multiPop, -5, "ZMPOP, waiting for a member.", SortedSetPops::popManyOrWait)
                .with(Flag.BLOCKING)
                .countedKeys(2, KeyUse.TAKE);
    }

    private static void pop(Call call, Side side) {
        if (call.count() > 3) {
            throw ErrorReply.syntax();
        }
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
        int timeoutAt = call.count() - 1;
        FirstKey.popOrWait(call, call.args(1, timeoutAt), ValueType.SORTED_SET, timeoutAt, (key, set) -> {
            take(call, key, set, side, 1, Scored.flat(call.reply().array(3).bulk(key)));
            call.effect(side.command).add(key);
        });
    }

    private static void popMany(Call call) {
        MultiPop<Side> pop = MultiPop.parse(call, 1, Side::parse);
        FirstKey.pop(call, pop.keys(), ValueType.SORTED_SET, (key, set) -> takeMany(call, key, set, pop));
    }

    private static void popManyOrWait(Call call) {
        MultiPop<Side> pop = MultiPop.parse(call, 2, Side::parse);
        FirstKey.popOrWait(call, pop.keys(), ValueType.SORTED_SET, 1, (key, set) -> takeMany(call, key, set, pop));
    }

    private static void takeMany(Call call, Bytes key, SortedSetValue set, MultiPop<Side> pop) {
        int count = (int) Math.min(pop.count(), set.size());
        take(
                call,
                key,
                set,
                pop.side(),
                count,
                Scored.pairs(call.reply().array(2).bulk(key).array(count)));
        call.effect(pop.side().command).add(key).add(count);
    }

    private static void take(
            Call call, Bytes key, SortedSetValue set, Side side, int count, ObjDoubleConsumer<Bytes> writer) {

        int from = side == Side.MIN ? 0 : set.size() - count;
        set.forEach(from, from + count, side == Side.MAX, writer);
        set.removeRanks(from, from + count);
        call.db().save(key, set, EventClass.ZSET, side.event);
    }
}
