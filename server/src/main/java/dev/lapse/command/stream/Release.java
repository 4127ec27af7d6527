package dev.lapse.command.stream;

import dev.lapse.bytes.Bytes;
import dev.lapse.command.Options;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.NewerEffect;
import dev.lapse.journal.Effect;
import dev.lapse.resp.ErrorReply;
import dev.lapse.value.ValueType;
import dev.lapse.value.stream.ConsumerGroup;
import dev.lapse.value.stream.PendingEntry;
import dev.lapse.value.stream.StreamId;
import dev.lapse.value.stream.StreamValue;
import java.util.List;

/** One run of {@code XNACK}, which hands pending entries back for any consumer to claim. */
final class Release {
    /** An older server gets the nearest thing: a consumer without a name, who has held the entry since 1970. */
    private static final String RELEASE_OR_CLAIM =
            "local a=ARGV if redis.pcall(unpack(a))~=1 then redis.pcall('XCLAIM',"
                    + "a[2],a[3],'',0,a[7],'TIME',0,'RETRYCOUNT',a[9],'FORCE','JUSTID') end";

    private static final int BYTES_PER_RELEASE = 1024;

    /** What becomes of the count of deliveries. */
    private enum Mode {
        SILENT,
        FAIL,
        FATAL
    }

    private final Call call;
    private List<Bytes> words = List.of();
    private long retryCount = -1;
    private boolean force;

    Release(Call call) {
        this.call = call;
    }

    void run() {
        StreamValue stream = call.db().editOrCreate(call.key(), ValueType.STREAM);
        ConsumerGroup group = GroupEdit.existingGroup(stream, call.key(), call.arg(2), "");
        Options options = new Options(call, 3);
        Mode mode = options.takeOneOf(Mode.values())
                .orElseThrow(() -> new ErrorReply("ERR mode must be SILENT, FAIL, or FATAL"));
        while (options.hasMore()) {
            takeOption(options);
        }
        if (words.isEmpty()) {
            throw new ErrorReply("ERR syntax error, expected IDS keyword");
        }
        List<StreamId> ids = StreamIds.exact(words);
        if (force) {
            call.claimGrowth();
        }
        call.claimWork((long) ids.size() * BYTES_PER_RELEASE);
        int released = 0;
        for (StreamId id : ids) {
            PendingEntry pending = group.pending(id);
            if (pending != null || (force && stream.contains(id))) {
                release(group, id, deliveriesAfter(mode, pending == null ? 0 : pending.deliveryCount()));
                released++;
            }
        }
        if (released > 0) {
            call.db().storeUnnoticed(call.key(), stream);
            call.engine().blocking().changed(call.db(), call.key());
        }
        call.reply().integer(released);
    }

    private void takeOption(Options options) {
        if (options.take("IDS", 1)) {
            long count = call.integer(options.value(), 1, Integer.MAX_VALUE, "ERR numids must be a positive integer");
            words = options.values(count, "ERR number of IDs doesn't match numids");
        } else if (options.take("FORCE")) {
            force = true;
        } else if (options.take("RETRYCOUNT", 1)) {
            retryCount = call.integer(options.value());
            if (retryCount < 0) {
                throw new ErrorReply("ERR Invalid RETRYCOUNT value, must be >= 0");
            }
        } else {
            throw new ErrorReply("ERR Unrecognized XNACK option '" + call.arg(options.position()) + "'");
        }
    }

    private long deliveriesAfter(Mode mode, long before) {
        if (retryCount >= 0) {
            return retryCount;
        }
        return switch (mode) {
            case SILENT -> Math.max(0, before - 1);
            case FAIL -> before;
            case FATAL -> Long.MAX_VALUE;
        };
    }

    private void release(ConsumerGroup group, StreamId id, long deliveries) {
        group.release(id, deliveries);
        Effect effect = NewerEffect.inScript(call, RELEASE_OR_CLAIM, "XNACK")
                .add(call.key())
                .add(group.name());
        effect.add("FAIL")
                .add("IDS")
                .add(1)
                .add(id.toBytes())
                .add("RETRYCOUNT")
                .add(deliveries)
                .add("FORCE");
    }
}
