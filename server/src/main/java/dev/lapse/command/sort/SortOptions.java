package dev.lapse.command.sort;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Slot;
import dev.lapse.command.Options;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.KeySpec;
import dev.lapse.engine.table.KeyUse;
import dev.lapse.keyspace.Actor;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Request;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What follows the key in {@code SORT} and {@code SORT_RO}. */
final class SortOptions {
    final List<KeyPattern> outputs = new ArrayList<>();

    @Nullable
    KeyPattern weights;

    @Nullable
    Bytes destination;

    boolean unsorted;
    boolean descending;
    boolean alphabetical;
    long offset;
    long count = -1;

    SortOptions(Call call, boolean mayStore) {
        for (Options options = new Options(call, 2); options.hasMore(); ) {
            if (options.take("ASC")) {
                descending = false;
            } else if (options.take("DESC")) {
                descending = true;
            } else if (options.take("ALPHA")) {
                alphabetical = true;
            } else if (options.take("LIMIT", 2)) {
                offset = call.integer(options.value());
                count = call.integer(options.value());
            } else if (options.take("BY", 1)) {
                weights = pattern(call, "BY", options.value());
                unsorted |= !weights.hasStar();
                if (weights.hasStar()) {
                    requireEveryKey(call, "BY");
                }
            } else if (options.take("GET", 1)) {
                requireEveryKey(call, "GET");
                outputs.add(pattern(call, "GET", options.value()));
            } else if (mayStore && options.take("STORE", 1)) {
                destination = call.arg(options.value());
            } else {
                throw ErrorReply.syntax();
            }
        }
    }

    /** The {@link KeySpec} of the destination. If there are several, the last one is written. */
    static void findDestination(Request request, KeySpec.Visitor visitor) {
        int found = 0;
        for (int at = 2; at + 1 < request.count(); at++) {
            Bytes word = request.word(at);
            if (word.is("STORE")) {
                found = ++at;
            } else if (word.is("BY") || word.is("GET")) {
                at++;
            }
        }
        if (found > 0) {
            visitor.key(found, KeyUse.OVERWRITE);
        }
    }

    /** In a cluster the keys that it names have to be in the slot of the sorted key, by a hash tag ahead of the star. */
    private static KeyPattern pattern(Call call, String option, int at) {
        Bytes text = call.arg(at);
        KeyPattern pattern = new KeyPattern(text);
        if (call.engine().dispatcher().router() != null
                && pattern.hasStar()
                && call.keyspace().actor() != Actor.REPLAY) {
            int open = text.find('{', 0);
            int close = text.find('}', open);
            if (close == open + 1 || close >= text.find('*', 0) || Slot.of(text) != Slot.of(call.key())) {
                throw new ErrorReply("ERR " + option + " option of SORT denied in Cluster mode when keys formed by the"
                        + " pattern may be in different slots.");
            }
        }
        return pattern;
    }

    /** The keys that a pattern names are not known until the command runs, so no narrower permission will do. */
    private static void requireEveryKey(Call call, String option) {
        if (!call.client().principal().mayReadEveryKey(call.db().index(), call.command(), call.request())) {
            throw new ErrorReply("ERR " + option + " option of SORT denied due to insufficient ACL permissions.");
        }
    }
}
