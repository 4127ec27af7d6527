package dev.lapse.command.list;

import dev.lapse.command.Options;
import dev.lapse.command.Span;
import dev.lapse.config.EventClass;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.CommandTable;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.Group;
import dev.lapse.engine.table.KeyUse;
import dev.lapse.resp.ErrorReply;
import dev.lapse.value.ValueType;
import dev.lapse.value.list.ListValue;
import dev.lapse.value.list.ListValue.End;
import java.util.function.Consumer;

/** Adding to lists, reading them and editing them in place. */
public final class ListCommands {
    private ListCommands() {}

    public static void declare(CommandTable table) {
        Family family = table.family(Group.LIST);
        pusher(family, "lpush", "Adds elements at the left of a list.", call -> push(call, End.LEFT));
        pusher(family, "rpush", "Adds elements at the right of a list.", call -> push(call, End.RIGHT));
        pusher(family, "lpushx", "LPUSH, but only to a list that exists.", call -> extend(call, End.LEFT));
        pusher(family, "rpushx", "RPUSH, but only to a list that exists.", call -> extend(call, End.RIGHT));
        family.reads("llen key", "Counts a list's elements.", ListCommands::length)
                .fast()
                .key(KeyUse.INSPECT);
        family.reads("lindex key index", "Gives the element at an index.", ListCommands::index)
                .key(KeyUse.READ);
        family.reads("lrange key start stop", "Gives the elements between two indexes.", ListCommands::range)
                .key(KeyUse.READ);
        family.reads(
                        "lpos key element [RANK rank] [COUNT matches] [MAXLEN length]",
                        "Finds the indexes at which an element occurs.",
                        ListSearch::run)
                .key(KeyUse.READ);
        family.writes("lset key index element", "Replaces the element at an index.", ListCommands::set)
                .key(KeyUse.MODIFY);
        family.writes(
                        "linsert key BEFORE|AFTER pivot element",
                        "Adds an element next to another.",
                        ListCommands::insert)
                .key(KeyUse.INSERT);
        family.removes("lrem key count element", "Removes occurrences of an element.", ListCommands::remove)
                .key(KeyUse.REMOVE);
        family.removes("ltrim key start stop", "Keeps only the elements between two indexes.", ListCommands::trim)
                .key(KeyUse.REMOVE);
        ListPops.declare(family);
        ListMoves.declare(family);
    }

    private static void pusher(Family family, String name, String summary, Consumer<Call> handler) {
        family.writes(name + " key element [element ...]", summary, handler)
                .fast()
                .key(KeyUse.INSERT);
    }

    private static void push(Call call, End end) {
        pushAll(call, call.db().editOrCreate(call.key(), ValueType.LIST), end);
    }

    private static void extend(Call call, End end) {
        ListValue list = call.db().edit(call.key(), ValueType.LIST);
        if (list == null) {
            call.reply().integer(0);
        } else {
            pushAll(call, list, end);
        }
    }

    private static void pushAll(Call call, ListValue list, End end) {
        for (int i = 2; i < call.count(); i++) {
            list.push(end, call.arg(i));
        }
        call.db().save(call.key(), list, EventClass.LIST, Ends.pushEvent(end));
        call.reply().integer(list.size());
    }

    private static void length(Call call) {
        ListValue list = call.db().read(call.key(), ValueType.LIST);
        call.reply().integer(list == null ? 0 : list.size());
    }

    private static void index(Call call) {
        ListValue list = call.db().read(call.key(), ValueType.LIST);
        long index = list == null ? -1 : indexIn(list, call.integer(2));
        call.reply().bulk(list == null || index < 0 ? null : list.from(index).next());
    }

    private static void range(Call call) {
        long start = call.integer(2);
        long stop = call.integer(3);
        ListValue list = call.db().read(call.key(), ValueType.LIST);
        if (list == null) {
            call.reply().array(0);
            return;
        }
        Span span = Span.ofIndexes(start, stop, list.size());
        list.replyWith(span.from(), span.length(), call.reply());
    }

    private static void set(Call call) {
        ListValue list = ErrorReply.requireKey(call.db().edit(call.key(), ValueType.LIST));
        long index = indexIn(list, call.integer(2));
        if (index < 0) {
            throw new ErrorReply("ERR index out of range");
        }
        list.set(index, call.arg(3));
        call.db().save(call.key(), list, EventClass.LIST, "lset");
        call.reply().ok();
    }

    private static void insert(Call call) {
        End side = Options.either(call.arg(2), "BEFORE", "AFTER") ? End.LEFT : End.RIGHT;
        ListValue list = call.db().edit(call.key(), ValueType.LIST);
        if (list == null) {
            call.reply().integer(0);
        } else if (list.insertBeside(call.arg(3), side, call.arg(4))) {
            call.db().save(call.key(), list, EventClass.LIST, "linsert");
            call.reply().integer(list.size());
        } else {
            call.reply().integer(-1);
        }
    }

    private static void remove(Call call) {
        long count = call.integer(2, -Long.MAX_VALUE, Long.MAX_VALUE);
        long limit = count == 0 ? Long.MAX_VALUE : Math.abs(count);
        ListValue list = call.db().edit(call.key(), ValueType.LIST);
        long removed = list == null ? 0 : list.remove(count < 0 ? End.RIGHT : End.LEFT, call.arg(3), limit);
        if (list != null && removed > 0) {
            call.db().save(call.key(), list, EventClass.LIST, "lrem");
        }
        call.reply().integer(removed);
    }

    private static void trim(Call call) {
        long start = call.integer(2);
        long stop = call.integer(3);
        ListValue list = call.db().edit(call.key(), ValueType.LIST);
        if (list != null) {
            Span kept = Span.ofIndexes(start, stop, list.size());
            if (kept.length() == list.size()) {
                // Redis announces a trim that removes nothing, but does not pass it on.
                call.noEffect();
            }
            list.drop(End.RIGHT, list.size() - kept.to());
            list.drop(End.LEFT, kept.from());
            call.db().save(call.key(), list, EventClass.LIST, "ltrim");
        }
        call.reply().ok();
    }

    /** Counts a negative index from the right. The result is negative if there is no such element. */
    private static long indexIn(ListValue list, long index) {
        return index < 0 ? list.size() + index : index < list.size() ? index : -1;
    }
}
