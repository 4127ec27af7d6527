package dev.lapse.command.stream;

import dev.lapse.command.Options;
import dev.lapse.config.Config;
import dev.lapse.config.ServerSettings;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.KeyUse;
import dev.lapse.engine.table.NewerEffect;
import dev.lapse.keyspace.Actor;
import dev.lapse.resp.ErrorReply;
import dev.lapse.value.ValueType;
import dev.lapse.value.stream.MessageHistory;
import dev.lapse.value.stream.MessageHistory.Limits;
import dev.lapse.value.stream.MessageHistory.Message;
import dev.lapse.value.stream.StreamId;
import dev.lapse.value.stream.StreamValue;

/** The commands on a stream's {@link MessageHistory}. */
final class HistoryCommands {
    private HistoryCommands() {}

    static void declare(Family family) {
        family.removes(
                        "xcfgset key [IDMP-DURATION seconds] [IDMP-MAXSIZE count]",
                        "Sets how long and how many messages XADD IDMP remembers.",
                        HistoryCommands::configure)
                .fast()
                .key(KeyUse.MODIFY);
        family.writes(
                        "xidmprecord key producer message id",
                        "Remembers an entry as a producer's message.",
                        HistoryCommands::record)
                .fast()
                .key(KeyUse.MODIFY);
    }

    /** Adds a message, and passes that on. The caller stores the stream. */
    static void record(Call call, StreamValue stream, Message message) {
        MessageHistory history = open(call, stream);
        history.forgetSome(call.now());
        history.add(message);
        NewerEffect.ifKnown(call, "XIDMPRECORD")
                .add(call.key())
                .add(message.producer())
                .add(message.name())
                .add(message.id().toBytes());
    }

    /** A new history takes this node's settings for good, and the replicas are told, since theirs may differ. */
    private static MessageHistory open(Call call, StreamValue stream) {
        MessageHistory history = stream.history();
        return history == null ? setLimits(call, stream, limitsOf(call, stream)) : history;
    }

    private static Limits limitsOf(Call call, StreamValue stream) {
        MessageHistory history = stream.history();
        Config config = call.engine().config();
        return history != null
                ? history.limits()
                : new Limits(
                        config.get(ServerSettings.STREAM_IDMP_DURATION),
                        config.get(ServerSettings.STREAM_IDMP_MAXSIZE));
    }

    private static MessageHistory setLimits(Call call, StreamValue stream, Limits limits) {
        MessageHistory history = stream.openHistory(limits);
        history.setLimits(limits);
        NewerEffect.ifKnown(call, "XCFGSET")
                .add(call.key())
                .add("IDMP-DURATION")
                .add(limits.seconds())
                .add("IDMP-MAXSIZE")
                .add(limits.messages());
        return history;
    }

    private static void configure(Call call) {
        StreamValue stream = ErrorReply.requireKey(call.db().edit(call.key(), ValueType.STREAM));
        int seconds = 0;
        int messages = 0;
        for (Options options = new Options(call, 2); options.hasMore(); ) {
            if (options.take("IDMP-DURATION", 1)) {
                seconds = limit(call, options, seconds, "IDMP-DURATION", Limits.HIGHEST.seconds(), "seconds");
            } else if (options.take("IDMP-MAXSIZE", 1)) {
                messages = limit(call, options, messages, "IDMP-MAXSIZE", Limits.HIGHEST.messages(), "entries");
            } else {
                throw ErrorReply.syntax();
            }
        }
        if (seconds == 0 && messages == 0) {
            throw new ErrorReply("ERR At least one parameter must be specified");
        }
        Limits old = limitsOf(call, stream);
        setLimits(
                call,
                stream,
                new Limits(seconds == 0 ? old.seconds() : seconds, messages == 0 ? old.messages() : messages));
        call.db().storeUnnoticed(call.key(), stream);
        call.reply().ok();
    }

    private static int limit(Call call, Options options, int earlier, String option, int highest, String unit) {
        if (earlier != 0) {
            throw new ErrorReply("ERR " + option + " specified multiple times");
        }
        long value = call.integer(options.value());
        if (value < 1 || value > highest) {
            throw new ErrorReply("ERR " + option + " must be between 1 and " + highest + " " + unit);
        }
        return (int) value;
    }

    private static void record(Call call) {
        Message message = new Message(call.arg(2), call.arg(3), StreamIds.exact(call.arg(4)));
        if (message.producer().isEmpty() || message.name().isEmpty()) {
            throw new ErrorReply(
                    "ERR " + (message.producer().isEmpty() ? "producer" : "idempotent") + " ID must be non-empty");
        }
        StreamValue stream = ErrorReply.requireKey(call.db().edit(call.key(), ValueType.STREAM));
        if (!stream.contains(message.id())) {
            throw new ErrorReply("ERR No such message in stream");
        }
        MessageHistory history = stream.history();
        // What the primary or the log records was new there, whatever this node's clock says.
        StreamId known = history == null || call.keyspace().actor() == Actor.REPLAY
                ? null
                : history.find(message.producer(), message.name(), call.now());
        if (known == null) {
            record(call, stream, message);
            call.db().storeUnnoticed(call.key(), stream);
        } else if (!known.equals(message.id())) {
            throw new ErrorReply("ERR IID already exists for this producer with a different stream ID");
        }
        call.reply().ok();
    }
}
