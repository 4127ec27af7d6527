package dev.lapse.host;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** What Linux says of this process, for {@code INFO} and the real host: nothing that the engine does depends on it. 0 elsewhere. */
public final class ProcessFacts {
    private static final double CLOCK_TICKS_PER_SECOND = 100;

    private ProcessFacts() {}

    public static long residentBytes() {
        return 1024 * number("status", "(?s).*VmRSS:\\s*(\\d+).*");
    }

    public static long maxOpenFiles() {
        return number("limits", "(?s).*Max open files\\s+(\\d+).*");
    }

    public static double userSeconds() {
        return (double) number("stat", "(?s).*\\) (?:\\S+ ){11}(\\d+).*") / CLOCK_TICKS_PER_SECOND;
    }

    public static double systemSeconds() {
        return (double) number("stat", "(?s).*\\) (?:\\S+ ){12}(\\d+).*") / CLOCK_TICKS_PER_SECOND;
    }

    private static long number(String file, String pattern) {
        try {
            return Long.parseLong(Files.readString(Path.of("/proc/self", file)).replaceFirst(pattern, "$1"));
        } catch (IOException | NumberFormatException notLinux) {
            return 0;
        }
    }
}
