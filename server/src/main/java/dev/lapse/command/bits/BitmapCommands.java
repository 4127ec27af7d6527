package dev.lapse.command.bits;

import static dev.lapse.value.ValueType.STRING;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Numbers;
import dev.lapse.command.Options;
import dev.lapse.config.EventClass;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.CommandTable;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.Group;
import dev.lapse.engine.table.KeyUse;
import dev.lapse.keyspace.Database;
import dev.lapse.resp.ErrorReply;
import dev.lapse.value.string.BitOperator;
import dev.lapse.value.string.Bits;
import dev.lapse.value.string.StringValue;
import java.util.List;

/** The commands on a string's bits. */
public final class BitmapCommands {
    /** A client's inclusive range, in units of one bit or eight. Negative positions count from the end. */
    private record Range(long start, long end, int unitBits) {
        static final Range WHOLE = new Range(0, -1, Byte.SIZE);

        long firstBit(StringValue string) {
            return Math.min(position(start, string), units(string)) * unitBits;
        }

        long bitAfter(StringValue string) {
            return (Math.min(position(end, string), units(string) - 1) + 1) * unitBits;
        }

        private long position(long given, StringValue string) {
            return given < 0 ? Math.max(0, given + units(string)) : given;
        }

        private long units(StringValue string) {
            return (long) string.length() * Byte.SIZE / unitBits;
        }
    }

    private BitmapCommands() {}

    public static void declare(CommandTable table) {
        Family family = table.family(Group.BITMAP);
        family.writes("setbit key offset 0|1", "Sets a bit and returns its old value.", BitmapCommands::set)
                .key(KeyUse.UPDATE);
        family.reads("getbit key offset", "Returns a bit.", BitmapCommands::get)
                .fast()
                .key(KeyUse.READ);
        family.reads("bitcount key [start [end [BYTE|BIT]]]", "Counts the bits that are set.", BitmapCommands::count)
                .key(KeyUse.READ);
        family.reads(
                        "bitpos key 0|1 [start [end [BYTE|BIT]]]",
                        "Finds the first bit with a value.",
                        BitmapCommands::find)
                .key(KeyUse.READ);
        family.writes(
                        "bitop AND|OR|XOR|NOT|DIFF|DIFF1|ANDOR|ONE destination key [key ...]",
                        "Combines strings bit by bit and stores the result.",
                        BitmapCommands::combine)
                .key(2, KeyUse.OVERWRITE)
                .keys(3, -1, KeyUse.READ);
        BitFieldCommands.declare(family);
    }

    /** Reads a bit offset that is given in steps of so many bits. */
    static long offset(Call call, Bytes word, int stepBits) {
        long maxBytes = Math.min(call.maxStringBytes(), StringValue.MAX_BYTES);
        long steps = Numbers.parseLong(word);
        if (steps < 0 || steps > (maxBytes * Byte.SIZE - 1) / stepBits) {
            throw new ErrorReply("ERR bit offset is not an integer or out of range");
        }
        return steps * stepBits;
    }

    /** Pads the string to hold this bit, and returns whether it had to. */
    static boolean growToHold(Call call, StringValue string, long offset) {
        call.claimLength(string, Bits.bytesToHold(offset));
        int before = string.length();
        string.growTo((int) Bits.bytesToHold(offset));
        return string.length() > before;
    }

    private static void set(Call call) {
        long offset = offset(call, call.arg(2), 1);
        boolean bit = call.integer(3, 0, 1, "ERR bit is not an integer or out of range") == 1;
        StringValue string = call.db().editOrCreate(call.key(), STRING);
        boolean old = Bits.get(string, offset);
        if (growToHold(call, string, offset) || old != bit) {
            Bits.set(string, offset, bit);
            call.db().save(call.key(), string, EventClass.STRING, "setbit");
        }
        call.reply().integer(old);
    }

    private static void get(Call call) {
        long offset = offset(call, call.arg(2), 1);
        StringValue string = call.db().read(call.key(), STRING);
        call.reply().integer(string != null && Bits.get(string, offset));
    }

    private static void count(Call call) {
        Options.requireAtMost(call, 5);
        Range range = call.count() == 2
                ? Range.WHOLE
                : new Range(call.integer(2), call.count() == 3 ? -1 : call.integer(3), unitBits(call, 4));
        StringValue string = call.db().read(call.key(), STRING);
        // Two positions that lie before the string would both be moved to its start.
        boolean empty = range.start() < 0 && range.start() > range.end();
        call.reply()
                .integer(
                        string == null || empty
                                ? 0
                                : Bits.count(string, range.firstBit(string), range.bitAfter(string)));
    }

    private static void find(Call call) {
        long bit = call.integer(2);
        if (bit != 0 && bit != 1) {
            throw new ErrorReply("ERR The bit argument must be 1 or 0.");
        }
        Options.requireAtMost(call, 6);
        boolean hasEnd = call.count() > 4;
        long start = call.count() > 3 ? call.integer(3) : 0;
        int unitBits = unitBits(call, 5);
        Range range = new Range(start, hasEnd ? call.integer(4) : -1, unitBits);
        StringValue string = call.db().read(call.key(), STRING);
        if (string == null) {
            call.reply().integer(bit == 1 ? Bits.NOT_FOUND : 0);
            return;
        }
        long from = range.firstBit(string);
        long to = range.bitAfter(string);
        long found = Bits.find(string, bit == 1, from, to);
        // With no end given, the zeros that pad the string count.
        call.reply().integer(found == Bits.NOT_FOUND && bit == 0 && !hasEnd && from < to ? to : found);
    }

    private static int unitBits(Call call, int at) {
        return at >= call.count() || Options.either(call.arg(at), "BYTE", "BIT") ? Byte.SIZE : 1;
    }

    private static void combine(Call call) {
        BitOperator operator =
                new Options(call, 1).takeOneOf(BitOperator.values()).orElseThrow(ErrorReply::syntax);
        if (operator == BitOperator.NOT && call.count() != 4) {
            throw new ErrorReply("ERR BITOP NOT must be called with a single source key.");
        }
        if (operator.needsTwoSources() && call.count() < 5) {
            throw new ErrorReply("ERR BITOP " + operator + " must be called with at least two source keys.");
        }
        List<StringValue> sources = call.args(3).stream()
                .map(key -> call.db().readOrEmpty(key, STRING))
                .toList();
        long length = sources.stream().mapToLong(StringValue::length).max().orElse(0);
        call.claimMemory(length);
        boolean travelsAsResult =
                operator.isNewer() && call.keyspace().journal().areWanted();
        call.claimWork(travelsAsResult ? 3 * length : 0);
        StringValue result = call.db().create(STRING);
        operator.apply(sources, result);
        Bytes destination = call.arg(2);
        if (result.length() == 0) {
            if (call.db().delete(destination) && travelsAsResult) {
                call.effect("DEL").add(destination);
            }
        } else {
            Bytes passedOn = travelsAsResult ? result.read() : null;
            call.db().put(destination, result, Database.NEVER);
            if (passedOn != null) {
                call.effect("SET").add(destination).add(passedOn);
            }
            call.db().announce(EventClass.STRING, "set", destination);
        }
        call.reply().integer(result.length());
    }
}
