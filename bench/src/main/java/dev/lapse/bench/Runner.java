package dev.lapse.bench;

import static dev.lapse.bench.rig.Checks.check;

import dev.lapse.bench.report.Metric;
import dev.lapse.bench.report.Result;
import dev.lapse.bench.report.Sample;
import dev.lapse.bench.rig.Rig;
import dev.lapse.bench.rig.Server;
import dev.lapse.bench.scenario.Scenario;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Runs a row's rounds on the server and the peer in turn. Closing it, from any thread, ends their processes. */
final class Runner implements AutoCloseable {
    private static final Pattern ETCD_VERSION = Pattern.compile("etcd Version: (\\S+)");

    private final String server;
    private final String peer;
    private final String etcd;
    private final int shrink;
    private final int rounds;
    private final boolean keepsAwake;
    private final List<Rig> rigs = new ArrayList<>();
    private boolean closed;

    Runner(String server, String peer, String etcd, int shrink, int rounds, boolean keepsAwake) {
        this.server = server;
        this.peer = peer;
        this.etcd = etcd;
        this.shrink = shrink;
        this.rounds = rounds;
        this.keepsAwake = keepsAwake;
    }

    /** Starts a program once, which also shows that it runs, and returns its name and version. */
    String identify(String program) throws IOException {
        try (Rig rig = rig(program);
                Server running = rig.start()) {
            Map<String, String> info = running.info("server");
            return Stream.of("Lapse", "Valkey", "Redis")
                    .flatMap(name -> Stream.ofNullable(info.get(name.toLowerCase(Locale.ROOT) + "_version"))
                            .map(version -> name + " " + version))
                    .findFirst()
                    .orElse(program);
        }
    }

    /** Empty if it is not installed. */
    Optional<String> etcdVersion() throws IOException {
        try (Rig rig = rig(etcd)) {
            return ETCD_VERSION.matcher(rig.version()).results().findFirst().map(version -> version.group(1));
        }
    }

    /** If the row fails, what its servers logged is kept in {@code failureLog}. */
    List<Result> run(String row, Scenario scenario, Path failureLog, Runnable afterRound) throws IOException {
        String peerProgram = switch (scenario.peer()) {
            case GIVEN -> peer;
            case ETCD -> etcd;
            case ITSELF -> server;
        };
        try (Rig serverRig = rig(server);
                Rig peerRig = rig(peerProgram)) {
            try {
                scenario.calibrate(peerRig);
                return alternate(row, scenario.prepare(serverRig), scenario.preparePeer(peerRig), scenario, afterRound);
            } catch (IOException | RuntimeException failure) {
                Files.writeString(failureLog, serverRig.logs() + peerRig.logs());
                throw failure;
            }
        }
    }

    private List<Result> alternate(
            String row, Scenario.Round onServer, Scenario.Round onPeer, Scenario scenario, Runnable afterRound)
            throws IOException {
        if (scenario.warmsUp()) {
            warmUp(onServer, scenario.warmUpSeconds());
            warmUp(onPeer, scenario.warmUpSeconds());
        }
        List<Metric.Reading> ours = new ArrayList<>();
        List<Metric.Reading> theirs = new ArrayList<>();
        for (int round = 0; round < rounds; round++) {
            ours.addAll(onServer.run());
            theirs.addAll(onPeer.run());
            afterRound.run();
        }
        return ours.stream()
                .map(Metric.Reading::metric)
                .distinct()
                .map(metric -> new Result(row, metric, sample(ours, metric), sample(theirs, metric)))
                .toList();
    }

    private void warmUp(Scenario.Round round, int seconds) throws IOException {
        long startNanos = System.nanoTime();
        do {
            round.run();
        } while (System.nanoTime() - startNanos < TimeUnit.SECONDS.toNanos(seconds) / shrink);
    }

    private static Sample sample(List<Metric.Reading> readings, Metric metric) {
        return new Sample(readings.stream()
                .filter(reading -> reading.metric().equals(metric))
                .map(Metric.Reading::value)
                .toList());
    }

    private synchronized Rig rig(String program) throws IOException {
        check(!closed, "the run was stopped");
        Rig rig = new Rig(program, shrink, keepsAwake);
        rigs.add(rig);
        return rig;
    }

    synchronized boolean isClosed() {
        return closed;
    }

    @Override
    public synchronized void close() {
        closed = true;
        rigs.forEach(Rig::close);
    }
}
