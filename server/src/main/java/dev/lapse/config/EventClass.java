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

        /** Redis 8's. There are no arrays, so no event of theirs is missed. */
        private static final String ARRAYS = "a";

        /** Redis 8's too: overwrites, changes of type, and the channels that name a hash's fields. */
        private static final String NEVER_PUBLISHED = "ocSTIV";

        @Override
        public Set<EventClass> read(Bytes word) {
            Set<EventClass> classes = EnumSet.noneOf(EventClass.class);
            String letters = word.toString().replace("A", ALL).replace(ARRAYS, "");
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
            if (NEVER_PUBLISHED.indexOf(letter) >= 0) {
                throw new ConfigException("Lapse does not publish the event class '" + letter + "'");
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
