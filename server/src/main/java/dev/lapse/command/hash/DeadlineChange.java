package dev.lapse.command.hash;

import dev.lapse.bytes.Bytes;
import dev.lapse.command.TimeForm;
import dev.lapse.config.EventClass;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.keyspace.Actor;
import dev.lapse.resp.ErrorReply;
import dev.lapse.value.Deadlines;
import dev.lapse.value.hash.HashValue;
import java.util.ArrayList;
import java.util.List;

/** Gives one deadline to some fields of the call's key. One that is already over removes them. */
final class DeadlineChange {
    /** Redis refuses a later one, so a stock replica could not follow. Valkey as a primary may send one. */
    private static final long LATEST_DEADLINE = (1L << 46) - 1;

    private final Call call;
    private final HashValue hash;
    private final long deadline;
    private final List<Bytes> changed = new ArrayList<>();

    /** The deadline {@link Deadlines#NEVER} takes the fields' deadlines away. */
    DeadlineChange(Call call, HashValue hash, long deadline) {
        this.call = call;
        this.hash = hash;
        this.deadline = deadline;
    }

    static long readDeadline(Call call, TimeForm form, int index) {
        long amount = call.integer(index);
        if (amount < 0) {
            throw new ErrorReply("ERR invalid expire time, must be >= 0");
        }
        long deadline = form.deadline(call, amount);
        if (deadline > LATEST_DEADLINE && call.keyspace().actor() != Actor.REPLAY) {
            throw TimeForm.invalid(call);
        }
        return deadline;
    }

    boolean removesFields() {
        return call.keyspace().isAlreadyOver(deadline);
    }

    /** The field has to exist. */
    void apply(Bytes field) {
        if (removesFields()) {
            hash.remove(field);
            call.keyspace().stats().expiredFields++;
        } else {
            hash.setDeadline(field, deadline);
        }
        changed.add(field);
    }

    /** Saves, announces and propagates the change, if there was any. */
    void commit() {
        if (changed.isEmpty()) {
            return;
        }
        if (removesFields()) {
            call.db().save(call.key(), hash, EventClass.HASH, "hdel");
            FieldEffects.remove(call, changed);
        } else {
            call.db().save(call.key(), hash, EventClass.HASH, deadline == Deadlines.NEVER ? "hpersist" : "hexpire");
            FieldEffects.setDeadline(call, changed, deadline);
        }
    }
}
