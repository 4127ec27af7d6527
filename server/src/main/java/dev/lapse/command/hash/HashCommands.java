package dev.lapse.command.hash;

import static dev.lapse.engine.table.KeyUse.INSERT;
import static dev.lapse.engine.table.KeyUse.MODIFY;
import static dev.lapse.engine.table.KeyUse.REMOVE;
import static dev.lapse.engine.table.KeyUse.TAKE;
import static dev.lapse.engine.table.KeyUse.UPDATE;
import static java.util.Objects.requireNonNullElse;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Numbers;
import dev.lapse.command.FloatSum;
import dev.lapse.command.string.CounterCommands;
import dev.lapse.config.EventClass;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.CommandTable;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.Group;
import dev.lapse.resp.ErrorReply;
import dev.lapse.value.Deadlines;
import dev.lapse.value.hash.HashValue;
import java.util.ArrayList;
import java.util.List;

/** Sets and removes the fields of hashes. */
public final class HashCommands {
    private static final Bytes ZERO = Bytes.of(0);

    private HashCommands() {}

    public static void declare(CommandTable table) {
        Family family = table.family(Group.HASH);
        family.writes(
                        "hset key field value [field value ...]",
                        "Sets fields and counts the new ones.",
                        HashCommands::set)
                .fast()
                .key(MODIFY)
                .element(2);
        family.writes("hmset key field value [field value ...]", "Sets fields.", HashCommands::setMany)
                .fast()
                .key(MODIFY)
                .element(2);
        family.writes("hsetnx key field value", "Sets a field unless it exists.", HashCommands::setIfAbsent)
                .fast()
                .key(INSERT)
                .element(2);
        family.writes("hincrby key field amount", "Adds to an integer field.", HashCommands::add)
                .fast()
                .key(UPDATE)
                .element(2);
        family.writes("hincrbyfloat key field amount", "Adds to a decimal field.", HashCommands::addFloat)
                .fast()
                .key(UPDATE);
        family.removes("hdel key field [field ...]", "Removes fields.", HashCommands::remove)
                .fast()
                .key(REMOVE)
                .element(2);
        family.removes("hgetdel key " + FieldList.USAGE, "Returns fields and removes them.", HashCommands::take)
                .fast()
                .key(TAKE);
        HashReadCommands.declare(family);
        FieldDeadlineCommands.declare(family);
        SetFieldsCommand.declare(family);
    }

    private static void set(Call call) {
        int created = putPairs(call);
        call.reply().integer(created);
    }

    private static void setMany(Call call) {
        putPairs(call);
        call.reply().ok();
    }

    private static int putPairs(Call call) {
        if (call.count() % 2 != 0) {
            throw ErrorReply.wrongArity(call.command().name());
        }
        HashValue hash = call.db().editFields(call.key(), call.request());
        int created = 0;
        for (int i = 2; i < call.count(); i += 2) {
            created += hash.put(call.arg(i), call.arg(i + 1)) ? 1 : 0;
        }
        call.db().save(call.key(), hash, EventClass.HASH, "hset");
        return created;
    }

    private static void setIfAbsent(Call call) {
        HashValue hash = call.db().editFields(call.key(), call.request());
        boolean absent = hash.get(call.arg(2)) == null;
        if (absent) {
            hash.put(call.arg(2), call.arg(3));
            call.db().save(call.key(), hash, EventClass.HASH, "hset");
        }
        call.reply().integer(absent);
    }

    private static void add(Call call) {
        long amount = call.integer(3);
        HashValue hash = call.db().editFields(call.key(), call.request());
        Bytes current = requireNonNullElse(hash.get(call.arg(2)), ZERO);
        if (!Numbers.isLong(current)) {
            throw new ErrorReply("ERR hash value is not an integer");
        }
        long sum = CounterCommands.checkedSum(Numbers.parseLong(current), amount);
        hash.putKeepingDeadline(call.arg(2), Bytes.of(sum));
        call.db().save(call.key(), hash, EventClass.HASH, "hincrby");
        call.reply().integer(sum);
    }

    private static void addFloat(Call call) {
        Bytes field = call.arg(2);
        Bytes amount = call.arg(3);
        if (!FloatSum.isNumber(amount)) {
            throw ErrorReply.notAFloat();
        }
        if (Double.isInfinite(Numbers.parseDouble(amount))) {
            throw new ErrorReply("ERR value is NaN or Infinity");
        }
        HashValue hash = call.db().editFields(call.key(), call.request());
        Bytes current = requireNonNullElse(hash.get(field), ZERO);
        if (!FloatSum.isNumber(current)) {
            throw new ErrorReply("ERR hash value is not a float");
        }
        Bytes sum = FloatSum.add(current, amount);
        hash.putKeepingDeadline(field, sum);
        call.db().save(call.key(), hash, EventClass.HASH, "hincrbyfloat");
        FieldEffects.set(call, hash, List.of(field, sum));
        call.reply().bulk(sum);
    }

    private static void remove(Call call) {
        HashValue hash = call.db().editFields(call.key(), call.request());
        boolean hasDeadlines = hash.firstDeadline() != Deadlines.NEVER;
        int removed = 0;
        int expired = 0;
        for (Bytes field : call.args(2)) {
            boolean isExpiry = hasDeadlines && call.keyspace().isExpiryByPrimary(hash.deadline(field));
            if (hash.remove(field)) {
                removed++;
                expired += isExpiry ? 1 : 0;
            }
        }
        if (expired > 0 && expired < removed) {
            call.db().announce(EventClass.HASH, "hexpired", call.key());
        }
        if (removed > 0) {
            call.keyspace().stats().expiredFields += expired;
            call.db().save(call.key(), hash, EventClass.HASH, expired == removed ? "hexpired" : "hdel");
        }
        call.reply().integer(removed);
    }

    private static void take(Call call) {
        HashValue hash = call.db().editFields(call.key(), call.request());
        List<Bytes> fields = FieldList.read(call);
        List<Bytes> removed = new ArrayList<>();
        call.reply().array(fields.size());
        for (Bytes field : fields) {
            call.reply().bulk(hash.get(field));
            if (hash.remove(field)) {
                removed.add(field);
            }
        }
        if (!removed.isEmpty()) {
            call.db().save(call.key(), hash, EventClass.HASH, "hdel");
            FieldEffects.remove(call, removed);
        }
    }
}
