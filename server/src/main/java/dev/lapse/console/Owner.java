package dev.lapse.console;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import dev.lapse.keyspace.contents.Entry;
import dev.lapse.value.ValueType;
import dev.lapse.value.hash.HashValue;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Who holds a job, as far as its value tells. */
final class Owner {
    private static final int MAX_FIELDS = 32;

    /** Redisson's locks have a field for each holder: its client's id and its thread's. The value counts re-entries. */
    private static final Pattern HOLDER =
            Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}:-?\\d+(:write)?");

    private static final int MAX_HOLDER_BYTES = 64;

    /** What is shown or searched of a longer string, each look at which is a copy. */
    private static final int MAX_STRING_BYTES = 16 * 1024;

    private Owner() {}

    /** A string's value, a lock's holders or a hash's first fields. Null for what has none, or may not be read. */
    static @Nullable Bytes of(Entry entry, Visitor visitor, long nowMillis) {
        if (entry.type().equals(ValueType.STRING)) {
            return entry.string(MAX_STRING_BYTES);
        }
        if (!entry.type().equals(ValueType.HASH) || !visitor.mayReadFields(entry.database(), entry.key())) {
            return null;
        }
        HashValue hash = ValueType.HASH.cast(entry.value());
        hash.hideBefore(nowMillis);
        Buffer holders = new Buffer();
        Buffer fields = new Buffer();
        hash.scan(0, MAX_FIELDS, (field, value) -> {
            if (field.length() <= MAX_HOLDER_BYTES
                    && HOLDER.matcher(field.toString()).matches()) {
                append(holders, ", ", field);
            }
            append(fields, ", ", field);
            append(fields, "=", value);
        });
        return fields.isEmpty() ? null : (holders.isEmpty() ? fields : holders).view();
    }

    private static void append(Buffer list, String separator, Bytes item) {
        if (list.length() < SearchText.MAX_SEARCHED_BYTES) {
            list.put(list.isEmpty() ? "" : separator).put(SearchText.searchedPartOf(item));
        }
    }
}
