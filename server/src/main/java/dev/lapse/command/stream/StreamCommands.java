package dev.lapse.command.stream;

import static dev.lapse.value.ValueType.STREAM;

import dev.lapse.bytes.Bytes;
import dev.lapse.command.Options;
import dev.lapse.config.Config;
import dev.lapse.config.EventClass;
import dev.lapse.config.ServerSettings;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.CommandTable;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.Group;
import dev.lapse.engine.table.KeyUse;
import dev.lapse.journal.Effect;
import dev.lapse.keyspace.Actor;
import dev.lapse.resp.ErrorReply;
import dev.lapse.value.stream.StreamEntry;
import dev.lapse.value.stream.StreamId;
import dev.lapse.value.stream.StreamValue;
import dev.lapse.value.stream.StreamValue.BlockLimits;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The commands on a stream's entries.
 *
 * <p>Another server's blocks may end elsewhere, so every trim is passed on as the exact length that it left.
 */
public final class StreamCommands {
    private static final String TRIMMING = "MAXLEN|MINID [=|~] threshold [LIMIT count] [KEEPREF|DELREF|ACKED]";
    private static final long UNCHANGED = -1;

    /** The id that {@code XADD} asks for: all of one, only its millisecond, or with a null start nothing. */
    private record WantedId(@Nullable StreamId start, boolean exact) {
        static WantedId parse(Bytes word) {
            if (StreamIds.isSymbol(word, '*')) {
                return new WantedId(null, false);
            }
            StreamId open = StreamIds.withOpenSequence(word);
            return open != null ? new WantedId(open, false) : new WantedId(StreamIds.exact(word), true);
        }

        StreamId resolve(StreamValue stream, long now) {
            StreamId last = stream.lastId();
            if (last.equals(StreamId.MAX)) {
                throw new ErrorReply("ERR The stream has exhausted the last possible ID, unable to add more items");
            }
            if (start == null) {
                return stream.nextId(now);
            }
            StreamId id = !exact && start.ms() == last.ms() ? new StreamId(last.ms(), last.sequence() + 1) : start;
            if (!id.isAfter(last)) {
                throw new ErrorReply(
                        "ERR The ID specified in XADD is equal or smaller than the target stream top item");
            }
            return id;
        }
    }

    private StreamCommands() {}

    public static void declare(CommandTable table) {
        Family family = table.family(Group.STREAM);
        family.writes(
                        "xadd key [NOMKSTREAM] [IDMPAUTO producer | IDMP producer message] [" + TRIMMING
                                + "] *|id field value [field value ...]",
                        "Appends an entry and returns its id.",
                        StreamCommands::add)
                .fast()
                .key(KeyUse.MODIFY);
        family.removes("xtrim key " + TRIMMING, "Removes the oldest entries.", StreamCommands::trim)
                .key(KeyUse.REMOVE);
        family.removes("xdel key id [id ...]", "Removes entries by id.", StreamCommands::delete)
                .fast()
                .key(KeyUse.REMOVE);
        family.writes(
                        "xsetid key last-id [ENTRIESADDED count] [MAXDELETEDID id]",
                        "Sets a stream's last id and counters.",
                        StreamCommands::setId)
                .fast()
                .key(KeyUse.MODIFY);
        family.reads("xlen key", "Counts the entries.", StreamCommands::length)
                .fast()
                .key(KeyUse.INSPECT);
        family.reads("xrange key start end [COUNT count]", "Returns entries, oldest first.", call -> range(call, false))
                .key(KeyUse.READ);
        family.reads(
                        "xrevrange key end start [COUNT count]",
                        "Returns entries, newest first.",
                        call -> range(call, true))
                .key(KeyUse.READ);
        StreamReading.declare(family);
        GroupCommands.declare(family);
        PendingCommands.declare(family);
        Deletion.declare(family);
        HistoryCommands.declare(family);
        StreamInfo.declare(family);
    }

    private static void add(Call call) {
        TrimOptions trimming = new TrimOptions(call);
        Idempotence idempotence = new Idempotence(call);
        boolean mayCreate = true;
        Options options = new Options(call, 2);
        while (true) {
            if (options.take("NOMKSTREAM")) {
                mayCreate = false;
            } else if (!trimming.take(options) && !idempotence.take(options)) {
                break;
            }
        }
        int idAt = options.position();
        WantedId wanted = idAt < call.count() ? WantedId.parse(call.arg(idAt)) : null;
        idempotence.checkId(wanted == null || wanted.start() == null);
        trimming.check(false);
        int strings = call.count() - idAt - 1;
        if (wanted == null || strings < 2 || strings % 2 != 0) {
            throw ErrorReply.wrongArity("xadd");
        }
        if (wanted.exact() && StreamId.MIN.equals(wanted.start())) {
            throw new ErrorReply("ERR The ID specified in XADD must be greater than 0-0");
        }
        StreamValue stream = mayCreate
                ? call.db().editOrCreate(call.key(), STREAM)
                : call.db().edit(call.key(), STREAM);
        if (stream == null) {
            call.reply().nil();
        } else if (wanted.start() != null || !idempotence.answerDuplicate(stream, call.args(idAt + 1))) {
            append(call, stream, wanted.resolve(stream, call.now()), call.args(idAt + 1), trimming, idempotence);
        }
    }

    private static void append(
            Call call,
            StreamValue stream,
            StreamId id,
            List<Bytes> fieldsAndValues,
            TrimOptions trimming,
            Idempotence idempotence) {
        if (StreamValue.entryBytes(fieldsAndValues) > StreamValue.MAX_ENTRY_BYTES) {
            throw new ErrorReply("ERR Elements are too large to be stored");
        }
        Config config = call.engine().config();
        BlockLimits limits = new BlockLimits(
                config.get(ServerSettings.STREAM_NODE_MAX_ENTRIES), config.get(ServerSettings.STREAM_NODE_MAX_BYTES));
        trimming.claimRoom(stream);
        stream.append(id, fieldsAndValues, limits);
        boolean trimsApart = trimming.involvesGroups() || idempotence.isWanted();
        boolean trimmed = !trimsApart && trimming.trim(stream) > 0;
        Bytes idText = id.toBytes();
        Effect effect = call.effect("XADD").add(call.key());
        if (trimmed) {
            effect.add("MAXLEN").add("=").add(stream.length());
        }
        effect.add(idText).addAll(fieldsAndValues);
        idempotence.record(stream, id, fieldsAndValues);
        trimmed |= trimsApart && trimming.trimAndPassOn(stream) > 0;
        call.db().save(call.key(), stream, EventClass.STREAM, "xadd");
        if (trimmed) {
            call.db().announce(EventClass.STREAM, "xtrim", call.key());
        }
        call.reply().bulk(idText);
    }

    private static void trim(Call call) {
        TrimOptions trimming = new TrimOptions(call);
        Options options = new Options(call, 2);
        while (options.hasMore()) {
            if (!trimming.take(options)) {
                throw ErrorReply.syntax();
            }
        }
        trimming.check(true);
        StreamValue stream = call.db().editOrCreate(call.key(), STREAM);
        trimming.claimRoom(stream);
        long removed = trimming.trimAndPassOn(stream);
        if (removed > 0) {
            call.db().save(call.key(), stream, EventClass.STREAM, "xtrim");
        }
        call.reply().integer(removed);
    }

    private static void delete(Call call) {
        StreamValue stream = call.db().edit(call.key(), STREAM);
        if (stream == null) {
            call.reply().integer(0);
            return;
        }
        long before = stream.length();
        StreamIds.exact(call.args(2)).forEach(stream::remove);
        if (stream.length() < before) {
            call.db().save(call.key(), stream, EventClass.STREAM, "xdel");
        }
        call.reply().integer(before - stream.length());
    }

    private static void setId(Call call) {
        StreamId id = StreamIds.exact(call.arg(2));
        long entriesAdded = UNCHANGED;
        StreamId maxDeletedId = StreamId.MIN;
        for (Options options = new Options(call, 3); options.hasMore(); ) {
            if (options.take("ENTRIESADDED", 1)) {
                entriesAdded = call.integer(options.value());
                if (entriesAdded < 0) {
                    throw new ErrorReply("ERR entries_added must be positive");
                }
            } else if (options.take("MAXDELETEDID", 1)) {
                maxDeletedId = StreamIds.exact(call.arg(options.value()));
                requireNotBefore(id, maxDeletedId, "the provided max_deleted_entry_id");
            } else {
                throw ErrorReply.syntax();
            }
        }
        StreamValue stream = ErrorReply.requireKey(call.db().edit(call.key(), STREAM));
        // Redis 7.0 lacks this check, and what it let through has to be followed.
        if (call.keyspace().actor() != Actor.REPLAY) {
            requireNotBefore(id, stream.maxDeletedId(), "current max_deleted_entry_id");
        }
        StreamEntry newest = stream.newest();
        requireNotBefore(id, newest == null ? StreamId.MIN : newest.id(), "the target stream top item");
        if (entriesAdded != UNCHANGED && entriesAdded < stream.length()) {
            throw new ErrorReply("ERR The entries_added specified in XSETID is smaller than the target stream length");
        }
        stream.setLastId(id);
        if (entriesAdded != UNCHANGED) {
            stream.setEntriesAdded(entriesAdded);
        }
        if (!maxDeletedId.equals(StreamId.MIN)) {
            stream.setMaxDeletedId(maxDeletedId);
        }
        call.db().storeUnnoticed(call.key(), stream);
        call.db().announce(EventClass.STREAM, "xsetid", call.key());
        call.reply().ok();
    }

    private static void requireNotBefore(StreamId id, StreamId floor, String nameOfFloor) {
        if (id.isBefore(floor)) {
            throw new ErrorReply("ERR The ID specified in XSETID is smaller than " + nameOfFloor);
        }
    }

    private static void length(Call call) {
        StreamValue stream = call.db().read(call.key(), STREAM);
        call.reply().integer(stream == null ? 0 : stream.length());
    }

    private static void range(Call call, boolean backwards) {
        StreamId start = StreamIds.start(call.arg(backwards ? 3 : 2));
        StreamId end = StreamIds.end(call.arg(backwards ? 2 : 3));
        long limit = StreamValue.NO_LIMIT;
        Options options = new Options(call, 4);
        while (options.take("COUNT", 1)) {
            limit = call.integer(options.value());
        }
        options.end();
        StreamValue stream = call.db().read(call.key(), STREAM);
        if (stream == null) {
            call.reply().array(0);
        } else if (limit <= 0) {
            call.reply().nilArray();
        } else {
            StreamReplies.range(
                    call.reply(), stream, backwards ? end : start, backwards ? start : end, limit, backwards);
        }
    }
}
