package dev.lapse.engine.table;

import java.util.Locale;
import java.util.Set;

/** The groups of the command reference, each with the ACL category that its commands get. */
public enum Group {
    STRING(Category.STRING),
    GENERIC(Category.KEYSPACE),
    HASH(Category.HASH),
    LIST(Category.LIST),
    SET(Category.SET),
    SORTED_SET(Category.SORTEDSET),
    STREAM(Category.STREAM),
    BITMAP(Category.BITMAP),
    HYPERLOGLOG(Category.HYPERLOGLOG),
    GEO(Category.GEO),
    PUBSUB(Category.PUBSUB),
    TRANSACTIONS(Category.TRANSACTION),
    SCRIPTING(Category.SCRIPTING),
    CONNECTION(Category.CONNECTION),
    SERVER();

    @SuppressWarnings("ImmutableEnumChecker") // Set.of is immutable.
    final Set<Category> categories;

    Group(Category... categories) {
        this.categories = Set.of(categories);
    }

    public String spelling() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
