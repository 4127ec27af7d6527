package dev.lapse.host;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** What Linux says of this process, and 0 on other systems. No decision of the engine depends on it. */
public final class ProcessFacts {
    private static final double CLOCK_TICKS_PER_SECOND = 100;

    /** Counted from the field after the name in {@code stat}. */
    private static final int USER_TICKS_FIELD = 11;

    private static final int SYSTEM_TICKS_FIELD = 12;

    private ProcessFacts() {}

    public static long residentBytes() {
        return 1024 * number("self/status", "(?s).*VmRSS:\\s*(\\d+).*");
    }

    /** Of the machine, whatever limit a container sets. */
    public static long machineBytes() {
        return 1024 * number("meminfo", "(?s).*MemTotal:\\s*(\\d+).*");
    }

    public static long maxOpenFiles() {
        return number("self/limits", "(?s).*Max open files\\s+(\\d+).*");
    }

    public static double userSeconds() {
        return seconds("self/stat", USER_TICKS_FIELD);
    }

    public static double systemSeconds() {
        return seconds("self/stat", SYSTEM_TICKS_FIELD);
    }

    /** Of the calling thread. */
    public static double threadUserSeconds() {
        return seconds("thread-self/stat", USER_TICKS_FIELD);
    }

    public static double threadSystemSeconds() {
        return seconds("thread-self/stat", SYSTEM_TICKS_FIELD);
    }

    private static double seconds(String file, int field) {
        return (double) number(file, "(?s).*\\) (?:\\S+ ){" + field + "}(\\d+).*") / CLOCK_TICKS_PER_SECOND;
    }

    private static long number(String file, String pattern) {
        try {
            return Long.parseLong(Files.readString(Path.of("/proc", file)).replaceFirst(pattern, "$1"));
        } catch (IOException | NumberFormatException notLinux) {
            return 0;
        }
    }
}
