package dev.lapse.command;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Glob;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.resp.ErrorReply;
import dev.lapse.value.Value;
import dev.lapse.value.ValueType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The options and the reply that {@code SCAN}, {@code HSCAN}, {@code SSCAN} and {@code ZSCAN} share. */
public final class ScanRequest {
    private static final int BYTES_PER_ELEMENT = 64;

    /** Offers the request some of a collection's elements, and returns the next cursor. */
    public interface Step<V> {
        long scan(V collection, long cursor, ScanRequest request);
    }

    private final Call call;
    private final List<Bytes> found = new ArrayList<>();
    private @Nullable Bytes pattern;
    private long foundBytes;
    private int count = 10;
    private boolean hasOwnOption;

    /** Reads the options from {@code first} on. The predicate takes one that only this command has, if it is next. */
    public ScanRequest(Call call, int first, Predicate<Options> takeOwnOption) {
        this.call = call;
        for (Options options = new Options(call, first); options.hasMore(); ) {
            if (options.take("COUNT", 1)) {
                count = (int) Math.max(0, Math.min(call.integer(options.value()), Integer.MAX_VALUE));
                if (count == 0) {
                    throw ErrorReply.syntax();
                }
            } else if (options.take("MATCH", 1)) {
                pattern = call.pattern(options.value());
            } else if (takeOwnOption.test(options)) {
                hasOwnOption = true;
            } else if (options.take("NOVALUES")) {
                throw new ErrorReply("ERR NOVALUES option can only be used in HSCAN");
            } else {
                throw ErrorReply.syntax();
            }
        }
    }

    public static long cursor(Call call, int index) {
        String text = call.arg(index).toString();
        try {
            return Long.parseUnsignedLong(text);
        } catch (NumberFormatException e) {
            throw new ErrorReply("ERR invalid cursor");
        }
    }

    /** Scans the call's key. The scan of one that is absent ends before its options are read. */
    public static <V extends Value> void ofKey(Call call, ValueType<V> type, @Nullable String ownOption, Step<V> step) {
        long cursor = cursor(call, 2);
        V collection = call.db().read(call.key(), type);
        if (collection == null) {
            call.reply().array(2).bulk(0).array(0);
        } else {
            ScanRequest request = new ScanRequest(call, 3, options -> ownOption != null && options.take(ownOption));
            request.reply(step.scan(collection, cursor, request));
        }
    }

    public boolean hasOwnOption() {
        return hasOwnOption;
    }

    public int count() {
        return count;
    }

    /** Adds the name if it matches, and returns whether it did. */
    public boolean offer(Bytes name) {
        boolean matches = pattern == null || Glob.matches(pattern, name);
        if (matches) {
            add(name);
        }
        return matches;
    }

    public void add(Bytes element) {
        foundBytes += element.length() + BYTES_PER_ELEMENT;
        call.claimWork(foundBytes);
        found.add(element.copy());
    }

    public void reply(long nextCursor) {
        call.reply().array(2).bulk(Long.toUnsignedString(nextCursor)).bulks(found);
    }
}
