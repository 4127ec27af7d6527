package dev.lapse.config;

import dev.lapse.bytes.Bytes;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;

/** A letter of {@code notify-keyspace-events}: a kind of channel, or a kind of event. */
public enum EventClass {
    KEYSPACE('K'),
    KEYEVENT('E'),
    GENERIC('g'),
    STRING('$'),
    LIST('l'),
    SET('s'),
    HASH('h'),
    ZSET('z'),
    EXPIRED('x'),
    EVICTED('e'),
    STREAM('t'),
    KEY_MISS('m'),
    MODULE('d'),
    NEW('n');

    private final char letter;

    EventClass(char letter) {
        this.letter = letter;
    }

    static final class Letters implements Syntax.Word<Set<EventClass>> {
        private static final String ALL = "g$lshzxetd";
        private static final String PRINTED_ORDER = ALL + "nKEm";

        @Override
        public Set<EventClass> read(Bytes word) {
            Set<EventClass> classes = EnumSet.noneOf(EventClass.class);
            String letters = word.toString().replace("A", ALL);
            for (int i = 0; i < letters.length(); i++) {
                classes.add(of(letters.charAt(i)));
            }
            return Collections.unmodifiableSet(classes);
        }

        private static EventClass of(char letter) {
            for (EventClass candidate : values()) {
                if (candidate.letter == letter) {
                    return candidate;
                }
            }
            throw new ConfigException("Invalid event class character. Use 'Ag$lshzxeKEtmdn'.");
        }

        @Override
        public Bytes write(Set<EventClass> classes) {
            StringBuilder letters = new StringBuilder();
            PRINTED_ORDER
                    .chars()
                    .filter(letter -> classes.contains(of((char) letter)))
                    .forEach(letters::appendCodePoint);
            return Bytes.of(letters.toString().replace(ALL, "A"));
        }

        @Override
        public String hint() {
            return "letters of KEAg$lshzxetdmn";
        }
    }
}
