package dev.lapse.command.keys;

import static dev.lapse.engine.table.KeyUse.MODIFY;
import static dev.lapse.engine.table.KeyUse.READ;

import dev.lapse.command.DeadlineCondition;
import dev.lapse.command.KeyWrites;
import dev.lapse.command.Options;
import dev.lapse.command.TimeForm;
import dev.lapse.config.EventClass;
import dev.lapse.config.ExpirySettings;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.CommandTable;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.Group;
import dev.lapse.keyspace.Database;
import dev.lapse.keyspace.contents.Entry;
import dev.lapse.resp.ErrorReply;
import dev.lapse.value.Deadlines;
import java.util.EnumSet;
import java.util.Set;

/** Sets, reads and removes the deadlines of keys. */
public final class ExpireCommands {
    private static final int NO_KEY = -2;
    private static final int NO_DEADLINE = -1;

    private ExpireCommands() {}

    public static void declare(CommandTable table) {
        Family family = table.family(Group.GENERIC);
        declareSetter(family, "expire key seconds", "Gives a key some seconds to live.", TimeForm.EX);
        declareSetter(family, "pexpire key ms", "Gives a key some milliseconds to live.", TimeForm.PX);
        declareSetter(family, "expireat key time", "Sets a key's deadline in Unix seconds.", TimeForm.EXAT);
        declareSetter(family, "pexpireat key time-ms", "Sets a key's deadline in Unix milliseconds.", TimeForm.PXAT);
        declareGetter(family, "ttl key", "Returns the seconds that a key has left.", TimeForm.EX);
        declareGetter(family, "pttl key", "Returns the milliseconds that a key has left.", TimeForm.PX);
        declareGetter(family, "expiretime key", "Returns a key's deadline in Unix seconds.", TimeForm.EXAT);
        declareGetter(family, "pexpiretime key", "Returns a key's deadline in Unix milliseconds.", TimeForm.PXAT);
        family.removes(
                        "persist key",
                        "Removes a key's deadline.",
                        call -> call.reply().integer(removeDeadline(call)))
                .fast()
                .key(MODIFY);
    }

    /** Gives the call's key, which it has found, a deadline. One that is already over deletes it. */
    public static void expireAt(Call call, long deadline) {
        if (call.keyspace().isAlreadyOver(deadline)) {
            call.db().delete(call.key());
            KeyWrites.travelAsDelete(call, ExpirySettings.LAZYFREE_LAZY_EXPIRE);
        } else {
            call.db().setDeadline(call.key(), deadline);
            call.db().announce(EventClass.GENERIC, "expire", call.key());
            call.effect("PEXPIREAT").add(call.key()).add(Deadlines.stated(deadline));
        }
    }

    /** Returns whether the call's key had a deadline. */
    public static boolean removeDeadline(Call call) {
        Entry entry = call.db().inspectForWrite(call.key());
        if (entry == null || entry.deadline() == Database.NEVER) {
            return false;
        }
        call.db().setDeadline(call.key(), Database.NEVER);
        call.db().announce(EventClass.GENERIC, "persist", call.key());
        return true;
    }

    private static void declareSetter(Family family, String usage, String summary, TimeForm form) {
        family.removes(usage + " [NX | XX | GT | LT]", summary, call -> expire(call, form))
                .fast()
                .key(MODIFY);
    }

    private static void declareGetter(Family family, String usage, String summary, TimeForm form) {
        family.reads(usage, summary, call -> tell(call, form)).fast().key(READ);
    }

    private static void expire(Call call, TimeForm form) {
        Set<DeadlineCondition> conditions = readConditions(call);
        long deadline = form.deadline(call, call.integer(2));
        Entry entry = call.db().inspectForWrite(call.key());
        boolean allowed = entry != null && DeadlineCondition.allHold(conditions, entry.deadline(), deadline);
        if (entry != null && allowed) {
            if (entry.deadline() == Database.NEVER && !call.keyspace().isAlreadyOver(deadline)) {
                call.claimGrowth();
            }
            expireAt(call, deadline);
        }
        call.reply().integer(allowed);
    }

    private static Set<DeadlineCondition> readConditions(Call call) {
        Set<DeadlineCondition> conditions = EnumSet.noneOf(DeadlineCondition.class);
        for (Options options = new Options(call, 3); options.hasMore(); ) {
            conditions.add(options.takeOneOf(DeadlineCondition.values())
                    .orElseThrow(() -> new ErrorReply("ERR Unsupported option " + call.arg(options.value()))));
        }
        DeadlineCondition.requireCompatible(conditions);
        return conditions;
    }

    private static void tell(Call call, TimeForm form) {
        Entry entry = call.db().inspect(call.key());
        if (entry == null) {
            call.reply().integer(NO_KEY);
        } else {
            long deadline = entry.deadline();
            call.reply().integer(deadline == Database.NEVER ? NO_DEADLINE : form.amount(call, deadline));
        }
    }
}
