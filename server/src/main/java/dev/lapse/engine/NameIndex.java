package dev.lapse.engine;

import dev.lapse.bytes.Bytes;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Finds a command by its name in any letter case, straight from the request's bytes. */
final class NameIndex {
    private static final int MAX_NAME_BYTES = 64;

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

    private void place(Command command) {
        int index = hash(Bytes.of(command.name()));
        while (slots[index & (slots.length - 1)] != null) {
            index++;
        }
        slots[index & (slots.length - 1)] = new Slot(command.name().toUpperCase(Locale.ROOT), command);
    }

    private static int hash(Bytes name) {
        int hash = 0;
        for (int i = 0; i < name.length(); i++) {
            hash = hash * 31 + (name.at(i) | ('a' - 'A'));
        }
        return hash;
    }
}
