package dev.lapse.command.string;

import static dev.lapse.engine.table.KeyUse.DELETE;
import static dev.lapse.engine.table.KeyUse.INSERT;
import static dev.lapse.engine.table.KeyUse.INSPECT;
import static dev.lapse.engine.table.KeyUse.MODIFY;
import static dev.lapse.engine.table.KeyUse.READ;
import static dev.lapse.engine.table.KeyUse.TAKE;
import static dev.lapse.engine.table.KeyUse.UPDATE;

import dev.lapse.bytes.Bytes;
import dev.lapse.command.Options;
import dev.lapse.command.Span;
import dev.lapse.command.TimeForm;
import dev.lapse.command.keys.ExpireCommands;
import dev.lapse.config.EventClass;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.CommandTable;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.Group;
import dev.lapse.keyspace.Database;
import dev.lapse.resp.ErrorReply;
import dev.lapse.value.ValueType;
import dev.lapse.value.string.StringValue;

/** Reads strings, edits them in place, and deletes them by what they hold. */
public final class StringCommands {
    private StringCommands() {}

    public static void declare(CommandTable table) {
        Family family = table.family(Group.STRING);
        family.reads("get key", "Returns a string.", StringCommands::get).fast().key(READ);
        family.reads("mget key [key ...]", "Returns several strings.", StringCommands::getMany)
                .fast()
                .keys(1, -1, READ);
        family.reads("strlen key", "Returns a string's length.", StringCommands::length)
                .fast()
                .key(INSPECT);
        family.reads("getrange key start end", "Returns part of a string.", StringCommands::getRange)
                .key(READ);
        family.reads("substr key start end", "The older name of GETRANGE.", StringCommands::getRange)
                .key(READ);
        family.removes("getdel key", "Returns a string and deletes it.", StringCommands::getAndDelete)
                .fast()
                .key(TAKE);
        family.removes(
                        "getex key [EX seconds | PX ms | EXAT time | PXAT time-ms | PERSIST]",
                        "Returns a string and changes its deadline.",
                        StringCommands::getAndExpire)
                .fast()
                .key(UPDATE);
        family.writes("append key value", "Adds to the end of a string.", StringCommands::append)
                .fast()
                .key(INSERT);
        family.writes("setrange key offset value", "Overwrites part of a string.", StringCommands::setRange)
                .key(MODIFY);
        family.removes(
                        "delifeq key value",
                        "Deletes a string if it equals the value.",
                        call -> deleteIf(call, Expectation.equalTo(call.arg(2))))
                .fast()
                .key(DELETE);
        family.removes(
                        "delex key [IFEQ value | IFNE value | IFDEQ digest | IFDNE digest]",
                        "Deletes a key, if its string meets the condition.",
                        StringCommands::deleteConditionally)
                .fast()
                .key(DELETE);
        family.reads("digest key", "Returns a string's XXH3 hash, for IFDEQ and IFDNE.", StringCommands::digest)
                .fast()
                .key(READ);
    }

    /** Refuses to let a string grow past {@code proto-max-bulk-len} or {@link StringValue#MAX_BYTES}. */
    private static void checkLength(Call call, long offset, long added) {
        if (offset > Math.min(call.maxStringBytes(), StringValue.MAX_BYTES) - added) {
            throw new ErrorReply("ERR string exceeds maximum allowed size (proto-max-bulk-len)");
        }
    }

    private static void get(Call call) {
        call.db().replyWithString(call.key(), call.reply());
    }

    private static void getMany(Call call) {
        call.reply().array(call.count() - 1);
        for (int i = 1; i < call.count(); i++) {
            try {
                call.db().replyWithString(call.arg(i), call.reply());
            } catch (ErrorReply wrongType) {
                call.reply().nil();
            }
        }
    }

    private static void length(Call call) {
        call.reply().integer(call.db().readOrEmpty(call.key(), ValueType.STRING).length());
    }

    private static void getRange(Call call) {
        long start = call.integer(2);
        long end = call.integer(3);
        StringValue value = call.db().read(call.key(), ValueType.STRING);
        if (value == null || (start < 0 && end < start)) {
            call.reply().bulk(Bytes.EMPTY);
            return;
        }
        // Unlike in a list, an end that lies before the start of the string still covers its first byte.
        Span span = Span.ofIndexes(start, Math.max(end, -value.length()), value.length());
        value.replyWith((int) span.from(), (int) span.to(), call.reply());
    }

    private static void getAndDelete(Call call) {
        call.db().replyWithString(call.key(), call.reply());
        delete(call);
    }

    private static void getAndExpire(Call call) {
        Options options = new Options(call, 2);
        TimeForm form = TimeForm.take(options);
        int amount = form == null ? 0 : options.value();
        boolean persist = form == null && options.take("PERSIST");
        options.end();
        Database db = call.db();
        if (!db.replyWithString(call.key(), call.reply()) || !db.existsForWrite(call.key())) {
            return;
        }
        if (form != null) {
            ExpireCommands.expireAt(call, form.positiveDeadline(call, amount));
        } else if (persist && ExpireCommands.removeDeadline(call)) {
            call.effect("PERSIST").add(call.key());
        }
    }

    private static void append(Call call) {
        StringValue value = call.db().editOrCreate(call.key(), ValueType.STRING);
        checkLength(call, value.length(), call.arg(2).length());
        call.claimLength(value, (long) value.length() + call.arg(2).length());
        value.write(value.length(), call.arg(2));
        call.db().save(call.key(), value, EventClass.STRING, "append");
        call.reply().integer(value.length());
    }

    private static void setRange(Call call) {
        long offset = call.integer(2);
        if (offset < 0) {
            throw new ErrorReply("ERR offset is out of range");
        }
        StringValue value = call.db().editOrCreate(call.key(), ValueType.STRING);
        Bytes patch = call.arg(3);
        if (!patch.isEmpty()) {
            checkLength(call, offset, patch.length());
            call.claimLength(value, offset + patch.length());
            value.write((int) offset, patch);
            call.db().save(call.key(), value, EventClass.STRING, "setrange");
        }
        call.reply().integer(value.length());
    }

    private static void deleteConditionally(Call call) {
        if (call.count() == 2) {
            call.reply().integer(delete(call));
            return;
        }
        if (call.count() != 4) {
            throw ErrorReply.wrongArity("delex");
        }
        Expectation expectation = Expectation.take(call, new Options(call, 2));
        if (expectation == null) {
            throw new ErrorReply("ERR Invalid condition. Use IFEQ, IFNE, IFDEQ, or IFDNE");
        }
        deleteIf(call, expectation);
    }

    private static void deleteIf(Call call, Expectation expectation) {
        Bytes value = call.db().readStringForWrite(call.key());
        call.reply().integer(value != null && expectation.holdsFor(value) && delete(call));
    }

    private static boolean delete(Call call) {
        boolean deleted = call.db().delete(call.key());
        if (deleted) {
            call.effect("DEL").add(call.key());
        }
        return deleted;
    }

    private static void digest(Call call) {
        Bytes value = call.db().readString(call.key());
        call.reply().bulk(value == null ? null : Bytes.of(Expectation.digestOf(value)));
    }
}
