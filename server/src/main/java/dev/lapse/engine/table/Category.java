package dev.lapse.engine.table;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The ACL categories. */
public enum Category {
    KEYSPACE,
    READ,
    WRITE,
    SET,
    SORTEDSET,
    LIST,
    HASH,
    STRING,
    BITMAP,
    HYPERLOGLOG,
    GEO,
    STREAM,
    PUBSUB,
    ADMIN,
    FAST,
    SLOW,
    BLOCKING,
    DANGEROUS,
    CONNECTION,
    TRANSACTION,
    SCRIPTING;

    /** By its name in any letter case. */
    public static @Nullable Category named(String name) {
        for (Category category : values()) {
            if (category.name().equalsIgnoreCase(name)) {
                return category;
            }
        }
        return null;
    }

    public String spelling() {
        return name().toLowerCase(Locale.ROOT);
    }
}
