package dev.lapse.command.list;

import dev.lapse.bytes.Bytes;
import dev.lapse.command.FirstKey;
import dev.lapse.config.EventClass;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.Flag;
import dev.lapse.engine.table.KeyUse;
import dev.lapse.journal.Effect;
import dev.lapse.resp.ErrorReply;
import dev.lapse.value.ValueType;
import dev.lapse.value.list.ListValue;
import dev.lapse.value.list.ListValue.End;
import java.util.Iterator;

/** Taking elements off the ends of lists. A pop that chooses among keys, or waits, travels as a plain one. */
final class ListPops {
    private ListPops() {}

    static void declare(Family family) {
        family.removes("lpop key [count]", "Takes elements from the left of a list.", call -> pop(call, End.LEFT))
                .fast()
                .key(KeyUse.TAKE);
        family.removes("rpop key [count]", "Takes elements from the right of a list.", call -> pop(call, End.RIGHT))
                .fast()
                .key(KeyUse.TAKE);
        family.removes(
                        "blpop key [key ...] timeout",
                        "Takes the leftmost element of the first list that has one, or waits for it.",
                        call -> popOrWait(call, End.LEFT))
                .with(Flag.BLOCKING)
                .keys(1, -2, KeyUse.TAKE);
        family.removes(
                        "brpop key [key ...] timeout",
                        "Takes the rightmost element of the first list that has one, or waits for it.",
                        call -> popOrWait(call, End.RIGHT))
                .with(Flag.BLOCKING)
                .keys(1, -2, KeyUse.TAKE);
        String multiPop = "numkeys key [key ...] LEFT|RIGHT [COUNT count]";
        family.removes("lmpop " + multiPop, "Takes elements from the first list that has any.", ListPops::popMany)
                .countedKeys(1, KeyUse.TAKE);
        family.removes("blmpop timeout " + multiPop, "LMPOP, waiting for an element.", ListPops::popMany)
                .with(Flag.BLOCKING)
                .countedKeys(2, KeyUse.TAKE);
    }

    private static void pop(Call call, End end) {
        if (call.count() > 3) {
            throw ErrorReply.wrongArity(call.command().name());
        }
        boolean counted = call.count() == 3;
        long count = counted ? call.positive(2) : 1;
        ListValue list = call.db().edit(call.key(), ValueType.LIST);
        if (!counted) {
            call.reply().bulk(list == null ? null : takeOne(call, call.key(), list, end));
        } else if (list == null) {
            call.reply().nilArray();
        } else if (count == 0) {
            call.reply().array(0);
        } else {
            takeAndReply(call, call.key(), list, end, count);
        }
    }

    private static void popOrWait(Call call, End end) {
        FirstKey.popOne(call, ValueType.LIST, (key, list) -> {
            Bytes element = takeOne(call, key, list, end);
            effect(call, key, end);
            call.reply().array(2).bulk(key).bulk(element);
        });
    }

    private static void popMany(Call call) {
        FirstKey.popMany(call, ValueType.LIST, Ends::parse, ListPops::takeMany);
    }

    private static void takeMany(Call call, Bytes key, ListValue list, End side, long limit) {
        call.reply().array(2).bulk(key);
        long taken = takeAndReply(call, key, list, side, limit);
        effect(call, key, side).add(taken);
    }

    private static Bytes takeOne(Call call, Bytes key, ListValue list, End end) {
        Bytes element = list.pop(end);
        call.db().save(key, list, EventClass.LIST, Ends.popEvent(end));
        return element;
    }

    private static long takeAndReply(Call call, Bytes key, ListValue list, End end, long limit) {
        long count = Math.min(limit, list.size());

        call.reply().array(count);
        Iterator<Bytes> elements = list.from(end);
        for (long i = 0; i < count; i++) {
            call.reply().bulk(elements.next());
        }
        list.drop(end, count);
        call.db().save(key, list, EventClass.LIST, Ends.popEvent(end));
        return count;
    }

    private static Effect effect(Call call, Bytes key, End end) {
        return call.effect(end == End.LEFT ? "LPOP" : "RPOP").add(key);
    }
}
