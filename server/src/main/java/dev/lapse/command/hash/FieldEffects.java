package dev.lapse.command.hash;

import dev.lapse.bytes.Bytes;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.journal.Effect;
import dev.lapse.value.Deadlines;
import dev.lapse.value.hash.HashValue;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Says what a command did to the fields of the call's key, in the words that every replica knows. */
public final class FieldEffects {
    private FieldEffects() {}

    /** Fields and values that are now in the hash. {@code HSET} drops deadlines, so those are sent again after it. */
    static void set(Call call, HashValue hash, List<Bytes> pairs) {
        call.effect("HSET").add(call.key()).addAll(pairs);
        Map<Long, List<Bytes>> fieldsByDeadline = new LinkedHashMap<>();
        for (int i = 0; i < pairs.size(); i += 2) {
            long deadline = hash.deadline(pairs.get(i));
            if (deadline != Deadlines.NEVER) {
                fieldsByDeadline
                        .computeIfAbsent(deadline, any -> new ArrayList<>())
                        .add(pairs.get(i));
            }
        }
        fieldsByDeadline.forEach((deadline, fields) -> setDeadline(call, fields, deadline));
    }

    public static void setDeadline(Call call, List<Bytes> fields, long deadline) {
        Effect effect = deadline == Deadlines.NEVER
                ? call.effect("HPERSIST").add(call.key())
                : call.effect("HPEXPIREAT").add(call.key()).add(Deadlines.stated(deadline));
        effect.add("FIELDS").add(fields.size()).addAll(fields);
    }

    static void remove(Call call, List<Bytes> fields) {
        call.effect("HDEL").add(call.key()).addAll(fields);
    }
}
