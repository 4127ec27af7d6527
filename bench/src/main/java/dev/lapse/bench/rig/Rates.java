package dev.lapse.bench.rig;

import java.io.IOException;

/** Units of work for each second of the server's CPU, and for each second on the clock. */
public record Rates(double perCpuSecond, double perSecond) {
    /** The step in which /proc counts CPU time. Only the runs of a smoke test are shorter. */
    private static final double TICK_SECONDS = 0.01;

    /** A load on a server. It returns when the server has done all of it. */
    public interface Work {
        void run() throws IOException;
    }

    @SuppressWarnings("try") // The cores stay awake by its being open.
    public static Rates of(Server server, int units, Work work) throws IOException {
        try (AwakeCores awake = server.keepAwake()) {
            double cpuBefore = server.cpuSeconds();
            long startNanos = System.nanoTime();
            work.run();
            double seconds = Time.secondsSince(startNanos);
            return new Rates(units / Math.max(TICK_SECONDS, server.cpuSeconds() - cpuBefore), units / seconds);
        }
    }
}
