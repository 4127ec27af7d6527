package dev.lapse.simulation;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The model of a node's data: every stored key, dead or alive, and each database's expiry feed. */
record Data(List<Database> databases) {
    static final int DATABASES = 3;
    static final String FEED_KEY = "__expired__";

    /** It is both counted and fed. */
    static final String PREFIX = "job:";

    static final List<String> STRINGS = List.of("job:1", "job:2", "job:3", "name", "note");
    static final List<String> HASHES = List.of("job:hash", "hash");
    static final String LIST = "list";
    static final String SET = "set";
    static final String SORTED_SET = "zset";
    static final List<String> KEYS = Stream.of(STRINGS, HASHES, List.of(LIST, SET, SORTED_SET))
            .flatMap(List::stream)
            .toList();

    /** The feed is kept sorted, since keys that die together may be recorded in any order. */
    record Database(SortedMap<String, Item> items, List<String> feed) {
        Database() {
            this(new TreeMap<>(), new ArrayList<>());
        }

        /** What a command finds. Like a primary, it removes what is dead. */
        Item find(String key, long now) {
            Item item = items.getOrDefault(key, Item.ABSENT);
            if (item.exists() && item.end() < now) {
                items.remove(key);
                if (key.startsWith(PREFIX)) {
                    record(key, item.end());
                }
                return Item.ABSENT;
            }
            return item.exists() ? item.withoutPartsDeadAt(now) : item;
        }

        void put(String key, Item item) {
            items.compute(key, (same, old) -> item.exists() ? item : null);
        }

        void record(String key, Object deadline) {
            feed.add(key + "@" + deadline);
            Collections.sort(feed);
        }

        Set<String> liveKeys(long now) {
            Set<String> keys = new TreeSet<>(feed.isEmpty() ? Set.of() : Set.of(FEED_KEY));
            keys.addAll(items.keySet());
            keys.removeIf(key -> items.containsKey(key) && items.get(key).end() < now);
            return keys;
        }

        private Database copy() {
            return new Database(new TreeMap<>(items), new ArrayList<>(feed));
        }
    }

    Data() {
        this(new ArrayList<>(
                IntStream.range(0, DATABASES).mapToObj(index -> new Database()).toList()));
    }

    Data copy() {
        return new Data(new ArrayList<>(databases.stream().map(Database::copy).toList()));
    }

    /** The data once all that is dead has been removed. Two nodes that differ only in how far they are with that agree. */
    Data sweptAt(long now) {
        Data swept = copy();
        for (Database database : swept.databases) {
            List.copyOf(database.items.keySet()).forEach(key -> database.put(key, database.find(key, now)));
        }
        return swept;
    }

    List<SortedMap<String, Item>> items() {
        return databases.stream().map(Database::items).toList();
    }

    List<List<String>> feeds() {
        return databases.stream().map(Database::feed).toList();
    }
}
