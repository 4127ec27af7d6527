package dev.lapse.command.stream;

import dev.lapse.bytes.Bytes;
import dev.lapse.command.Options;
import dev.lapse.engine.dispatch.Blocking;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.KeySpec;
import dev.lapse.engine.table.KeyUse;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Request;
import dev.lapse.value.ValueType;
import dev.lapse.value.stream.StreamValue;
import java.util.List;

/** The arguments of {@code XREAD} or {@code XREADGROUP}. */
final class ReadRequest {
    private static final int ABSENT = -1;

    long limit = StreamValue.NO_LIMIT;
    long minIdleMillis = ABSENT;
    boolean needsAcknowledgement = true;

    private final Call call;
    private final boolean forGroup;
    private final int keysAt;
    private long timeoutMillis = ABSENT;
    private int groupAt = ABSENT;
    private int consumerAt = ABSENT;

    ReadRequest(Call call, boolean forGroup) {
        this.call = call;
        this.forGroup = forGroup;
        Options options = new Options(call, 1);
        while (!options.take("STREAMS", 1)) {
            takeOption(options);
        }
        keysAt = options.position();
        if ((call.count() - keysAt) % 2 != 0) {
            throw new ErrorReply("ERR Unbalanced '" + call.command().name() + "' list of streams: for each stream key"
                    + " an ID or '" + (forGroup ? '>' : '$') + "' must be specified.");
        }
        if (forGroup && groupAt == ABSENT) {
            throw new ErrorReply("ERR Missing GROUP option for XREADGROUP");
        }
    }

    /** Steps over the options' values, since a group or a consumer may itself be called {@code STREAMS}. */
    static void findKeys(Request request, KeySpec.Visitor visitor) {
        int at = 1;
        while (at < request.count() && !request.word(at).is("STREAMS")) {
            at += request.word(at).is("GROUP") ? 3 : 1;
        }
        for (int key = 1; key <= (request.count() - at - 1) / 2; key++) {
            visitor.key(at + key, KeyUse.READ);
        }
    }

    private void takeOption(Options options) {
        if (options.take("BLOCK", 1)) {
            timeoutMillis = Blocking.timeoutFromMillis(call, options.value());
        } else if (options.take("COUNT", 1)) {
            long count = call.integer(options.value());
            limit = count > 0 ? count : StreamValue.NO_LIMIT;
        } else if (options.take("GROUP", 2)) {
            requireGroupCommand("GROUP");
            groupAt = options.value();
            consumerAt = options.value();
        } else if (options.take("CLAIM", 1)) {
            requireGroupCommand("CLAIM");
            minIdleMillis = call.integer(
                    options.value(),
                    Long.MIN_VALUE,
                    Long.MAX_VALUE,
                    "ERR min-idle-time is not an integer or out of range");
            if (minIdleMillis < 0) {
                throw new ErrorReply("ERR min-idle-time must be a positive integer");
            }
        } else if (options.take("NOACK")) {
            requireGroupCommand("NOACK");
            needsAcknowledgement = false;
        } else {
            throw ErrorReply.syntax();
        }
    }

    private void requireGroupCommand(String option) {
        if (!forGroup) {
            throw new ErrorReply(
                    "ERR The " + option + " option is only supported by XREADGROUP. You called XREAD instead.");
        }
    }

    int streamCount() {
        return (call.count() - keysAt) / 2;
    }

    Bytes key(int stream) {
        return call.arg(keysAt + stream);
    }

    /** Which word holds a stream's id. */
    int idAt(int stream) {
        return keysAt + streamCount() + stream;
    }

    Bytes group() {
        return call.arg(groupAt);
    }

    Bytes consumer() {
        return call.arg(consumerAt);
    }

    boolean claims() {
        return minIdleMillis != ABSENT;
    }

    boolean waits() {
        return timeoutMillis != ABSENT && call.mayWait();
    }

    /** Ends a call that found nothing. A group's reader also wakes, to an error, if its stream goes. */
    void waitOrReplyNil(long retryMillis) {
        if (waits()) {
            List<Bytes> keys = call.args(keysAt, keysAt + streamCount());
            call.engine().blocking().await(call, keys, ValueType.STREAM, timeoutMillis, forGroup, retryMillis);
        } else {
            call.reply().nilArray();
        }
    }
}
