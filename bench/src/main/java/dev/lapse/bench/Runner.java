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

/** Runs a row's rounds on the server and its peers in turn. Closing it, from any thread, ends their processes. */
final class Runner implements AutoCloseable {
    private static final Pattern ETCD_VERSION = Pattern.compile("etcd Version: (\\S+)");

    private final String server;
    private final String etcd;
    private final int shrink;
    private final int rounds;
    private final boolean keepsAwake;
    private final List<Rig> rigs = new ArrayList<>();
    private boolean closed;

    Runner(String server, String etcd, int shrink, int rounds, boolean keepsAwake) {
        this.server = server;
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

    boolean isInstalled(String program) throws IOException {
        try (Rig rig = rig(program)) {
            return rig.isInstalled();
        }
    }

    /** If the row fails, what its servers logged is kept in {@code failureLog}. */
    List<Result> run(String row, Scenario scenario, List<String> peers, Path failureLog, Runnable afterRound)
            throws IOException {
        List<String> peerPrograms = switch (scenario.peer()) {
            case GIVEN -> peers;
            case ETCD -> List.of(etcd);
            case ITSELF -> List.of(server);
        };
        List<Rig> contenders = new ArrayList<>();
        try {
            contenders.add(rig(server));
            for (String program : peerPrograms) {
                contenders.add(rig(program));
            }
            scenario.calibrate(contenders.get(1));
            List<Scenario.Round> prepared = new ArrayList<>(List.of(scenario.prepare(contenders.get(0))));
            for (Rig peer : contenders.subList(1, contenders.size())) {
                prepared.add(scenario.preparePeer(peer));
            }
            return alternate(row, prepared, scenario, afterRound);
        } catch (IOException | RuntimeException failure) {
            StringBuilder logs = new StringBuilder();
            for (Rig contender : contenders) {
                logs.append(contender.logs());
            }
            Files.writeString(failureLog, logs);
            throw failure;
        } finally {
            contenders.forEach(Rig::close);
        }
    }

    /** The server is the first of the contenders. */
    private List<Result> alternate(String row, List<Scenario.Round> contenders, Scenario scenario, Runnable afterRound)
            throws IOException {
        if (scenario.warmsUp()) {
            for (Scenario.Round contender : contenders) {
                warmUp(contender, scenario.warmUpSeconds());
            }
        }
        List<List<Metric.Reading>> readings = Stream.<List<Metric.Reading>>generate(ArrayList::new)
                .limit(contenders.size())
                .toList();
        for (int round = 0; round < (scenario.needsRepeats() ? rounds : 1); round++) {
            for (int contender = 0; contender < contenders.size(); contender++) {
                readings.get(contender).addAll(contenders.get(contender).run());
            }
            afterRound.run();
        }
        return readings.get(0).stream()
                .map(Metric.Reading::metric)
                .distinct()
                .map(metric -> new Result(
                        row,
                        metric,
                        sample(readings.get(0), metric),
                        readings.stream()
                                .skip(1)
                                .map(peer -> sample(peer, metric))
                                .toList()))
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
