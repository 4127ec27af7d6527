package dev.lapse.engine;

import dev.lapse.bytes.Bytes;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds a command by its name in any letter case, straight from the request's bytes. */
final class NameIndex {
    static final int MAX_NAME_BYTES = 256;

    private record Slot(String upperCaseName, Command command) {}

    private final List<Command> all = new ArrayList<>();
    private @Nullable Slot[] slots = new Slot[1];

    List<Command> all() {
        return all;
    }

    boolean isEmpty() {
        return all.isEmpty();
    }

    void add(Command command) {
        if (find(Bytes.of(command.name())) != null) {
            throw new IllegalArgumentException("declared twice: " + command.fullName());
        }
        all.add(command);
        if (all.size() * 4 > slots.length) {
            slots = new Slot[slots.length * 8];
            all.forEach(this::place);
        } else {
            place(command);
        }
    }

    @Nullable
    Command find(Bytes name) {
        if (name.length() > MAX_NAME_BYTES) {
            return null;
        }
        for (int index = hash(name); ; index++) {
            Slot slot = slots[index & (slots.length - 1)];
            if (slot == null || name.is(slot.upperCaseName())) {
                return slot == null ? null : slot.command();
            }
        }
    }

    /** An index of the same commands under other names. */
    static NameIndex of(Map<String, Command> byName) {
        NameIndex index = new NameIndex();
        index.slots = new Slot[8 * Integer.highestOneBit(byName.size() + 1)];
        byName.forEach(index::place);
        return index;
    }

    private void place(Command command) {
        place(command.name(), command);
    }

    private void place(String name, Command command) {
        int index = hash(Bytes.of(name));
        while (slots[index & (slots.length - 1)] != null) {
            index++;
        }
        slots[index & (slots.length - 1)] = new Slot(name.toUpperCase(Locale.ROOT), command);
    }

    private static int hash(Bytes name) {
        int hash = 0;
        for (int i = 0; i < name.length(); i++) {
            hash = hash * 31 + (name.at(i) | ('a' - 'A'));
        }
        return hash;
    }
}
