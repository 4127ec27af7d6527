package dev.lapse.command.stream;

import dev.lapse.bytes.Bytes;
import dev.lapse.command.Options;
import dev.lapse.config.EventClass;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.KeyUse;
import dev.lapse.resp.ErrorReply;
import dev.lapse.value.ValueType;
import dev.lapse.value.stream.ConsumerGroup;
import dev.lapse.value.stream.StreamId;
import dev.lapse.value.stream.StreamValue;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** One run of {@code XDELEX} or {@code XACKDEL}. It is passed on as {@code XACK} and {@code XDEL}. */
final class Deletion {
    private static final String OPTIONS = " [KEEPREF|DELREF|ACKED] IDS numids id [id ...]";
    private static final int NOT_FOUND = -1;
    private static final int DELETED = 1;
    private static final int STILL_REFERENCED = 2;

    private final Call call;
    private final @Nullable StreamValue stream;
    private final List<Bytes> deleted = new ArrayList<>();
    private @Nullable References references;
    private List<Bytes> words = List.of();
    private boolean groupsChanged;

    private Deletion(Call call, int firstOption) {
        this.call = call;
        this.stream = call.db().edit(call.key(), ValueType.STREAM);
        for (Options options = new Options(call, firstOption); options.hasMore(); ) {
            takeOption(options);
        }
        if (words.isEmpty()) {
            throw new ErrorReply("ERR IDS option is required");
        }
    }

    static void declare(Family family) {
        family.removes(
                        "xdelex key" + OPTIONS,
                        "Removes entries, with a say in what becomes of their groups' references.",
                        call -> new Deletion(call, 2).delete())
                .fast()
                .key(KeyUse.REMOVE);
        family.removes(
                        "xackdel key group" + OPTIONS,
                        "Acknowledges pending entries and removes them.",
                        call -> new Deletion(call, 3).acknowledgeAndDelete())
                .fast()
                .key(KeyUse.REMOVE);
    }

    private void takeOption(Options options) {
        if (options.take("IDS", 1)) {
            long count =
                    call.integer(options.value(), 1, Long.MAX_VALUE, "ERR Number of IDs must be a positive integer");
            words = options.values(count, "ERR The `numids` parameter must match the number of arguments");
            return;
        }
        references = references == null ? References.take(options) : null;
        if (references == null) {
            throw ErrorReply.syntax();
        }
    }

    private void delete() {
        if (stream == null) {
            findNothing();
        } else {
            answerEach(stream, id -> delete(stream, id));
        }
    }

    private void acknowledgeAndDelete() {
        ConsumerGroup group = stream == null ? null : stream.group(call.arg(2));
        if (stream == null || group == null) {
            findNothing();
            return;
        }
        answerEach(stream, id -> {
            if (!References.drop(call, group, List.of(id))) {
                return NOT_FOUND;
            }
            groupsChanged = true;
            return delete(stream, id) == STILL_REFERENCED ? STILL_REFERENCED : DELETED;
        });
    }

    private int delete(StreamValue from, StreamId id) {
        if (references == References.ACKED && from.isReferenced(id)) {
            return STILL_REFERENCED;
        }
        if (references == References.DELREF) {
            groupsChanged |= References.dropAll(call, from, List.of(id));
        }
        if (!from.remove(id)) {
            return NOT_FOUND;
        }
        deleted.add(id.toBytes());
        return DELETED;
    }

    private void answerEach(StreamValue edited, ToIntFunction<StreamId> action) {
        List<StreamId> ids = StreamIds.exact(words);
        call.claimWork((long) ids.size() * (1 + edited.groups().size()) * StreamIds.BYTES_TO_PASS_ON);
        call.reply().array(ids.size());
        ids.forEach(id -> call.reply().integer(action.applyAsInt(id)));
        if (!deleted.isEmpty()) {
            call.db().save(call.key(), edited, EventClass.STREAM, "xdel");
            call.effect("XDEL").add(call.key()).addAll(deleted);
        } else if (groupsChanged) {
            call.db().storeUnnoticed(call.key(), edited);
        }
    }

    private void findNothing() {
        call.reply().array(words.size());
        words.forEach(word -> call.reply().integer(NOT_FOUND));
    }
}
