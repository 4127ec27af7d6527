package dev.lapse.command.hash;

import dev.lapse.bytes.Bytes;
import dev.lapse.command.Options;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.resp.ErrorReply;
import java.util.List;

/** The counted list of fields in a request. */
final class FieldList {
    static final String USAGE = "FIELDS numfields field [field ...]";
    static final String MISCOUNTED = "ERR The `numfields` parameter must match the number of arguments";

    private FieldList() {}

    /** For a request in which it follows the key and comes last. */
    static List<Bytes> read(Call call) {
        Options options = new Options(call, 2);
        List<Bytes> fields = take(call, options, "ERR Number of fields must be a positive integer");
        if (options.hasMore()) {
            throw new ErrorReply(MISCOUNTED);
        }
        return fields;
    }

    static List<Bytes> take(Call call, Options options, String badCountError) {
        if (!options.take("FIELDS")) {
            throw missing();
        }
        if (!options.hasMore()) {
            throw ErrorReply.wrongArity(call.command().name());
        }
        long count = call.integer(options.value(), 1, Long.MAX_VALUE, badCountError);
        return options.values(count, MISCOUNTED);
    }

    static ErrorReply missing() {
        return new ErrorReply("ERR Mandatory argument FIELDS is missing or not at the right position");
    }
}
