package dev.lapse.command.hash;

import dev.lapse.bytes.Bytes;
import dev.lapse.command.Options;
import dev.lapse.command.TimeForm;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.resp.ErrorReply;
import dev.lapse.value.Deadlines;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The words of {@code HSETEX} or {@code HGETEX}, whose options may stand before or after the fields. */
final class FieldRequest {
    /** The fields, each followed by its value if they are being set. */
    List<Bytes> words = List.of();

    long deadline = Deadlines.NEVER;
    boolean hasDeadline;

    /** {@code KEEPTTL} for a write, and {@code PERSIST} for a read. */
    boolean hasKeyword;

    @Nullable
    Boolean keyMustExist;

    @Nullable
    Boolean fieldsMustExist;

    private final Call call;
    private final Options options;
    private final boolean sets;

    private FieldRequest(Call call, boolean sets) {
        this.call = call;
        this.options = new Options(call, 2);
        this.sets = sets;
        while (options.hasMore()) {
            if (!takeFields() && !takeLifetime() && !(sets && takeCondition())) {
                throw new ErrorReply("ERR unknown argument: " + call.arg(options.position()));
            }
        }
        if (words.isEmpty()) {
            throw new ErrorReply("ERR missing FIELDS argument");
        }
    }

    static FieldRequest toSet(Call call) {
        return new FieldRequest(call, true);
    }

    static FieldRequest toGet(Call call) {
        return new FieldRequest(call, false);
    }

    private boolean takeFields() {
        if (!options.take("FIELDS")) {
            return false;
        }
        if (!words.isEmpty()) {
            throw new ErrorReply("ERR FIELDS keyword specified multiple times");
        }
        if (!options.hasMore()) {
            throw ErrorReply.wrongArity(call.command().name());
        }
        long count =
                call.integer(options.value(), 1, Integer.MAX_VALUE, "ERR invalid number of fields") * (sets ? 2 : 1);
        words = options.values(count, "ERR wrong number of arguments");
        return true;
    }

    private boolean takeLifetime() {
        String keyword = sets ? "KEEPTTL" : "PERSIST";
        TimeForm form = options.takeOneOf(TimeForm.values()).orElse(null);
        if (form == null && !options.take(keyword)) {
            return false;
        }
        if (hasDeadline || hasKeyword) {
            throw new ErrorReply("ERR Only one of EX, PX, EXAT, PXAT or " + keyword + " arguments can be specified");
        }
        if (form == null) {
            hasKeyword = true;
        } else if (options.hasMore()) {
            hasDeadline = true;
            deadline = DeadlineChange.readDeadline(call, form, options.value());
        } else {
            throw new ErrorReply("ERR missing expire time");
        }
        return true;
    }

    private boolean takeCondition() {
        Bytes word = call.arg(options.position());
        if (options.take("FXX") || options.take("FNX")) {
            if (fieldsMustExist != null) {
                throw new ErrorReply("ERR Only one of FXX or FNX arguments can be specified");
            }
            fieldsMustExist = word.is("FXX");
        } else if (options.take("XX") || options.take("NX")) {
            if (keyMustExist != null && keyMustExist != word.is("XX")) {
                throw ErrorReply.syntax();
            }
            keyMustExist = word.is("XX");
        } else {
            return false;
        }
        return true;
    }
}
