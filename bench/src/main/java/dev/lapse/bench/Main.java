package dev.lapse.bench;

import dev.lapse.bench.report.Report;
import dev.lapse.bench.rig.Checks;
import dev.lapse.bench.rig.Time;
import dev.lapse.bench.scenario.Catalog;
import dev.lapse.bench.scenario.Peer;
import dev.lapse.bench.scenario.QuorumScenario;
import dev.lapse.bench.scenario.Scenario;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

/** The {@code bench/run} command. */
@Command(
        name = "bench/run",
        sortOptions = false,
        description = "Measures a server beside its peers, and writes results.md, results.csv and results.svg.",
        footer = "%nExits with 1 if a row could not be measured. A missed target is a result, not a failure.")
public final class Main implements Callable<Integer> {
    private static final int QUICK_SHRINK = 50;

    @Parameters(
            paramLabel = "ROW",
            completionCandidates = RowNames.class,
            description =
                    "A row, or the part of some rows' names before a dash. Default: all of ${COMPLETION-CANDIDATES}.")
    private List<String> wanted = new ArrayList<>();

    @Option(
            names = "--server",
            paramLabel = "COMMAND",
            description = "Starts the server. Default: this clone's lapse serve.")
    private String server = "\"$LAPSE_HOME/lapse\" serve";

    @Option(
            names = "--peer",
            paramLabel = "COMMAND",
            defaultValue = "valkey-server",
            description =
                    "Starts a peer. Repeat it for more; targets are judged against the first. Default: ${DEFAULT-VALUE}.")
    private List<String> peers = new ArrayList<>();

    @Option(
            names = "--etcd",
            paramLabel = "COMMAND",
            description = "Starts a member of etcd. Default: ${DEFAULT-VALUE}.")
    private String etcd = "etcd";

    @Option(names = "--rounds", paramLabel = "N", description = "Measured rounds on each. Default: ${DEFAULT-VALUE}.")
    private int rounds = 3;

    @Option(names = "--quick", description = "A smoke run: sizes and times are divided by " + QUICK_SHRINK + ".")
    private boolean quick;

    @Option(names = "--keep-awake", description = "For virtual machines: no core halts while a rate is measured.")
    private boolean keepAwake;

    @Option(names = "--out", paramLabel = "FOLDER", description = "Where the results go. Default: ${DEFAULT-VALUE}.")
    private Path out = Path.of("target", "bench");

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Shows this help.")
    boolean help;

    private final CommandLine commandLine = new CommandLine(this);

    static final class RowNames implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return Catalog.rows().keySet().iterator();
        }
    }

    private Main() {}

    public static void main(String[] arguments) {
        System.exit(command().execute(arguments));
    }

    static CommandLine command() {
        return new Main().commandLine.setExecutionExceptionHandler((failure, command, parsed) -> {
            command.getErr().println("bench: " + failure.getMessage());
            return 1;
        });
    }

    @Override
    public Integer call() throws IOException {
        if (rounds < 1) {
            throw new ParameterException(commandLine, "--rounds must be at least 1");
        }
        Map<String, Scenario> rows = selectRows();
        Files.createDirectories(out);
        try (Runner runner = new Runner(server, etcd, quick ? QUICK_SHRINK : 1, rounds, keepAwake)) {
            Runtime.getRuntime().addShutdownHook(new Thread(runner::close));
            List<String> notes = notes(rows);
            String serverName = runner.identify(server);
            Report report = new Report(serverName, identifyPeers(runner, serverName), notes, new ArrayList<>());
            skipWhatCannotRun(rows, runner, report);
            boolean complete = true;
            int started = 0;
            for (Map.Entry<String, Scenario> row : rows.entrySet()) {
                progress("[" + ++started + "/" + rows.size() + "] " + row.getKey() + " ");
                complete &= measure(runner, row.getKey(), row.getValue(), report);
                if (runner.isClosed()) {
                    return 1;
                }
                write(report);
            }
            write(report);
            commandLine.getOut().println(report.markdown());
            progress("The table, the CSV and the chart are in " + out + "\n");
            return complete ? 0 : 1;
        }
    }

    private Map<String, Scenario> selectRows() {
        Map<String, Scenario> rows = Catalog.rows();
        for (String name : wanted) {
            if (rows.keySet().stream().noneMatch(row -> selects(name, row))) {
                throw new ParameterException(commandLine, "There is no row called " + name);
            }
        }
        rows.keySet().removeIf(row -> !wanted.isEmpty() && wanted.stream().noneMatch(name -> selects(name, row)));
        return rows;
    }

    private static boolean selects(String name, String row) {
        return row.equals(name) || row.startsWith(name + "-");
    }

    /** A peer that has the name of another contender, such as an older build, is told apart by its place. */
    private List<String> identifyPeers(Runner runner, String serverName) throws IOException {
        List<String> names = new ArrayList<>();
        for (String peer : peers) {
            Checks.check(
                    runner.isInstalled(peer),
                    "the peer " + peer + " is not installed. Install it, or name another with --peer");
            String name = runner.identify(peer);
            boolean isTaken = name.equals(serverName) || names.contains(name);
            names.add(isTaken ? name + " (peer " + (names.size() + 1) + ")" : name);
        }
        return names;
    }

    private static void skipWhatCannotRun(Map<String, Scenario> rows, Runner runner, Report report) throws IOException {
        Predicate<Scenario> needsEtcd = row -> row.peer() == Peer.ETCD;
        if (rows.values().stream().anyMatch(needsEtcd)) {
            runner.etcdVersion()
                    .ifPresentOrElse(
                            version -> report.notes().add("The version of etcd is " + version + "."),
                            () -> skip(rows, needsEtcd, "etcd is not installed", report));
        }
        for (String tool : rows.values().stream()
                .flatMap(row -> row.tools().stream())
                .distinct()
                .toList()) {
            if (!runner.isInstalled(tool)) {
                skip(rows, row -> row.tools().contains(tool), tool + " is not installed", report);
            }
        }
        if (!report.serverName().startsWith("Lapse")) {
            skip(rows, row -> row instanceof QuorumScenario, "only Lapse forms a quorum", report);
        }
    }

    private static void skip(Map<String, Scenario> rows, Predicate<Scenario> skipped, String reason, Report report) {
        List<String> names = namesOf(rows, skipped);
        if (!names.isEmpty()) {
            names.forEach(rows::remove);
            report.notes().add("Skipped, as " + reason + ": " + String.join(", ", names) + ".");
        }
    }

    private static List<String> namesOf(Map<String, Scenario> rows, Predicate<Scenario> chosen) {
        return rows.entrySet().stream()
                .filter(row -> chosen.test(row.getValue()))
                .map(Map.Entry::getKey)
                .toList();
    }

    private List<String> notes(Map<String, Scenario> rows) throws IOException {
        List<String> notes = new ArrayList<>();
        if (quick) {
            notes.add("Smoke run (--quick): sizes and times were divided by " + QUICK_SHRINK
                    + ", so these figures mean nothing.");
        }
        notes.add("Medians, with the least and the most, of alternating rounds: " + rounds + " on each server.");
        List<String> once = namesOf(rows, row -> !row.needsRepeats());
        if (rounds > 1 && !once.isEmpty()) {
            notes.add("One round only, as their figures hardly vary: " + String.join(", ", once) + ".");
        }
        if (keepAwake) {
            notes.add("The cores were kept awake while rates were measured.");
        }
        notes.add(Machine.describe());
        return notes;
    }

    /** A row that fails is named in the report, and the others still run. */
    private boolean measure(Runner runner, String row, Scenario scenario, Report report) {
        long startNanos = System.nanoTime();
        Path log = out.resolve(row + ".log");
        // Several processes for each of several peers would crowd the machine.
        boolean isGroup = selects("quorum", row) || selects("cluster", row);
        try {
            report.results()
                    .addAll(runner.run(row, scenario, isGroup ? peers.subList(0, 1) : peers, log, () -> progress(".")));
            long seconds = Math.round(Time.secondsSince(startNanos));
            report.secondsByRow().put(row, seconds);
            progress(" " + seconds + " s\n");
            return true;
        } catch (IOException | RuntimeException failure) {
            progress(runner.isClosed() ? " stopped\n" : " failed: " + failure + " (see " + log + ")\n");
            report.notes()
                    .add("The row " + row + " failed: "
                            + String.valueOf(failure.getMessage()).replaceAll("\\s+", " "));
            return false;
        }
    }

    private void progress(String text) {
        commandLine.getErr().append(text).flush();
    }

    private void write(Report report) throws IOException {
        Files.writeString(out.resolve("results.md"), report.markdown());
        Files.writeString(out.resolve("results.csv"), report.csv());
        Files.writeString(out.resolve("results.svg"), report.svg());
    }
}
