package dev.lapse.command.hash;

import static dev.lapse.engine.table.KeyUse.MODIFY;
import static dev.lapse.engine.table.KeyUse.READ;
import static dev.lapse.engine.table.KeyUse.UPDATE;
import static dev.lapse.value.Deadlines.NEVER;

import dev.lapse.bytes.Bytes;
import dev.lapse.command.DeadlineCondition;
import dev.lapse.command.Options;
import dev.lapse.command.TimeForm;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.Family;
import dev.lapse.resp.ErrorReply;
import dev.lapse.value.hash.HashValue;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongPredicate;

/** Sets, reads and removes the deadlines of hash fields. */
final class FieldDeadlineCommands {
    // The answers for one field.
    private static final int NO_FIELD = -2;
    private static final int NO_DEADLINE = -1;
    private static final int CONDITION_NOT_MET = 0;
    private static final int CHANGED = 1;
    private static final int REMOVED = 2;

    private static final int SECOND_MILLIS = 1000;

    private FieldDeadlineCommands() {}

    static void declare(Family family) {
        declareSetter(family, "hexpire key seconds", "Gives fields some seconds to live.", TimeForm.EX);
        declareSetter(family, "hpexpire key ms", "Gives fields some milliseconds to live.", TimeForm.PX);
        declareSetter(family, "hexpireat key time", "Sets fields' deadlines in Unix seconds.", TimeForm.EXAT);
        declareSetter(family, "hpexpireat key time-ms", "Sets fields' deadlines in Unix milliseconds.", TimeForm.PXAT);
        declareGetter(family, "httl", "Returns the seconds that fields have left.", TimeForm.PX, SECOND_MILLIS);
        declareGetter(family, "hpttl", "Returns the milliseconds that fields have left.", TimeForm.PX, 1);
        declareGetter(
                family, "hexpiretime", "Returns fields' deadlines in Unix seconds.", TimeForm.PXAT, SECOND_MILLIS);
        declareGetter(family, "hpexpiretime", "Returns fields' deadlines in Unix milliseconds.", TimeForm.PXAT, 1);
        family.removes("hpersist key " + FieldList.USAGE, "Removes fields' deadlines.", FieldDeadlineCommands::persist)
                .fast()
                .key(MODIFY);
        family.removes(
                        "hgetex key [EX seconds | PX ms | EXAT time | PXAT time-ms | PERSIST] " + FieldList.USAGE,
                        "Returns the values of fields and changes their deadlines.",
                        FieldDeadlineCommands::getAndChange)
                .fast()
                .key(UPDATE);
    }

    private static void declareSetter(Family family, String usage, String summary, TimeForm form) {
        family.writes(usage + " [NX | XX] [GT | LT] " + FieldList.USAGE, summary, call -> expire(call, form))
                .fast()
                .key(MODIFY);
    }

    private static void declareGetter(Family family, String name, String summary, TimeForm millisForm, int unitMillis) {
        family.reads(name + " key " + FieldList.USAGE, summary, call -> tell(call, millisForm, unitMillis))
                .fast()
                .key(READ);
    }

    private static void expire(Call call, TimeForm form) {
        HashValue hash = call.db().editFields(call.key(), call.request());
        long deadline = DeadlineChange.readDeadline(call, form, 2);
        Set<DeadlineCondition> conditions = EnumSet.noneOf(DeadlineCondition.class);
        List<Bytes> fields = null;
        for (Options options = new Options(call, 3); options.hasMore(); ) {
            Optional<DeadlineCondition> condition = options.takeOneOf(DeadlineCondition.values());
            if (condition.isPresent()) {
                conditions.add(condition.get());
            } else if (fields == null) {
                fields = FieldList.take(call, options, "ERR Parameter `numFields` should be greater than 0");
            } else {
                throw new ErrorReply(FieldList.MISCOUNTED);
            }
        }
        if (fields == null) {
            throw FieldList.missing();
        }
        DeadlineCondition.requireCompatible(conditions);
        changeWhere(call, hash, fields, deadline, current -> DeadlineCondition.allHold(conditions, current, deadline));
    }

    private static void persist(Call call) {
        HashValue hash = call.db().editFields(call.key(), call.request());
        changeWhere(call, hash, FieldList.read(call), NEVER, current -> current != NEVER);
    }

    private static void changeWhere(
            Call call, HashValue hash, List<Bytes> fields, long deadline, LongPredicate condition) {
        DeadlineChange change = new DeadlineChange(call, hash, deadline);
        call.reply().array(fields.size());
        for (Bytes field : fields) {
            long current = hash.deadline(field);
            if (current == HashValue.NO_FIELD) {
                call.reply().integer(NO_FIELD);
            } else if (condition.test(current)) {
                change.apply(field);
                call.reply().integer(change.removesFields() ? REMOVED : CHANGED);
            } else {
                call.reply().integer(deadline == NEVER ? NO_DEADLINE : CONDITION_NOT_MET);
            }
        }
        change.commit();
    }

    private static void getAndChange(Call call) {
        HashValue hash = call.db().editFields(call.key(), call.request());
        FieldRequest request = FieldRequest.toGet(call);
        List<Bytes> fields = request.words;
        DeadlineChange change = new DeadlineChange(call, hash, request.deadline);
        call.reply().array(fields.size());
        for (Bytes field : fields) {
            Bytes value = hash.get(field);
            call.reply().bulk(value);
            if (value != null && (request.hasDeadline || (request.hasKeyword && hash.deadline(field) != NEVER))) {
                change.apply(field);
            }
        }
        change.commit();
    }

    private static void tell(Call call, TimeForm millisForm, int unitMillis) {
        HashValue hash = HashReadCommands.readOrEmpty(call);
        List<Bytes> fields = FieldList.read(call);
        call.reply().array(fields.size());
        for (Bytes field : fields) {
            long deadline = hash.deadline(field);
            if (deadline == HashValue.NO_FIELD || deadline == NEVER) {
                call.reply().integer(deadline == NEVER ? NO_DEADLINE : NO_FIELD);
            } else {
                // Redis rounds a field's seconds up, though it rounds a key's to the nearest.
                call.reply().integer(-Math.floorDiv(-millisForm.amount(call, deadline), unitMillis));
            }
        }
    }
}
