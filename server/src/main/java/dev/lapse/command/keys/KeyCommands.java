package dev.lapse.command.keys;

import static dev.lapse.engine.table.KeyUse.DELETE;
import static dev.lapse.engine.table.KeyUse.INSPECT;
import static dev.lapse.engine.table.KeyUse.OVERWRITE;
import static dev.lapse.engine.table.KeyUse.READ;
import static dev.lapse.engine.table.KeyUse.TAKE;
import static dev.lapse.engine.table.KeyUse.UPDATE;

import dev.lapse.bytes.Bytes;
import dev.lapse.command.Options;
import dev.lapse.config.EventClass;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.CommandTable;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.Flag;
import dev.lapse.engine.table.Group;
import dev.lapse.keyspace.Database;
import dev.lapse.keyspace.contents.Entry;
import dev.lapse.resp.ErrorReply;
import dev.lapse.store.Chunks;
import dev.lapse.value.Value;
import java.util.Objects;
import java.util.function.Predicate;

/** Finds, deletes, renames and copies keys of any type. */
public final class KeyCommands {
    private KeyCommands() {}

    public static void declare(CommandTable table) {
        Family family = table.family(Group.GENERIC);
        family.removes("del key [key ...]", "Deletes keys.", KeyCommands::delete)
                .with(Flag.BRIEF)
                .keys(1, -1, DELETE);
        family.removes(
                        "unlink key [key ...]",
                        "The same as DEL, which never waits to free memory.",
                        KeyCommands::delete)
                .fast()
                .keys(1, -1, DELETE);
        family.reads(
                        "exists key [key ...]",
                        "Counts the keys that exist.",
                        call -> count(call, key -> call.db().inspect(key) != null))
                .fast()
                .keys(1, -1, INSPECT);
        family.reads(
                        "touch key [key ...]",
                        "Marks keys as just used.",
                        call -> count(call, key -> call.db().readAny(key) != null))
                .fast()
                .keys(1, -1, INSPECT);
        family.reads("type key", "Returns a key's type.", KeyCommands::type)
                .fast()
                .key(INSPECT);
        family.removes("rename key newkey", "Renames a key.", KeyCommands::rename)
                .key(TAKE)
                .key(2, OVERWRITE);
        family.removes("renamenx key newkey", "Renames a key if the new name is free.", KeyCommands::renameIfFree)
                .fast()
                .key(TAKE)
                .key(2, OVERWRITE);
        family.removes("move key db", "Moves a key to another database.", KeyCommands::move)
                .fast()
                .key(UPDATE);
        family.writes("copy source destination [DB db] [REPLACE]", "Copies a key.", KeyCommands::copy)
                .key(READ)
                .key(2, OVERWRITE);

        ObjectCommands.declare(family);
    }

    private static void delete(Call call) {
        count(call, key -> call.db().delete(key));
    }

    private static void count(Call call, Predicate<Bytes> counts) {
        int total = 0;
        for (int i = 1; i < call.count(); i++) {
            total += counts.test(call.arg(i)) ? 1 : 0;
        }
        call.reply().integer(total);
    }

    private static void type(Call call) {
        Entry entry = call.db().inspect(call.key());
        call.reply().status(entry == null ? "none" : entry.type().name());
    }

    private static void rename(Call call) {
        ErrorReply.requireKey(call.db().inspectForWrite(call.key()));
        if (!call.key().equals(call.arg(2))) {
            transfer(call.db(), call.key(), call.db(), call.arg(2), "rename");
        }
        call.reply().ok();
    }

    private static void renameIfFree(Call call) {
        ErrorReply.requireKey(call.db().inspectForWrite(call.key()));
        boolean free = !call.db().existsForWrite(call.arg(2));
        if (free) {
            transfer(call.db(), call.key(), call.db(), call.arg(2), "rename");
        }
        call.reply().integer(free);
    }

    private static void move(Call call) {
        Database target = DatabaseCommands.databaseAt(call, 2);
        requireDifferent(call, target, call.key());
        boolean possible = call.db().existsForWrite(call.key()) && !target.existsForWrite(call.key());
        if (possible) {
            transfer(call.db(), call.key(), target, call.key(), "move");
        }
        call.reply().integer(possible);
    }

    private static void transfer(Database source, Bytes key, Database target, Bytes newKey, String event) {
        Entry entry = Objects.requireNonNull(source.inspectForWrite(key));
        long deadline = entry.deadline();
        int recency = entry.recency();
        Value value = Objects.requireNonNull(source.take(key));
        target.take(newKey);
        target.put(newKey, value, deadline);
        target.setRecency(newKey, recency);
        source.announce(EventClass.GENERIC, event + "_from", key);
        target.announce(EventClass.GENERIC, event + "_to", newKey);
    }

    private static void copy(Call call) {
        Database target = call.db();
        boolean replace = false;
        for (Options options = new Options(call, 3); options.hasMore(); ) {
            switch (options.keyword()) {
                case "REPLACE" -> replace = true;
                case "DB" -> target = DatabaseCommands.databaseAt(call, options.value());
                default -> throw ErrorReply.syntax();
            }
        }
        Bytes newKey = call.arg(2);
        requireDifferent(call, target, newKey);
        boolean free = !target.existsForWrite(newKey) || replace;
        Entry source = call.db().inspect(call.key());
        if (source != null && free) {
            long deadline = source.deadline();
            call.claimMemory(source.bytes());
            Value copy = source.value().copy(Chunks::duplicate);
            target.take(newKey);
            target.put(newKey, copy, deadline);
            target.announce(EventClass.GENERIC, "copy_to", newKey);
        }
        call.reply().integer(source != null && free);
    }

    private static void requireDifferent(Call call, Database target, Bytes newKey) {
        if (target.equals(call.db()) && newKey.equals(call.key())) {
            throw new ErrorReply("ERR source and destination objects are the same");
        }
    }
}
