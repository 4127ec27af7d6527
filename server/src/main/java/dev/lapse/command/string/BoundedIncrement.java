package dev.lapse.command.string;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Numbers;
import dev.lapse.command.FloatSum;
import dev.lapse.command.KeyWrites;
import dev.lapse.command.Options;
import dev.lapse.command.TimeForm;
import dev.lapse.config.EventClass;
import dev.lapse.config.ExpirySettings;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.KeyUse;
import dev.lapse.journal.Effect;
import dev.lapse.keyspace.Database;
import dev.lapse.keyspace.contents.Entry;
import dev.lapse.resp.ErrorReply;
import dev.lapse.value.Deadlines;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One run of {@code INCREX}. Sums are made in decimals, so the limits of a type are bounds like any other. */
final class BoundedIncrement {
    private static final BigDecimal LARGEST_FLOAT = BigDecimal.valueOf(Double.MAX_VALUE);

    private final Call call;
    private @Nullable BigDecimal givenAmount;
    private boolean floats;
    private boolean saturates;
    private boolean persists;
    private boolean keepsAnyDeadline;
    private @Nullable TimeForm form;

    // Where these words are, or 0. What they mean depends on options that may follow them.
    private int lowerAt;
    private int upperAt;
    private int lifetimeAt;

    private BoundedIncrement(Call call) {
        this.call = call;
    }

    static void declare(Family family) {
        family.writes(
                        "increx key [BYINT amount | BYFLOAT amount] [LBOUND least] [UBOUND most] [SATURATE]"
                                + " [EX seconds | PX ms | EXAT time | PXAT time-ms | PERSIST] [ENX]",
                        "Adds to a number within bounds, and sets its deadline.",
                        call -> new BoundedIncrement(call).run())
                .fast()
                .key(KeyUse.UPDATE);
    }

    private void run() {
        for (Options options = new Options(call, 2); options.hasMore(); ) {
            readOption(options);
        }
        BigDecimal lower = lowerAt == 0 ? least() : bound("LBOUND", lowerAt);
        BigDecimal upper = upperAt == 0 ? most() : bound("UBOUND", upperAt);
        if (lower.compareTo(upper) > 0) {
            throw new ErrorReply("ERR LBOUND can't be greater than UBOUND");
        }
        if (keepsAnyDeadline && form == null) {
            throw new ErrorReply("ERR ENX flag requires an expiration");
        }
        long deadline = form != null ? form.positiveDeadline(call, lifetimeAt) : Database.KEEP_DEADLINE;

        BigDecimal current = current();
        BigDecimal sum = current.add(Objects.requireNonNullElse(givenAmount, BigDecimal.ONE), MathContext.DECIMAL128);
        BigDecimal result = sum.max(lower).min(upper);
        if (result.compareTo(sum) != 0 && !saturates) {
            reply(current, BigDecimal.ZERO);
            return;
        }
        BigDecimal applied = result.subtract(current, MathContext.DECIMAL128);
        if (applied.compareTo(least()) < 0 || applied.compareTo(most()) > 0) {
            throw new ErrorReply("ERR applied increment would " + (floats ? "be Infinity" : "overflow"));
        }
        store(FloatSum.format(result), deadline);
        reply(result, applied);
    }

    private void readOption(Options options) {
        boolean hasLifetime = form != null || persists;
        if (givenAmount == null && options.take("BYINT", 1)) {
            givenAmount = integer(call.arg(options.value()), "Increment");
        } else if (givenAmount == null && options.take("BYFLOAT", 1)) {
            floats = true;
            givenAmount = finite(call.arg(options.value()), "Increment", "BYFLOAT increment");
        } else if (lowerAt == 0 && options.take("LBOUND", 1)) {
            lowerAt = options.value();
        } else if (upperAt == 0 && options.take("UBOUND", 1)) {
            upperAt = options.value();
        } else if (!saturates && options.take("SATURATE")) {
            saturates = true;
        } else if (!keepsAnyDeadline && !persists && options.take("ENX")) {
            keepsAnyDeadline = true;
        } else if (!keepsAnyDeadline && !hasLifetime && options.take("PERSIST")) {
            persists = true;
        } else {
            form = hasLifetime ? null : TimeForm.take(options);
            if (form == null) {
                throw ErrorReply.syntax();
            }
            lifetimeAt = options.value();
        }
    }

    private BigDecimal least() {
        return floats ? LARGEST_FLOAT.negate() : BigDecimal.valueOf(Long.MIN_VALUE);
    }

    private BigDecimal most() {
        return floats ? LARGEST_FLOAT : BigDecimal.valueOf(Long.MAX_VALUE);
    }

    private BigDecimal bound(String name, int index) {
        Bytes text = call.arg(index);
        if (!floats) {
            return integer(text, name);
        }
        double nearest = Numbers.parseDouble(text);
        if (Double.isInfinite(nearest)) {
            return nearest < 0 ? least() : most();
        }
        return finite(text, name, name);
    }

    private BigDecimal current() {
        Bytes text = call.db().readStringForWrite(call.key());
        if (text == null) {
            return BigDecimal.ZERO;
        }
        return floats ? finite(text, "value", "value").round(MathContext.DECIMAL128) : integer(text, "value");
    }

    private static BigDecimal integer(Bytes text, String name) {
        if (!Numbers.isLong(text)) {
            throw new ErrorReply("ERR " + name + " is not an integer or out of range");
        }
        return BigDecimal.valueOf(Numbers.parseLong(text));
    }

    private static BigDecimal finite(Bytes text, String name, String nameIfInfinite) {
        if (!FloatSum.isNumber(text)) {
            throw new ErrorReply("ERR " + name + " is not a valid float");
        }
        if (Double.isInfinite(Numbers.parseDouble(text))) {
            throw new ErrorReply("ERR " + nameIfInfinite + " cannot be Infinity");
        }
        return FloatSum.decimal(text);
    }

    private void store(Bytes number, long wantedDeadline) {
        Bytes key = call.key();
        Entry old = call.db().inspectForWrite(key);
        boolean hadDeadline = old != null && old.deadline() != Database.NEVER;
        boolean setsDeadline = form != null && !(keepsAnyDeadline && hadDeadline);
        if (setsDeadline && call.keyspace().isAlreadyOver(wantedDeadline)) {
            if (call.db().delete(key)) {
                KeyWrites.travelAsDelete(call, ExpirySettings.LAZYFREE_LAZY_EXPIRE);
            }
            return;
        }
        call.db()
                .putString(
                        key,
                        number,
                        setsDeadline ? wantedDeadline : persists ? Database.NEVER : Database.KEEP_DEADLINE);
        call.db().announce(EventClass.STRING, floats ? "incrbyfloat" : "incrby", key);
        if (setsDeadline || (persists && hadDeadline)) {
            call.db().announce(EventClass.GENERIC, persists ? "persist" : "expire", key);
        }
        Effect effect = call.effect("SET").add(key).add(number);
        if (setsDeadline) {
            effect.add("PXAT").add(Deadlines.stated(wantedDeadline));
        } else if (!persists) {
            effect.add("KEEPTTL");
        }
    }

    private void reply(BigDecimal value, BigDecimal applied) {
        call.reply().array(2);
        for (BigDecimal number : List.of(value, applied)) {
            if (floats) {
                call.reply().decimal(FloatSum.format(number).toString());
            } else {
                call.reply().integer(number.longValueExact());
            }
        }
    }
}
