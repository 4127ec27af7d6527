package dev.lapse.command.stream;

import static dev.lapse.value.ValueType.STREAM;

import dev.lapse.command.Options;
import dev.lapse.config.EventClass;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.KeyUse;
import dev.lapse.journal.Effect;
import dev.lapse.resp.ErrorReply;
import dev.lapse.value.stream.ConsumerGroup;
import dev.lapse.value.stream.StreamConsumer;
import dev.lapse.value.stream.StreamId;
import dev.lapse.value.stream.StreamValue;

/** {@code XGROUP}: its subcommands all start with a key and a group's name. */
final class GroupCommands {
    private static final int KEY = 2;
    private static final int GROUP = 3;

    private record Settings(boolean makesStream, long entriesRead) {
        static Settings parse(Call call, boolean mayMakeStream) {
            boolean makesStream = false;
            long entriesRead = ConsumerGroup.UNKNOWN;
            for (Options options = new Options(call, 5); options.hasMore(); ) {
                if (mayMakeStream && options.take("MKSTREAM")) {
                    makesStream = true;
                } else if (options.take("ENTRIESREAD", 1)) {
                    entriesRead = call.integer(options.value());
                    if (entriesRead < ConsumerGroup.UNKNOWN) {
                        throw new ErrorReply("ERR value for ENTRIESREAD must be positive or -1");
                    }
                } else {
                    throw call.subcommandSyntaxError();
                }
            }
            return new Settings(makesStream, entriesRead);
        }

        /** A group cannot have read more than was added. An older replica does not know that, and is told the result. */
        long entriesReadIn(Call call, StreamValue stream) {
            if (entriesRead <= stream.entriesAdded()) {
                return entriesRead;
            }
            Effect effect = call.effect("XGROUP").addAll(call.args(1, 5));
            if (makesStream) {
                effect.add("MKSTREAM");
            }
            effect.add("ENTRIESREAD").add(stream.entriesAdded());
            return stream.entriesAdded();
        }
    }

    private GroupCommands() {}

    static void declare(Family streams) {
        Family family = streams.container("xgroup", "Manages consumer groups.");
        family.writes(
                        "create key group id|$ [MKSTREAM] [ENTRIESREAD count]",
                        "Adds a group that reads on from the id.",
                        GroupCommands::create)
                .key(KEY, KeyUse.INSERT);
        family.removes("setid key group id|$ [ENTRIESREAD count]", "Moves a group to the id.", GroupCommands::setId)
                .key(KEY, KeyUse.MODIFY);
        family.removes("destroy key group", "Removes a group.", GroupCommands::destroy)
                .key(KEY, KeyUse.REMOVE);
        family.writes("createconsumer key group consumer", "Adds a consumer.", GroupCommands::createConsumer)
                .key(KEY, KeyUse.INSERT);
        family.removes(
                        "delconsumer key group consumer",
                        "Removes a consumer with its pending entries, and counts those.",
                        GroupCommands::deleteConsumer)
                .key(KEY, KeyUse.REMOVE);
    }

    /** The group that a subcommand of {@code XGROUP} or {@code XINFO} names. */
    static ConsumerGroup namedGroup(Call call, StreamValue stream) {
        ConsumerGroup group = stream.group(call.arg(GROUP));
        if (group == null) {
            throw new ErrorReply(
                    "NOGROUP No such consumer group '" + call.arg(GROUP) + "' for key name '" + call.arg(KEY) + "'");
        }
        return group;
    }

    private static void create(Call call) {
        Settings settings = Settings.parse(call, true);
        boolean isNew = settings.makesStream() && !call.db().existsForWrite(call.arg(KEY));
        StreamValue stream = isNew ? call.db().create(STREAM) : existingStream(call);
        Options.requireAtMost(call, 8);
        StreamId id = StreamIds.isSymbol(call.arg(4), '$') ? stream.lastId() : StreamIds.exact(call.arg(4));
        if (stream.group(call.arg(GROUP)) != null) {
            throw new ErrorReply("BUSYGROUP Consumer Group name already exists");
        }
        stream.createGroup(call.arg(GROUP), id, settings.entriesReadIn(call, stream));
        if (isNew) {
            call.db().save(call.arg(KEY), stream, EventClass.STREAM, "xgroup-create");
        } else {
            saveGroups(call, stream, "xgroup-create");
        }
        call.reply().ok();
    }

    private static void setId(Call call) {
        Settings settings = Settings.parse(call, false);
        StreamValue stream = existingStream(call);
        ConsumerGroup group = namedGroup(call, stream);
        Options.requireAtMost(call, 7);
        StreamId id = StreamIds.isSymbol(call.arg(4), '$') ? stream.lastId() : StreamIds.bound(call.arg(4), 0);
        group.moveTo(id, settings.entriesReadIn(call, stream));
        saveGroups(call, stream, "xgroup-setid");
        call.reply().ok();
    }

    private static void destroy(Call call) {
        StreamValue stream = existingStream(call);
        boolean removed = stream.removeGroup(call.arg(GROUP));
        if (removed) {
            // Unlike other changes to groups, this one has to wake the readers that wait.
            call.db().save(call.arg(KEY), stream, EventClass.STREAM, "xgroup-destroy");
        }
        call.reply().integer(removed);
    }

    private static void createConsumer(Call call) {
        StreamValue stream = existingStream(call);
        ConsumerGroup group = namedGroup(call, stream);
        boolean isNew = group.consumer(call.arg(4)) == null;
        if (isNew) {
            group.createConsumer(call.arg(4), call.now());
            saveGroups(call, stream, "xgroup-createconsumer");
        }
        call.reply().integer(isNew);
    }

    private static void deleteConsumer(Call call) {
        StreamValue stream = existingStream(call);
        ConsumerGroup group = namedGroup(call, stream);
        StreamConsumer consumer = group.consumer(call.arg(4));
        call.reply().integer(consumer == null ? 0 : consumer.pending().size());
        if (consumer != null) {
            group.removeConsumer(consumer);
            saveGroups(call, stream, "xgroup-delconsumer");
        }
    }

    private static StreamValue existingStream(Call call) {
        StreamValue stream = call.db().edit(call.arg(KEY), STREAM);
        if (stream == null) {
            throw new ErrorReply("ERR The XGROUP subcommand requires the key to exist. Note that for CREATE you may"
                    + " want to use the MKSTREAM option to create an empty stream automatically.");
        }
        return stream;
    }

    private static void saveGroups(Call call, StreamValue stream, String event) {
        call.db().storeUnnoticed(call.arg(KEY), stream);
        call.db().announce(EventClass.STREAM, event, call.arg(KEY));
    }
}
