package dev.lapse.command.string;

import static dev.lapse.engine.table.KeyUse.OVERWRITE;
import static dev.lapse.engine.table.KeyUse.UPDATE;

import dev.lapse.bytes.Bytes;
import dev.lapse.command.TimeForm;
import dev.lapse.config.EventClass;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.CommandTable;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.Flag;
import dev.lapse.engine.table.Group;
import dev.lapse.engine.table.KeySpec;
import dev.lapse.engine.table.KeyUse;
import dev.lapse.journal.Effect;
import dev.lapse.keyspace.Database;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Request;
import dev.lapse.value.Deadlines;

/** Replaces strings whole. */
public final class SetStringCommands {
    private SetStringCommands() {}

    public static void declare(CommandTable table) {
        Family family = table.family(Group.STRING);
        KeySpec pairs = new KeySpec.Range(1, -1, 2, OVERWRITE);
        family.writes(
                        "set key value [NX | XX | IFEQ value | IFNE value | IFDEQ digest | IFDNE digest] [GET]"
                                + " [EX seconds | PX ms | EXAT time | PXAT time-ms | KEEPTTL]",
                        "Sets a string, if a condition holds, with a deadline.",
                        SetStringCommands::set)
                .with(Flag.BRIEF)
                .keys(new KeySpec.Varying(1, SetStringCommands::useOfSet));
        family.writes("setnx key value", "Sets a string if the key is absent.", SetStringCommands::setIfAbsent)
                .fast()
                .key(OVERWRITE);
        family.writes(
                        "setex key seconds value",
                        "Sets a string that lives for some seconds.",
                        call -> setFor(call, TimeForm.EX))
                .with(Flag.BRIEF)
                .key(OVERWRITE);
        family.writes(
                        "psetex key ms value",
                        "Sets a string that lives for some milliseconds.",
                        call -> setFor(call, TimeForm.PX))
                .with(Flag.BRIEF)
                .key(OVERWRITE);
        family.writes("getset key value", "Sets a string and returns the old one.", SetStringCommands::getAndSet)
                .fast()
                .key(UPDATE);
        family.writes("mset key value [key value ...]", "Sets several strings.", SetStringCommands::setMany)
                .keys(pairs);
        family.writes(
                        "msetnx key value [key value ...]",
                        "Sets several strings if all the keys are absent.",
                        SetStringCommands::setManyIfAbsent)
                .keys(pairs);
        family.writes(
                        "msetex numkeys key value [key value ...] [NX | XX]"
                                + " [EX seconds | PX ms | EXAT time | PXAT time-ms | KEEPTTL]",
                        "Sets several strings with one deadline.",
                        SetStringCommands::setManyWithOptions)
                .keys(new KeySpec.Counted(1, 2, OVERWRITE));
    }

    /** Returning the old value, or comparing with it, is reading it. */
    private static KeyUse useOfSet(Request request) {
        for (int i = 3; i < request.count(); i++) {
            Bytes word = request.word(i);
            if (word.is("GET") || word.is("IFEQ") || word.is("IFNE") || word.is("IFDEQ") || word.is("IFDNE")) {
                return UPDATE;
            }
        }
        return OVERWRITE;
    }

    private static void set(Call call) {
        SetOptions options = new SetOptions(call, 3);
        Database db = call.db();
        Bytes key = call.key();
        if (options.returnsOld) {
            db.replyWithString(key, call.reply());
        }
        boolean allowed = options.expectation != null
                ? options.expectation.holdsFor(db.readStringForWrite(key))
                : !options.dependsOnPresence() || db.existsForWrite(key) == options.onlyIfPresent;
        if (allowed) {
            putWithEffect(call, key, call.arg(2), options.deadline);
        }
        if (options.returnsOld) {
            return;
        }
        if (allowed) {
            call.reply().ok();
        } else {
            call.reply().nil();
        }
    }

    private static void setIfAbsent(Call call) {
        boolean absent = !call.db().existsForWrite(call.key());
        if (absent) {
            putWithEffect(call, call.key(), call.arg(2), Database.NEVER);
        }
        call.reply().integer(absent);
    }

    private static void setFor(Call call, TimeForm form) {
        putWithEffect(call, call.key(), call.arg(3), form.positiveDeadline(call, 2));
        call.reply().ok();
    }

    private static void getAndSet(Call call) {
        call.db().replyWithString(call.key(), call.reply());
        putWithEffect(call, call.key(), call.arg(2), Database.NEVER);
    }

    private static void setMany(Call call) {
        requirePairs(call);
        putPairs(call);
        call.reply().ok();
    }

    private static void setManyIfAbsent(Call call) {
        requirePairs(call);
        boolean allAbsent = allAre(call, 1, call.count(), false);
        if (allAbsent) {
            putPairs(call);
        }
        call.reply().integer(allAbsent);
    }

    private static void setManyWithOptions(Call call) {
        long keys = call.integer(1, 1, Integer.MAX_VALUE, "ERR invalid numkeys value");
        if (2 + 2 * keys > call.count()) {
            throw new ErrorReply("ERR wrong number of key-value pairs");
        }
        int end = 2 + 2 * (int) keys;
        SetOptions options = new SetOptions(call, end);
        if (options.returnsOld || options.expectation != null) {
            throw ErrorReply.syntax();
        }
        boolean allowed = !options.dependsOnPresence() || allAre(call, 2, end, options.onlyIfPresent);
        for (int i = 2; allowed && i < end; i += 2) {
            putWithEffect(call, call.arg(i), call.arg(i + 1), options.deadline);
        }
        call.reply().integer(allowed);
    }

    private static void requirePairs(Call call) {
        if (call.count() % 2 == 0) {
            throw ErrorReply.wrongArity(call.command().name());
        }
    }

    private static boolean allAre(Call call, int from, int to, boolean present) {
        for (int i = from; i < to; i += 2) {
            if (call.db().existsForWrite(call.arg(i)) != present) {
                return false;
            }
        }
        return true;
    }

    private static void putPairs(Call call) {
        for (int i = 1; i < call.count(); i += 2) {
            put(call.db(), call.arg(i), call.arg(i + 1), Database.NEVER);
        }
    }

    private static void put(Database db, Bytes key, Bytes value, long deadline) {
        db.putString(key, value, deadline);
        db.announce(EventClass.STRING, "set", key);
    }

    /** Whatever the condition was, it held: the replicas get a plain {@code SET} with an absolute deadline. */
    private static void putWithEffect(Call call, Bytes key, Bytes value, long deadline) {
        put(call.db(), key, value, deadline);
        Effect effect = call.effect("SET").add(key).add(value);
        if (deadline == Database.KEEP_DEADLINE) {
            effect.add("KEEPTTL");
        } else if (deadline != Database.NEVER) {
            effect.add("PXAT").add(Deadlines.stated(deadline));
            call.db().announce(EventClass.GENERIC, "expire", key);
        }
    }
}
