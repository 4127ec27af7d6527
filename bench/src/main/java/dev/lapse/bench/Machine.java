package dev.lapse.bench;

import com.sun.management.OperatingSystemMXBean;
import java.io.BufferedReader;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.Locale;

/** Where the figures were taken. */
final class Machine {
    private Machine() {}

    static String describe() throws IOException {
        OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
        return String.format(
                Locale.ROOT,
                "%d cores of %s (%s), %.0f GiB, %s %s, Java %s; load average %.1f at the start.",
                system.getAvailableProcessors(),
                processor(),
                system.getArch(),
                system.getTotalMemorySize() / (double) (1 << 30),
                system.getName(),
                system.getVersion(),
                System.getProperty("java.version"),
                system.getSystemLoadAverage());
    }

    /** Asks lscpu, since /proc/cpuinfo does not name Arm processors. */
    private static String processor() throws IOException {
        ProcessBuilder lscpu = new ProcessBuilder("lscpu");
        lscpu.environment().put("LC_ALL", "C");
        try (BufferedReader output = lscpu.start().inputReader()) {
            return output.lines()
                    .filter(line -> line.startsWith("Model name:"))
                    .map(line -> line.split(":", 2)[1].strip())
                    .findFirst()
                    .orElse("an unnamed processor");
        }
    }
}
