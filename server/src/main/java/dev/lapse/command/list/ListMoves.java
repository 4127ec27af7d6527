package dev.lapse.command.list;

import dev.lapse.bytes.Bytes;
import dev.lapse.config.EventClass;
import dev.lapse.engine.dispatch.Blocking;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.Command;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.Flag;
import dev.lapse.engine.table.KeyUse;
import dev.lapse.keyspace.Database;
import dev.lapse.value.ValueType;
import dev.lapse.value.list.ListValue;
import dev.lapse.value.list.ListValue.End;
import org.jspecify.annotations.Nullable;

/** Moving an element from one list to another. A move that waits travels as the one that does not. */
final class ListMoves {
    private ListMoves() {}

    static void declare(Family family) {
        String ends = "source destination LEFT|RIGHT LEFT|RIGHT";
        withKeys(family.writes(
                "lmove " + ends, "Moves an element from an end of one list to an end of another.", ListMoves::move));
        withKeys(family.writes("blmove " + ends + " timeout", "LMOVE, waiting for an element.", ListMoves::move))
                .with(Flag.BLOCKING);
        withKeys(family.writes("rpoplpush source destination", "LMOVE from right to left.", ListMoves::move));
        withKeys(family.writes(
                        "brpoplpush source destination timeout", "RPOPLPUSH, waiting for an element.", ListMoves::move))
                .with(Flag.BLOCKING);
    }

    private static Command withKeys(Command command) {
        return command.key(1, KeyUse.TAKE).key(2, KeyUse.INSERT);
    }

    private static void move(Call call) {
        boolean namesEnds = call.count() >= 5;
        End from = namesEnds ? Ends.parse(call.arg(3)) : End.RIGHT;
        End to = namesEnds ? Ends.parse(call.arg(4)) : End.LEFT;
        if (call.command().has(Flag.BLOCKING)) {
            moveOrWait(call, from, to, namesEnds ? "LMOVE" : "RPOPLPUSH");
        } else {
            call.reply().bulk(tryMove(call, from, to));
        }
    }

    private static void moveOrWait(Call call, End from, End to, String effect) {
        int timeoutAt = call.count() - 1;
        long timeoutMillis = Blocking.timeoutFromSeconds(call, timeoutAt);
        Bytes element = tryMove(call, from, to);
        if (element != null) {
            call.effect(effect).addAll(call.args(1, timeoutAt));
            call.reply().bulk(element);
        } else if (call.mayWait()) {
            call.engine().blocking().await(call, call.args(1, 2), ValueType.LIST, timeoutMillis, false);
        } else {
            call.reply().nil();
        }
    }

    private static @Nullable Bytes tryMove(Call call, End from, End to) {
        Database db = call.db();
        Bytes sourceKey = call.arg(1);
        Bytes targetKey = call.arg(2);
        ListValue source = db.edit(sourceKey, ValueType.LIST);
        if (source == null) {
            return null;
        }
        ListValue target = targetKey.equals(sourceKey) ? source : db.editOrCreate(targetKey, ValueType.LIST);
        Bytes element = source.pop(from);
        target.push(to, element);
        db.save(targetKey, target, EventClass.LIST, Ends.pushEvent(to));
        db.save(sourceKey, source, EventClass.LIST, Ends.popEvent(from));
        return element;
    }
}
