package dev.lapse.command;

import dev.lapse.engine.dispatch.Call;
import dev.lapse.resp.ErrorReply;
import dev.lapse.value.Deadlines;
import org.jspecify.annotations.Nullable;

/** The four ways to state a deadline, named as the options of {@code SET} are. */
public enum TimeForm {
    EX(1000, true),
    PX(1, true),
    EXAT(1000, false),
    PXAT(1, false);

    private final long unitMillis;
    private final boolean relative;

    TimeForm(long unitMillis, boolean relative) {
        this.unitMillis = unitMillis;
        this.relative = relative;
    }

    /** Takes the next option if it is one of these and a value follows. */
    public static @Nullable TimeForm take(Options options) {
        if (options.take("EX", 1)) {
            return EX;
        }
        if (options.take("PX", 1)) {
            return PX;
        }
        if (options.take("EXAT", 1)) {
            return EXAT;
        }
        return options.take("PXAT", 1) ? PXAT : null;
    }

    /** The deadline that an amount in this form stands for. It may be in the past, but is not negative. */
    public long deadline(Call call, long amount) {
        try {
            long deadline = Math.addExact(Math.multiplyExact(amount, unitMillis), relative ? call.now() : 0);
            return Deadlines.stored(Math.max(0, deadline));
        } catch (ArithmeticException e) {
            throw invalid(call);
        }
    }

    /** The deadline for an argument that has to be above zero. */
    public long positiveDeadline(Call call, int index) {
        long amount = call.integer(index);
        if (amount <= 0) {
            throw invalid(call);
        }
        return deadline(call, amount);
    }

    /** A deadline as an amount in this form, to the nearest unit. */
    public long amount(Call call, long deadline) {
        long millis = Math.max(0, Deadlines.stated(deadline) - (relative ? call.now() : 0));
        return millis / unitMillis + (millis % unitMillis * 2 >= unitMillis ? 1 : 0);
    }

    public static ErrorReply invalid(Call call) {
        return new ErrorReply("ERR invalid expire time in '" + call.command().name() + "' command");
    }
}
