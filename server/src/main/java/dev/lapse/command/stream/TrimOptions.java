package dev.lapse.command.stream;

import dev.lapse.command.Options;
import dev.lapse.config.ServerSettings;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.NewerEffect;
import dev.lapse.journal.Effect;
import dev.lapse.keyspace.Actor;
import dev.lapse.resp.ErrorReply;
import dev.lapse.value.stream.StreamId;
import dev.lapse.value.stream.StreamValue;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The options by which {@code XADD} and {@code XTRIM} trim. */
final class TrimOptions {
    private static final long ABSENT = -1;
    private static final long DEFAULT_LIMIT_BLOCKS = 100;
    private static final long MAX_DEFAULT_LIMIT = 1_000_000;

    private final Call call;
    private long maxLength = ABSENT;
    private @Nullable StreamId minId;
    private long limit = ABSENT;
    private boolean approximate;
    private @Nullable References references;

    TrimOptions(Call call) {
        this.call = call;
    }

    /** Takes the next option if it is one of these. */
    boolean take(Options options) {
        if (options.take("LIMIT", 1)) {
            limit = notNegative(options.value(), "LIMIT");
        } else if (options.take("MAXLEN", 1)) {
            maxLength = notNegative(takeThreshold(options), "MAXLEN");
        } else if (options.take("MINID", 1)) {
            minId = StreamIds.exact(call.arg(takeThreshold(options)));
        } else if (references == null) {
            references = References.take(options);
            return references != null;
        } else {
            return false;
        }
        return true;
    }

    private int takeThreshold(Options options) {
        if (hasThreshold()) {
            throw new ErrorReply("ERR syntax error, MAXLEN and MINID options at the same time are not compatible");
        }
        approximate = !options.take("=", 1) && options.take("~", 1);
        return options.value();
    }

    private long notNegative(int at, String option) {
        long value = call.integer(at);
        if (value < 0) {
            throw new ErrorReply("ERR The " + option + " argument must be >= 0.");
        }
        return value;
    }

    /** Checks that the options which were read go together. */
    void check(boolean thresholdRequired) {
        if (limit > 0 && !hasThreshold()) {
            throw new ErrorReply("ERR syntax error, LIMIT cannot be used without specifying a trimming strategy");
        }
        if (thresholdRequired && !hasThreshold()) {
            throw new ErrorReply("ERR syntax error, XTRIM must be called with a trimming strategy");
        }
        // Redis leaves the LIMIT in when it turns an approximate trim into an exact one for its replicas.
        if (limit != ABSENT && !approximate && call.keyspace().actor() != Actor.REPLAY) {
            throw new ErrorReply("ERR syntax error, LIMIT cannot be used without the special ~ option");
        }
    }

    /** Whether a trim depends on the groups or changes them, so that a length cannot stand for it. */
    boolean involvesGroups() {
        return hasThreshold() && references != null && references != References.KEEPREF;
    }

    /** Call it before any change. The ids of pending entries, or of entries behind one, may have to be passed on. */
    void claimRoom(StreamValue stream) {
        if (involvesGroups()) {
            long most = Math.min(
                    entryLimit(), stream.length() + 1 - (minId == null ? maxLength : stream.estimateAfter(minId)));
            long ids = references == References.ACKED
                    ? Math.min(most, stream.estimateBehindPending())
                    : stream.groups().stream()
                            .mapToLong(group -> Math.min(most, group.pending().size()))
                            .sum();
            call.claimWork(ids * StreamIds.BYTES_TO_PASS_ON);
        }
    }

    /** Returns how many entries went. */
    long trimAndPassOn(StreamValue stream) {
        long removed = involvesGroups() ? trimEach(stream) : trim(stream);
        if (removed > 0) {
            call.effect("XTRIM").add(call.key()).add("MAXLEN").add("=").add(stream.length());
        }
        return removed;
    }

    /** For a trim that involves no groups. */
    long trim(StreamValue stream) {
        if (minId != null) {
            return stream.trimBefore(minId, approximate, entryLimit());
        }
        return maxLength == ABSENT ? 0 : stream.trimToLength(maxLength, approximate, entryLimit());
    }

    private long trimEach(StreamValue stream) {
        boolean onlyUnreferenced = references == References.ACKED;
        List<StreamId> holes = new ArrayList<>();
        long removed = stream.trimEach(Math.max(0, maxLength), minId, entryLimit(), onlyUnreferenced, ids -> {
            if (!onlyUnreferenced) {
                References.dropAll(call, stream, ids);
            } else if (stream.length() > 0) {
                StreamId first = stream.firstId();
                ids.stream().filter(first::isBefore).forEach(holes::add);
            }
        });
        if (!holes.isEmpty()) {
            // XDEL raises the highest deleted id and a trim does not, so it is only for servers that lack ACKED.
            StreamId last = holes.get(holes.size() - 1);
            if (!last.equals(StreamId.MAX)) {
                NewerEffect.ifKnown(call, "XTRIM")
                        .add(call.key())
                        .add("ACKED")
                        .add("MINID")
                        .add(last.next().toBytes());
            }
            Effect delete = call.effect("XDEL").add(call.key());
            holes.forEach(id -> delete.add(id.toBytes()));
        }
        return removed;
    }

    private boolean hasThreshold() {
        return maxLength != ABSENT || minId != null;
    }

    private long entryLimit() {
        if (!approximate || limit == 0) {
            return StreamValue.NO_LIMIT;
        }
        if (limit != ABSENT) {
            return limit;
        }
        long configured = call.engine().config().get(ServerSettings.STREAM_NODE_MAX_ENTRIES);
        long blockEntries = configured == 0 ? StreamValue.BlockLimits.DEFAULT.entries() : configured;
        return DEFAULT_LIMIT_BLOCKS * Math.min(blockEntries, MAX_DEFAULT_LIMIT / DEFAULT_LIMIT_BLOCKS);
    }
}
