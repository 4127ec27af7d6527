package dev.lapse.config;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Numbers;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** The syntaxes that many settings share. They are classes, not lambdas, because each lambda costs start-up time. */
final class Syntaxes {
    static final Syntax<Boolean> YES_NO = new YesNo();
    static final Syntax<String> TEXT = new Text();
    static final Syntax<Bytes> BINARY = new Binary();
    static final Syntax<Integer> NATURAL = integer(0, Integer.MAX_VALUE);
    static final Syntax<Integer> POSITIVE = integer(1, Integer.MAX_VALUE);
    static final Syntax<Integer> TCP_PORT = integer(0, 65_535);
    static final Syntax<Long> COUNT = atLeast(0);
    static final Syntax<Long> SIZE = sizeFrom(0);

    private Syntaxes() {}

    static Syntax<Integer> integer(int min, int max) {
        return new IntRange(min, max);
    }

    static Syntax<Long> atLeast(long min) {
        return new LongRange(min);
    }

    static Syntax<Long> sizeFrom(long minBytes) {
        return new SizeSyntax(minBytes);
    }

    /** Constants are spelled by their {@code toString()}, in lower case and with hyphens for underscores. */
    static <E> Syntax.Word<E> oneOf(E[] choices) {
        return new Choice<>(List.of(choices));
    }

    static Syntax.Word<String> oneOf(String spaceSeparated) {
        return oneOf(spaceSeparated.split(" ", -1));
    }

    static long parseInteger(Bytes word, long min, long max) {
        if (!Numbers.isLong(word)) {
            throw new ConfigException("argument couldn't be parsed into an integer");
        }
        return within(Numbers.parseLong(word), min, max);
    }

    static long within(long value, long min, long max) {
        if (value < min || value > max) {
            throw new ConfigException("argument must be between " + min + " and " + max + " inclusive");
        }
        return value;
    }

    private static final class YesNo implements Syntax.Word<Boolean> {
        @Override
        public Boolean read(Bytes word) {
            if (!word.is("YES") && !word.is("NO")) {
                throw new ConfigException("argument must be 'yes' or 'no'");
            }
            return word.is("YES");
        }

        @Override
        public Bytes write(Boolean value) {
            return Bytes.of(value ? "yes" : "no");
        }

        @Override
        public String hint() {
            return "yes, no";
        }
    }

    private static final class Text implements Syntax.Word<String> {
        @Override
        public String read(Bytes word) {
            String text = word.toString();
            if (text.indexOf(0) >= 0) {
                throw new ConfigException("argument can't contain a zero byte");
            }
            return text;
        }

        @Override
        public String hint() {
            return "text";
        }
    }

    private static final class Binary implements Syntax.Word<Bytes> {
        @Override
        public Bytes read(Bytes word) {
            return word.copy();
        }

        @Override
        public Bytes write(Bytes value) {
            return value;
        }

        @Override
        public String hint() {
            return "text";
        }
    }

    private record IntRange(int min, int max) implements Syntax.Word<Integer> {
        @Override
        public Integer read(Bytes word) {
            return (int) parseInteger(word, min, max);
        }

        @Override
        public String hint() {
            return max == Integer.MAX_VALUE ? min + " or more" : min + " to " + max;
        }
    }

    private record LongRange(long min) implements Syntax.Word<Long> {
        @Override
        public Long read(Bytes word) {
            return parseInteger(word, min, Long.MAX_VALUE);
        }

        @Override
        public String hint() {
            return min + " or more";
        }
    }

    private record Choice<E>(List<E> choices) implements Syntax.Word<E> {
        @Override
        public E read(Bytes word) {
            for (E choice : choices) {
                if (spell(choice).equalsIgnoreCase(word.toString())) {
                    return choice;
                }
            }
            throw new ConfigException("argument(s) must be one of the following: " + hint());
        }

        @Override
        public Bytes write(E value) {
            return Bytes.of(spell(value));
        }

        @Override
        public String hint() {
            return choices.stream().map(this::spell).collect(Collectors.joining(", "));
        }

        private String spell(E choice) {
            return String.valueOf(choice).toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }
}
