package dev.lapse.command.stream;

import dev.lapse.bytes.Bytes;
import dev.lapse.command.Options;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.value.stream.ConsumerGroup;
import dev.lapse.value.stream.StreamId;
import dev.lapse.value.stream.StreamValue;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a delete does about the consumer groups that still refer to an entry. */
enum References {
    /** It stays among their pending entries. */
    KEEPREF,
    /** It goes from those too. */
    DELREF,
    /** It is not deleted. */
    ACKED;

    /** Takes the next option if it is one of these. */
    static @Nullable References take(Options options) {
        return options.takeOneOf(values()).orElse(null);
    }

    /** Takes the ids from every group's pending entries, and passes that on. Returns whether any was there. */
    static boolean dropAll(Call call, StreamValue stream, List<StreamId> ids) {
        boolean any = false;
        for (ConsumerGroup group : stream.groups()) {
            any |= drop(call, group, ids);
        }
        return any;
    }

    static boolean drop(Call call, ConsumerGroup group, List<StreamId> ids) {
        List<Bytes> dropped = new ArrayList<>();
        for (StreamId id : ids) {
            if (group.acknowledge(id)) {
                dropped.add(id.toBytes());
            }
        }
        if (!dropped.isEmpty()) {
            call.effect("XACK").add(call.key()).add(group.name()).addAll(dropped);
        }
        return !dropped.isEmpty();
    }
}
