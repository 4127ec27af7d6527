package dev.lapse.command.hash;

import dev.lapse.bytes.Bytes;
import dev.lapse.engine.Call;
import dev.lapse.resp.ErrorReply;
import java.util.List;

/** The counted list of fields that ends a request. */
final class FieldList {
    static final String USAGE = "FIELDS numfields field [field ...]";

    private FieldList() {}

    static List<Bytes> read(Call call, int keywordAt) {
        return read(call, keywordAt, "ERR Number of fields must be a positive integer");
    }

    static List<Bytes> read(Call call, int keywordAt, String badCountError) {
        if (!call.arg(keywordAt).is("FIELDS")) {
            throw new ErrorReply("ERR Mandatory argument FIELDS is missing or not at the right position");
        }
        int first = keywordAt + 2;
        if (first > call.count()) {
            throw ErrorReply.wrongArity(call.command().name());
        }
        if (call.integer(keywordAt + 1, 1, Long.MAX_VALUE, badCountError) != call.count() - first) {
            throw new ErrorReply("ERR The `numfields` parameter must match the number of arguments");
        }
        return call.args(first);
    }
}
