package dev.lapse.command;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Glob;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.resp.ErrorReply;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The options and the reply that {@code SCAN}, {@code HSCAN}, {@code SSCAN} and {@code ZSCAN} share. */
public final class ScanRequest {
    private static final int BYTES_PER_ELEMENT = 64;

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

    /** For a key that is absent, whose scan ends before its options are read. */
    public static void replyWithNothing(Call call) {
        call.reply().array(2).bulk(0).array(0);
    }

    public boolean hasOwnOption() {
        return hasOwnOption;
    }

    public int count() {
        return count;
    }

    public boolean matches(Bytes name) {
        return pattern == null || Glob.matches(pattern, name);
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
