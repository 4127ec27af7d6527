package dev.lapse.command.string;

import com.dynatrace.hash4j.hashing.Hashing;
import dev.lapse.bytes.Bytes;
import dev.lapse.command.Options;
import dev.lapse.engine.dispatch.Call;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** What a conditional write expects of the string that is there: {@code IFEQ}, {@code IFNE} and their digest forms. */
record Expectation(Bytes operand, boolean byDigest, boolean equal) {
    static Expectation equalTo(Bytes value) {
        return new Expectation(value, false, true);
    }

    /** Takes the next option if it is one of these. */
    static @Nullable Expectation take(Call call, Options options) {
        if (options.take("IFEQ", 1)) {
            return equalTo(call.arg(options.value()));
        }
        if (options.take("IFNE", 1)) {
            return new Expectation(call.arg(options.value()), false, false);
        }
        if (options.take("IFDEQ", 1)) {
            return new Expectation(call.arg(options.value()), true, true);
        }
        return options.take("IFDNE", 1) ? new Expectation(call.arg(options.value()), true, false) : null;
    }

    static String digestOf(Bytes value) {
        return HexFormat.of()
                .toHexDigits(Hashing.xxh3_64().hashBytesToLong(value.array(), value.offset(), value.length()));
    }

    /** A key that is absent equals nothing. */
    boolean holdsFor(@Nullable Bytes current) {
        boolean same = current != null
                && (byDigest ? digestOf(current).equalsIgnoreCase(operand.toString()) : current.equals(operand));
        return same == equal;
    }
}
