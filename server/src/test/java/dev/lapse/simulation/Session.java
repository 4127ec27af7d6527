package dev.lapse.simulation;

import java.util.function.UnaryOperator;

/** The model of one connection during one turn: a copy of the data that its commands change, and their instant. */
final class Session {
    final Data data;
    final long now;
    int selected;

    Session(Data data, long now) {
        this.data = data.copy();
        this.now = now;
    }

    Data.Database database() {
        return data.databases().get(selected);
    }

    Item find(String key) {
        return database().find(key, now);
    }

    /** Returns what the key held. */
    Item change(String key, UnaryOperator<Item> change) {
        Item old = find(key);
        database().put(key, change.apply(old));
        return old;
    }
}
