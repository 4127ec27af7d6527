package dev.lapse.command.hash;

import static dev.lapse.engine.table.KeyUse.MODIFY;
import static dev.lapse.value.Deadlines.NEVER;

import dev.lapse.bytes.Bytes;
import dev.lapse.config.EventClass;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.Family;
import dev.lapse.value.hash.HashValue;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One run of {@code HSETEX}. */
record SetFieldsCommand(Call call, FieldRequest request) {
    static void declare(Family family) {
        family.writes(
                        "hsetex key [NX | XX] [FNX | FXX] [EX seconds | PX ms | EXAT time | PXAT time-ms | KEEPTTL]"
                                + " FIELDS numfields field value [field value ...]",
                        "Sets fields together with their deadline.",
                        call -> new SetFieldsCommand(call, FieldRequest.toSet(call)).run())
                .fast()
                .key(MODIFY);
    }

    private void run() {
        List<Bytes> pairs = request.words;
        List<Bytes> fields = IntStream.range(0, pairs.size() / 2)
                .mapToObj(i -> pairs.get(2 * i))
                .toList();
        HashValue hash = call.db().editFields(call.key(), call.request());
        boolean allowed = meets(request.keyMustExist, !hash.isExhausted())
                && (request.fieldsMustExist == null
                        || fields.stream().allMatch(field -> meets(request.fieldsMustExist, hash.get(field) != null)));
        if (allowed && call.keyspace().isAlreadyOver(request.deadline)) {
            setAndRemove(hash, fields);
        } else if (allowed) {
            set(hash, pairs);
        }
        call.reply().integer(allowed);
    }

    private static boolean meets(@Nullable Boolean mustExist, boolean exists) {
        return mustExist == null || mustExist == exists;
    }

    private void set(HashValue hash, List<Bytes> pairs) {
        for (int i = 0; i < pairs.size(); i += 2) {
            if (request.hasKeyword) {
                hash.putKeepingDeadline(pairs.get(i), pairs.get(i + 1));
            } else {
                hash.put(pairs.get(i), pairs.get(i + 1), request.deadline);
            }
        }
        call.db().save(call.key(), hash, EventClass.HASH, "hset");
        if (request.deadline != NEVER) {
            call.db().announce(EventClass.HASH, "hexpire", call.key());
        }
        FieldEffects.set(call, hash, pairs);
    }

    /** No one could read the values, so they are not stored. Subscribers hear of both steps, as from Redis. */
    private void setAndRemove(HashValue hash, List<Bytes> fields) {
        fields.forEach(field -> hash.put(field, Bytes.EMPTY));
        call.db().save(call.key(), hash, EventClass.HASH, "hset");
        DeadlineChange change = new DeadlineChange(call, hash, request.deadline);
        fields.stream().distinct().forEach(change::apply);
        change.commit();
    }
}
