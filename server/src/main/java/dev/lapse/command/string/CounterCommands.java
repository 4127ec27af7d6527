package dev.lapse.command.string;

import static dev.lapse.engine.table.KeyUse.UPDATE;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Numbers;
import dev.lapse.command.FloatSum;
import dev.lapse.config.EventClass;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.CommandTable;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.Group;
import dev.lapse.keyspace.Database;
import dev.lapse.resp.ErrorReply;

/** Treats strings as numbers. */
public final class CounterCommands {
    private static final Bytes ZERO = Bytes.of(0);

    private CounterCommands() {}

    public static void declare(CommandTable table) {
        Family family = table.family(Group.STRING);
        family.writes("incr key", "Adds one to an integer.", call -> add(call, 1))
                .fast()
                .key(UPDATE);
        family.writes("decr key", "Takes one from an integer.", call -> add(call, -1))
                .fast()
                .key(UPDATE);
        family.writes("incrby key amount", "Adds to an integer.", call -> add(call, call.integer(2)))
                .fast()
                .key(UPDATE);
        family.writes("decrby key amount", "Takes from an integer.", CounterCommands::subtract)
                .fast()
                .key(UPDATE);
        family.writes("incrbyfloat key amount", "Adds to a decimal number.", CounterCommands::addFloat)
                .fast()
                .key(UPDATE);
        BoundedIncrement.declare(family);
    }

    /** The sum, or Redis's error if it does not fit in 64 bits. */
    public static long checkedSum(long value, long amount) {
        try {
            return Math.addExact(value, amount);
        } catch (ArithmeticException e) {
            throw new ErrorReply("ERR increment or decrement would overflow");
        }
    }

    private static void subtract(Call call) {
        long amount = call.integer(2);
        if (amount == Long.MIN_VALUE) {
            throw new ErrorReply("ERR decrement would overflow");
        }
        add(call, -amount);
    }

    private static void add(Call call, long amount) {
        Bytes current = currentOrZero(call);
        if (!Numbers.isLong(current)) {
            throw ErrorReply.notAnInteger();
        }
        long sum = checkedSum(Numbers.parseLong(current), amount);
        store(call, Bytes.of(sum), "incrby");
        call.reply().integer(sum);
    }

    private static void addFloat(Call call) {
        Bytes current = currentOrZero(call);
        if (!FloatSum.isNumber(current) || !FloatSum.isNumber(call.arg(2))) {
            throw ErrorReply.notAFloat();
        }
        Bytes sum = FloatSum.add(current, call.arg(2));
        store(call, sum, "incrbyfloat");
        call.effect("SET").add(call.key()).add(sum).add("KEEPTTL");
        call.reply().bulk(sum);
    }

    private static Bytes currentOrZero(Call call) {
        Bytes current = call.db().readStringForWrite(call.key());
        return current == null ? ZERO : current;
    }

    private static void store(Call call, Bytes number, String event) {
        call.db().putString(call.key(), number, Database.KEEP_DEADLINE);
        call.db().announce(EventClass.STRING, event, call.key());
    }
}
