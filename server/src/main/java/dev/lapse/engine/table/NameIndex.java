package dev.lapse.engine.table;

import dev.lapse.bytes.Bytes;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds a command by its name in any letter case, straight from the request's bytes. */
final class NameIndex {
    static final int MAX_NAME_BYTES = 256;

    /** The bit by which a small letter differs from its capital, in each of a word's bytes. */
    private static final long CASE_BITS = 0x2020_2020_2020_2020L;

    /** Nearly every name fits in one word, so that comparing it takes no loop. */
    private record Slot(String upperCaseName, int length, long lowerCaseWord, long letterBits, Command command) {
        static Slot of(String name, Command command) {
            String upperCase = name.toUpperCase(Locale.ROOT);
            long word = Bytes.of(name.toLowerCase(Locale.ROOT)).firstWord();
            return new Slot(
                    upperCase, name.length(), word, word ^ Bytes.of(upperCase).firstWord(), command);
        }

        boolean matches(Bytes name, long firstWord) {
            return (firstWord | letterBits) == lowerCaseWord
                    && name.length() == length
                    && (length <= Long.BYTES || name.is(upperCaseName));
        }
    }

    private final List<Command> all = new ArrayList<>();
    private @Nullable Slot[] slots = new Slot[1];
    private int size;

    List<Command> all() {
        return all;
    }

    boolean isEmpty() {
        return size == 0;
    }

    void add(Command command) {
        if (find(Bytes.of(command.name())) != null) {
            throw new IllegalArgumentException("declared twice: " + command.fullName());
        }
        all.add(command);
        if (++size * 4 > slots.length) {
            slots = new Slot[slots.length * 8];
            all.forEach(this::place);
        } else {
            place(command);
        }
    }

    @Nullable
    Command find(Bytes name) {
        long firstWord = name.firstWord();
        for (int index = hash(firstWord, name.length()); ; index++) {
            Slot slot = slots[index & (slots.length - 1)];
            if (slot == null || slot.matches(name, firstWord)) {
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
        Slot slot = Slot.of(name, command);
        int index = hash(slot.lowerCaseWord(), slot.length());
        while (slots[index & (slots.length - 1)] != null) {
            index++;
        }
        slots[index & (slots.length - 1)] = slot;
    }

    private static int hash(long firstWord, int length) {
        long mixed = ((firstWord | CASE_BITS) + length) * 0x9e37_79b9_7f4a_7c15L;
        return (int) (mixed >>> 48);
    }
}
