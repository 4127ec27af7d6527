package dev.lapse.config;

import dev.lapse.bytes.Bytes;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** An option of {@code SHUTDOWN} that a signal implies. */
public enum ShutdownFlag {
    DEFAULT,
    SAVE,
    NOSAVE,
    NOW,
    FORCE,
    /** Valkey's. Like the next, it matters only to a node of a cluster. */
    SAFE,
    FAILOVER;

    static final class Flags implements Syntax<Set<ShutdownFlag>> {
        private final Syntax.Word<ShutdownFlag> flag = Syntaxes.oneOf(values());

        @Override
        public Set<ShutdownFlag> parse(List<Bytes> words, Set<ShutdownFlag> previous) {
            Set<ShutdownFlag> flags = EnumSet.noneOf(ShutdownFlag.class);
            for (Bytes word : words.isEmpty() ? List.of(Bytes.EMPTY) : words) {
                flags.add(flag.read(word));
            }
            if (flags.contains(SAVE) && flags.contains(NOSAVE)) {
                throw new ConfigException("shutdown options SAVE and NOSAVE can't be used simultaneously");
            }
            flags.remove(DEFAULT);
            return Collections.unmodifiableSet(flags);
        }

        @Override
        public List<Bytes> format(Set<ShutdownFlag> flags) {
            return flags.isEmpty()
                    ? List.of(flag.write(DEFAULT))
                    : flags.stream().sorted().map(flag::write).toList();
        }

        @Override
        public String hint() {
            return "any of " + flag.hint();
        }
    }
}
