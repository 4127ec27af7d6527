package dev.lapse.config;

import dev.lapse.bytes.Bytes;
import java.util.List;
import java.util.Locale;

/** A number of bytes with an optional unit: {@code 1k} is 1000 and {@code 1kb} is 1024. */
record SizeSyntax(long minBytes) implements Syntax.Word<Long> {
    static final long INVALID = -1;

    @Override
    public Long read(Bytes word) {
        long bytes = parseBytes(word);
        if (bytes == INVALID) {
            throw new ConfigException("argument must be a memory value");
        }
        return Syntaxes.within(bytes, minBytes, Long.MAX_VALUE);
    }

    @Override
    public String hint() {
        return "size";
    }

    static long parseBytes(Bytes word) {
        int digits = 0;
        while (digits < word.length() && word.at(digits) >= '0' && word.at(digits) <= '9') {
            digits++;
        }
        long unit = unitBytes(word.slice(digits, word.length()).toString());
        try {
            return unit == INVALID
                    ? INVALID
                    : Math.multiplyExact(Long.parseLong(word.slice(0, digits).toString()), unit);
        } catch (NumberFormatException | ArithmeticException e) {
            return INVALID;
        }
    }

    private static long unitBytes(String unit) {
        return switch (unit.toLowerCase(Locale.ROOT)) {
            case "", "b" -> 1;
            case "k" -> 1000;
            case "kb" -> 1 << 10;
            case "m" -> 1_000_000;
            case "mb" -> 1 << 20;
            case "g" -> 1_000_000_000;
            case "gb" -> 1 << 30;
            default -> INVALID;
        };
    }

    /** The size in the largest unit that divides it, as people write it. */
    static String abbreviate(long bytes) {
        for (String unit : List.of("gb", "mb", "kb")) {
            if (bytes > 0 && bytes % unitBytes(unit) == 0) {
                return bytes / unitBytes(unit) + unit;
            }
        }
        return Long.toString(bytes);
    }

    @Override
    public List<List<Bytes>> lines(Long value) {
        return List.of(Syntax.words(abbreviate(value)));
    }
}
