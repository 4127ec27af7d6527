package dev.lapse.command.keys;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Glob;
import dev.lapse.command.Options;
import dev.lapse.command.ScanRequest;
import dev.lapse.config.Config;
import dev.lapse.config.ExpirySettings;
import dev.lapse.engine.client.Suspension;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.Category;
import dev.lapse.engine.table.CommandTable;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.Group;
import dev.lapse.keyspace.Database;
import dev.lapse.loop.Timers;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Reply;
import java.util.ArrayList;
import java.util.List;

/** Counts, lists, selects, swaps and empties databases. */
public final class DatabaseCommands {
    private static final long RECOUNT_POLL_MILLIS = 10;

    private DatabaseCommands() {}

    public static void declare(CommandTable table) {
        Family family = table.family(Group.GENERIC);
        family.reads(
                        "dbsize",
                        "Counts the live keys in the database.",
                        call -> call.reply().integer(call.db().counts().reported()))
                .fast();
        family.reads("keycount prefix", "Counts the live keys under a counted prefix.", DatabaseCommands::keyCount)
                .fast();
        family.reads("keys pattern", "Lists the keys that match a pattern.", DatabaseCommands::keys)
                .in(Category.DANGEROUS);
        family.reads(
                "scan cursor [MATCH pattern] [COUNT count] [TYPE type]",
                "Lists keys a few at a time.",
                DatabaseCommands::scan);
        family.reads(
                "randomkey",
                "Returns any one key.",
                call -> call.reply().bulk(call.db().listing().randomKey()));
        family.removes("flushdb [ASYNC | SYNC]", "Empties the database.", call -> flush(call, List.of(call.db())))
                .in(Category.DANGEROUS);
        family.removes(
                        "flushall [ASYNC | SYNC]",
                        "Empties every database.",
                        call -> flush(call, call.keyspace().databases().toList()))
                .in(Category.DANGEROUS);
        family.removes("swapdb db1 db2", "Swaps the contents of two databases.", DatabaseCommands::swap)
                .fast()
                .in(Category.DANGEROUS);
        table.family(Group.CONNECTION)
                .add("select db", "Switches to another database.", DatabaseCommands::select)
                .fast()
                .anyTime();
    }

    /** The database whose number is this argument. */
    static Database databaseAt(Call call, int index) {
        return numbered(call, call.integer(index, Integer.MIN_VALUE, Integer.MAX_VALUE));
    }

    private static Database numbered(Call call, long number) {
        if (number < 0 || number >= call.keyspace().databaseCount()) {
            throw new ErrorReply("ERR DB index is out of range");
        }
        // The effects on slots that arrive run in a database that stands in for the keyspace's.
        return number == call.db().index() ? call.db() : call.keyspace().database((int) number);
    }

    private static void select(Call call) {
        call.client().select(databaseAt(call, 1));
        call.reply().ok();
    }

    private static void keyCount(Call call) {
        int position =
                call.engine().config().get(ExpirySettings.COUNTED_PREFIXES).indexOf(call.arg(1));
        if (position < 0) {
            throw notCounted();
        }
        if (call.db().counts().isRecounting() && call.mayWait()) {
            answerOnceCounted(
                    call.engine().config(),
                    call.engine().timers(),
                    call.suspend(),
                    call.db(),
                    call.arg(1).copy());
        } else {
            call.reply().integer(call.db().counts().liveUnderPrefix(position));
        }
    }

    private static void answerOnceCounted(Config config, Timers timers, Suspension waiting, Database db, Bytes prefix) {
        int position = config.get(ExpirySettings.COUNTED_PREFIXES).indexOf(prefix);
        if (position < 0) {
            waiting.fail(notCounted().text());
        } else if (db.counts().isRecounting()) {
            timers.after(RECOUNT_POLL_MILLIS, () -> answerOnceCounted(config, timers, waiting, db, prefix));
        } else {
            waiting.resume(reply -> reply.integer(db.counts().liveUnderPrefix(position)));
        }
    }

    private static ErrorReply notCounted() {
        return new ErrorReply("ERR that prefix is not counted: add it to the counted-prefixes setting");
    }

    private static void keys(Call call) {
        Bytes pattern = call.pattern(1);
        Reply reply = call.reply();
        int mark = reply.beginArray();
        long[] found = {0};
        call.db().listing().forEach(entry -> {
            Bytes key = entry.key();
            if (Glob.matches(pattern, key)) {
                reply.bulk(key);
                found[0]++;
            }
        });
        reply.endArray(mark, found[0]);
    }

    private static void scan(Call call) {
        long cursor = ScanRequest.cursor(call, 1);
        List<Bytes> types = new ArrayList<>();
        ScanRequest scan =
                new ScanRequest(call, 2, options -> options.take("TYPE", 1) && types.add(call.arg(options.value())));
        String type = types.isEmpty() ? null : types.get(types.size() - 1).toString();
        scan.reply(call.db().listing().scan(cursor, scan.count(), entry -> {
            if (type == null || type.equalsIgnoreCase(entry.type().name())) {
                scan.offer(entry.key());
            }
        }));
    }

    private static void flush(Call call, List<Database> databases) {
        new Options(call, 1).endWithFlushMode();
        call.keyspace().flush(databases);
        call.reply().ok();
    }

    private static void swap(Call call) {
        long first = call.integer(1, Integer.MIN_VALUE, Integer.MAX_VALUE, "ERR invalid first DB index");
        long second = call.integer(2, Integer.MIN_VALUE, Integer.MAX_VALUE, "ERR invalid second DB index");
        call.keyspace().swap(numbered(call, first), numbered(call, second));
        call.reply().ok();
    }
}
