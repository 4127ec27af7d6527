package dev.lapse.command.bits;

import static dev.lapse.value.ValueType.STRING;

import dev.lapse.bytes.Bytes;
import dev.lapse.config.EventClass;
import dev.lapse.config.ServerSettings;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.CommandTable;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.Flag;
import dev.lapse.engine.table.Group;
import dev.lapse.engine.table.KeyUse;
import dev.lapse.keyspace.Actor;
import dev.lapse.resp.ErrorReply;
import dev.lapse.value.string.HyperLogLog;
import dev.lapse.value.string.StringValue;
import org.jspecify.annotations.Nullable;

/** The commands on strings that hold a {@link HyperLogLog}. */
public final class HyperLogLogCommands {
    private HyperLogLogCommands() {}

    public static void declare(CommandTable table) {
        Family family = table.family(Group.HYPERLOGLOG);
        family.writes("pfadd key [element ...]", "Adds elements to a HyperLogLog.", HyperLogLogCommands::add)
                .fast()
                .key(KeyUse.INSERT);
        family.reads(
                        "pfcount key [key ...]",
                        "Estimates the distinct elements in the union of HyperLogLogs.",
                        HyperLogLogCommands::count)
                .with(Flag.MAY_REPLICATE)
                .keys(1, -1, KeyUse.READ);
        family.writes("pfmerge destination [key ...]", "Merges HyperLogLogs into one.", HyperLogLogCommands::merge)
                .key(KeyUse.UPDATE)
                .keys(2, -1, KeyUse.READ);
        family.writes(
                        "pfdebug GETREG|DECODE|ENCODING|TODENSE key",
                        "Shows or converts a HyperLogLog's registers.",
                        HyperLogLogCommands::debug)
                .with(Flag.ADMIN)
                .key(2, KeyUse.UPDATE);
        family.add("pfselftest", "Checks the HyperLogLog encodings and estimate on random data.", call -> {
                    HyperLogLogSelfTest.run(call.random());
                    call.reply().ok();
                })
                .with(Flag.ADMIN);
    }

    private static void add(Call call) {
        HyperLogLog existing = edit(call, call.key());
        HyperLogLog sketch =
                existing == null ? HyperLogLog.empty(call.keyspace().memory().chunks()) : existing;
        boolean changed = sketch.add(call.args(2), maxSparseBytes(call)) || existing == null;
        if (changed) {
            sketch.forgetCount();
            call.db().save(call.key(), sketch.string(), EventClass.STRING, "pfadd");
        }
        call.reply().integer(changed);
    }

    private static void count(Call call) {
        if (call.count() > 2) {
            byte[] union = new byte[HyperLogLog.REGISTERS];
            mergeKeysInto(call, union);
            call.reply().integer(HyperLogLog.count(union));
            return;
        }
        HyperLogLog sketch = read(call, call.key());
        long count = sketch == null ? 0 : sketch.count();
        if (sketch != null && !sketch.hasCachedCount()) {
            cache(call, count);
        }
        call.reply().integer(count);
    }

    /** The cached count is part of the value, so a replica writes it only when its primary does. */
    private static void cache(Call call, long count) {
        boolean mayWrite = !call.keyspace().isReplica() || call.keyspace().actor() == Actor.REPLAY;
        HyperLogLog sketch = mayWrite ? edit(call, call.key()) : null;
        if (sketch != null) {
            sketch.cacheCount(count);
            call.db().store(call.key(), sketch.string());
        }
    }

    private static void merge(Call call) {
        byte[] union = new byte[HyperLogLog.REGISTERS];
        boolean anyDense = mergeKeysInto(call, union);
        HyperLogLog existing = edit(call, call.key());
        HyperLogLog destination =
                existing == null ? HyperLogLog.empty(call.keyspace().memory().chunks()) : existing;
        if (anyDense) {
            destination.makeDense();
        }
        destination.raiseTo(union, maxSparseBytes(call));
        call.db().save(call.key(), destination.string(), EventClass.STRING, "pfadd");
        call.reply().ok();
    }

    /** Returns whether any of them is dense. */
    private static boolean mergeKeysInto(Call call, byte[] union) {
        boolean anyDense = false;
        for (Bytes key : call.args(1)) {
            HyperLogLog sketch = read(call, key);
            if (sketch != null) {
                sketch.mergeInto(union);
                anyDense |= sketch.isDense();
            }
        }
        return anyDense;
    }

    private static void debug(Call call) {
        Bytes action = call.arg(1);
        HyperLogLog sketch = edit(call, call.arg(2));
        if (sketch == null) {
            throw new ErrorReply("ERR The specified key does not exist");
        } else if (action.is("ENCODING")) {
            call.reply().status(sketch.isDense() ? "dense" : "sparse");
        } else if (action.is("TODENSE")) {
            call.reply().integer(makeDense(call, sketch));
        } else if (action.is("GETREG")) {
            makeDense(call, sketch);
            call.reply().array(HyperLogLog.REGISTERS);
            for (byte register : sketch.registers()) {
                call.reply().integer(register);
            }
        } else if (!action.is("DECODE")) {
            throw new ErrorReply("ERR Unknown PFDEBUG subcommand '" + action + "'");
        } else if (sketch.isDense()) {
            throw new ErrorReply("ERR HLL encoding is not sparse");
        } else {
            call.reply().bulk(sketch.describeRuns());
        }
    }

    private static boolean makeDense(Call call, HyperLogLog sketch) {
        boolean wasSparse = !sketch.isDense();
        if (wasSparse) {
            sketch.makeDense();
            call.db().store(call.arg(2), sketch.string());
        }
        return wasSparse;
    }

    private static @Nullable HyperLogLog read(Call call, Bytes key) {
        StringValue string = call.db().read(key, STRING);
        return string == null ? null : HyperLogLog.of(string);
    }

    private static @Nullable HyperLogLog edit(Call call, Bytes key) {
        StringValue string = call.db().edit(key, STRING);
        return string == null ? null : HyperLogLog.of(string);
    }

    private static long maxSparseBytes(Call call) {
        return call.engine().config().get(ServerSettings.HLL_SPARSE_MAX_BYTES);
    }
}
