package dev.lapse.command.hash;

import static dev.lapse.engine.KeyUse.MODIFY;
import static dev.lapse.value.Perishable.NEVER;

import dev.lapse.bytes.Bytes;
import dev.lapse.command.Options;
import dev.lapse.command.TimeForm;
import dev.lapse.config.EventClass;
import dev.lapse.engine.Call;
import dev.lapse.engine.Family;
import dev.lapse.resp.ErrorReply;
import dev.lapse.value.HashValue;
import java.util.List;
import java.util.stream.IntStream;

/** One run of {@code HSETEX}. */
final class SetFieldsCommand {
    private final Call call;
    private boolean conditional;
    private boolean fieldsMustExist;
    private boolean keepsDeadlines;
    private long deadline = NEVER;

    private SetFieldsCommand(Call call) {
        this.call = call;
    }

    static void declare(Family family) {
        family.writes(
                        "hsetex key [FNX | FXX] [EX seconds | PX ms | EXAT time | PXAT time-ms | KEEPTTL]"
                                + " FIELDS numfields field value [field value ...]",
                        -6,
                        "Sets fields together with their deadline.",
                        call -> new SetFieldsCommand(call).run())
                .fast()
                .key(MODIFY);
    }

    private void run() {
        Options options = new Options(call, 2);
        while (!options.take("FIELDS")) {
            readOption(options);
        }
        List<Bytes> pairs = readPairs(options.position());
        List<Bytes> fields = IntStream.range(0, pairs.size() / 2)
                .mapToObj(i -> pairs.get(2 * i))
                .toList();
        HashValue hash = call.db().editFields(call.key(), call.request());
        boolean allowed =
                !conditional || fields.stream().allMatch(field -> (hash.get(field) != null) == fieldsMustExist);
        if (allowed && call.keyspace().isAlreadyOver(deadline)) {
            setAndRemove(hash, fields);
        } else if (allowed) {
            set(hash, pairs);
        }
        call.reply().integer(allowed);
    }

    private void readOption(Options options) {
        if (!options.hasMore()) {
            throw ErrorReply.wrongArity(call.command().name());
        }
        Bytes word = call.arg(options.position());
        TimeForm form = TimeForm.take(options);
        if (form != null || options.take("KEEPTTL")) {
            if (keepsDeadlines || deadline != NEVER) {
                throw new ErrorReply("ERR Only one of EX, PX, EXAT, PXAT or KEEPTTL arguments can be specified");
            }
            keepsDeadlines = form == null;
            deadline = form == null ? NEVER : DeadlineChange.readDeadline(call, form, options.value());
        } else if (options.take("FXX") || options.take("FNX")) {
            if (conditional) {
                throw new ErrorReply("ERR Only one of FXX or FNX arguments can be specified");
            }
            conditional = true;
            fieldsMustExist = word.is("FXX");
        } else {
            throw new ErrorReply("ERR unknown argument: " + word);
        }
    }

    private List<Bytes> readPairs(int countAt) {
        int words = call.count() - countAt - 1;
        if (words < 2 || 2 * call.integer(countAt, 1, Integer.MAX_VALUE, "ERR invalid number of fields") != words) {
            throw ErrorReply.wrongArity(call.command().name());
        }
        return call.args(countAt + 1);
    }

    private void set(HashValue hash, List<Bytes> pairs) {
        for (int i = 0; i < pairs.size(); i += 2) {
            if (keepsDeadlines) {
                hash.putKeepingDeadline(pairs.get(i), pairs.get(i + 1));
            } else {
                hash.put(pairs.get(i), pairs.get(i + 1), deadline);
            }
        }
        call.db().save(call.key(), hash, EventClass.HASH, "hset");
        if (deadline != NEVER) {
            call.db().announce(EventClass.HASH, "hexpire", call.key());
        }
        FieldEffects.set(call, hash, pairs);
    }

    /** No one could read the values, so they are not stored. Subscribers hear of both steps, as from Redis. */
    private void setAndRemove(HashValue hash, List<Bytes> fields) {
        fields.forEach(field -> hash.put(field, Bytes.EMPTY));
        call.db().save(call.key(), hash, EventClass.HASH, "hset");
        DeadlineChange change = new DeadlineChange(call, hash, deadline);
        fields.stream().distinct().forEach(change::apply);
        change.commit();
    }
}
