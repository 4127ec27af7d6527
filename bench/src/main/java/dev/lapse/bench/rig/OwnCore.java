package dev.lapse.bench.rig;

import static dev.lapse.bench.rig.Checks.check;

import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Gives the calling thread one core, and a server the others. Otherwise the scheduler often wakes the server behind a
 * thread that polls, and every tail is one of its time slices.
 */
final class OwnCore implements AutoCloseable {
    private final String thread =
            Files.readSymbolicLink(Path.of("/proc/thread-self")).getFileName().toString();
    private final BigInteger all = allowedCores();
    private final String server;

    OwnCore(long serverProcess) throws IOException {
        server = String.valueOf(serverProcess);
        if (all.bitCount() > 1) {
            BigInteger own = BigInteger.ONE.shiftLeft(all.getLowestSetBit());
            confine("-ap", all.andNot(own), server);
            confine("-p", own, thread);
        }
    }

    @Override
    public void close() throws IOException {
        confine("-p", all, thread);
        confine("-ap", all, server);
    }

    private static BigInteger allowedCores() throws IOException {
        String line = Files.readAllLines(Path.of("/proc/thread-self/status")).stream()
                .filter(entry -> entry.startsWith("Cpus_allowed:"))
                .findFirst()
                .orElseThrow();
        return new BigInteger(line.replaceAll(".*:\\s*|,", ""), 16);
    }

    private static void confine(String options, BigInteger cores, String id) throws IOException {
        Process taskset = new ProcessBuilder("taskset", options, cores.toString(16), id)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start();
        String complaint = String.join(" ", taskset.errorReader().lines().toList());
        check(taskset.onExit().join().exitValue() == 0, "cannot set the cores of " + id + ": " + complaint);
    }
}
