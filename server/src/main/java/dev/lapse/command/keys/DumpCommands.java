package dev.lapse.command.keys;

import static dev.lapse.engine.table.KeyUse.OVERWRITE;
import static dev.lapse.engine.table.KeyUse.READ;

import dev.lapse.bytes.Bytes;
import dev.lapse.command.KeyWrites;
import dev.lapse.command.Options;
import dev.lapse.command.TimeForm;
import dev.lapse.command.hash.FieldEffects;
import dev.lapse.config.EventClass;
import dev.lapse.config.ExpirySettings;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.Category;
import dev.lapse.engine.table.CommandTable;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.Group;
import dev.lapse.engine.table.NewerEffect;
import dev.lapse.journal.Effect;
import dev.lapse.keyspace.Database;
import dev.lapse.keyspace.eviction.Recency;
import dev.lapse.rdb.Dialect;
import dev.lapse.rdb.DumpPayload;
import dev.lapse.rdb.RdbFormatException;
import dev.lapse.resp.ErrorReply;
import dev.lapse.value.Deadlines;
import dev.lapse.value.Value;
import dev.lapse.value.hash.HashValue;
import java.util.List;

/** Turns a key into bytes that any server can take, and back. */
public final class DumpCommands {
    private static final long NOT_GIVEN = -1;

    private static final class RestoreOptions {
        boolean replace;
        boolean absolute;
        long idleSeconds = NOT_GIVEN;
        long frequency = NOT_GIVEN;

        RestoreOptions(Call call) {
            for (Options options = new Options(call, 4); options.hasMore(); ) {
                if (options.take("REPLACE")) {
                    replace = true;
                } else if (options.take("ABSTTL")) {
                    absolute = true;
                } else if (frequency == NOT_GIVEN && options.take("IDLETIME", 1)) {
                    idleSeconds = call.integer(options.value());
                    if (idleSeconds < 0) {
                        throw new ErrorReply("ERR Invalid IDLETIME value, must be >= 0");
                    }
                } else if (idleSeconds == NOT_GIVEN && options.take("FREQ", 1)) {
                    frequency = call.integer(options.value());
                    if (frequency < 0 || frequency > 255) {
                        throw new ErrorReply("ERR Invalid FREQ value, must be >= 0 and <= 255");
                    }
                } else {
                    throw ErrorReply.syntax();
                }
            }
        }
    }

    private DumpCommands() {}

    public static void declare(CommandTable table) {
        Family family = table.family(Group.GENERIC);
        family.reads("dump key", "Returns a key's value in the form that RESTORE takes.", DumpCommands::dump)
                .key(READ);
        for (String name : List.of("restore", "restore-asking")) {
            family.writes(
                            name + " key ttl payload [REPLACE] [ABSTTL] [IDLETIME seconds | FREQ frequency]",
                            "Makes a key from what DUMP returned.",
                            DumpCommands::restore)
                    .key(OVERWRITE)
                    .in(Category.DANGEROUS);
        }
    }

    private static void dump(Call call) {
        Value value = call.db().readAny(call.key());
        call.claimWork(value == null ? 0 : 3 * value.memoryBytes());
        call.reply().bulk(value == null ? null : DumpPayload.of(value));
    }

    private static void restore(Call call) {
        RestoreOptions options = new RestoreOptions(call);
        Bytes key = call.key();
        if (!options.replace && call.db().existsForWrite(key)) {
            throw new ErrorReply("BUSYKEY Target key name already exists.");
        }
        long ttl = call.integer(2);
        if (ttl < 0) {
            throw new ErrorReply("ERR Invalid TTL value, must be >= 0");
        }
        Value value = decode(call, call.arg(3));
        long deadline =
                ttl == 0 ? Database.NEVER : (options.absolute ? TimeForm.PXAT : TimeForm.PX).deadline(call, ttl);
        if (!call.keyspace().isAlreadyOver(deadline)) {
            call.claimMemory(value.memoryBytes());
            Dialect dialect = Dialect.of(value);
            boolean travelsAsItIs = dialect == Dialect.PORTABLE && DumpPayload.isPortable(call.arg(3));
            call.claimWork(travelsAsItIs ? 0 : 3 * value.memoryBytes());
            // A replica may be too old for the version that the payload came in, or be the other vendor's.
            Bytes portable = travelsAsItIs ? call.arg(3) : DumpPayload.of(value, Dialect.PORTABLE);
            Bytes whole = dialect == Dialect.REDIS_8_8 ? DumpPayload.of(value) : null;
            call.db().put(key, value, deadline);
            setRecency(call, options);
            call.db().announce(EventClass.GENERIC, "restore", key);
            long stated = ttl == 0 ? 0 : Deadlines.stated(deadline);
            addArguments(call.effect("RESTORE").add(key), stated, portable, options.replace, options);
            if (whole != null) {
                addArguments(NewerEffect.ifKnown(call, "RESTORE").add(key), stated, whole, true, options);
            } else if (dialect == Dialect.FIELD_DEADLINES) {
                passOnFieldDeadlines(call, (HashValue) value);
            }
        } else if (call.db().delete(key)) {
            KeyWrites.travelAsDelete(call, ExpirySettings.LAZYFREE_LAZY_SERVER_DEL);
        }
        call.reply().ok();
    }

    private static Value decode(Call call, Bytes payload) {
        if (!DumpPayload.isSealed(payload)) {
            throw new ErrorReply("ERR DUMP payload version or checksum are wrong");
        }
        try {
            return DumpPayload.value(
                    payload, call.maxStringBytes(), call.keyspace().memory().chunks());
        } catch (RdbFormatException e) {
            throw new ErrorReply("ERR Bad data format: " + e.getMessage());
        }
    }

    private static void setRecency(Call call, RestoreOptions options) {
        Recency recency = call.keyspace().recency();
        if (recency.isByFrequency() && options.frequency != NOT_GIVEN) {
            call.db().setRecency(call.key(), recency.ofFrequency((int) options.frequency));
        } else if (!recency.isByFrequency() && options.idleSeconds != NOT_GIVEN) {
            call.db().setRecency(call.key(), recency.ofIdleSeconds(options.idleSeconds));
        }
    }

    private static void passOnFieldDeadlines(Call call, HashValue hash) {
        hash.walk().finish((field, deadline, value) -> {
            if (deadline != Deadlines.NEVER) {
                FieldEffects.setDeadline(call, List.of(field), deadline);
            }
        });
    }

    private static void addArguments(
            Effect effect, long deadline, Bytes payload, boolean replace, RestoreOptions options) {
        effect.add(deadline).add(payload);
        if (replace) {
            effect.add("REPLACE");
        }
        if (deadline != 0) {
            effect.add("ABSTTL");
        }
        if (options.idleSeconds != NOT_GIVEN) {
            effect.add("IDLETIME").add(options.idleSeconds);
        }
        if (options.frequency != NOT_GIVEN) {
            effect.add("FREQ").add(options.frequency);
        }
    }
}
