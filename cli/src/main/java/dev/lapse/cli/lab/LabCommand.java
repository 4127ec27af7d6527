package dev.lapse.cli.lab;

import dev.lapse.cli.remote.Access;
import dev.lapse.cli.remote.WireException;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code lapse lab}. */
@Command(
        name = "lab",
        header = "Shows by experiment what a replica does with expired keys.",
        description = "Runs each experiment on a throwaway primary and replica in each of Lapse's three expiry modes,"
                + " on a quorum of three, and on any servers that you add, and prints one comparison.",
        sortOptions = false,
        abbreviateSynopsis = true,
        footer = {
            "",
            "Experiments:",
            "  1 ghost count; 2 one expired lock; drift 3a on a healthy link, 3b on a",
            "  delayed link, 3c among long-lived keys; the job guard 4a after a worker",
            "  dies, 4b on a stalled link; 5 events; 6 a writable replica; 7 failover;",
            "  8 a lock across a failover",
            "",
            "Examples:",
            "  lapse lab",
            "  lapse lab --server-binary redis-server --out lab-report",
            "  lapse lab --only 1,2 --server-binary ./valkey-server",
            "  lapse lab --primary redis://localhost:7001 --replica redis://localhost:7002",
            "",
            "A password may come from REDISCLI_AUTH. Exits with 1 if an experiment or the",
            "clean-up failed, and with 2 if the lab could not start."
        })
public final class LabCommand implements Callable<Integer> {
    private static final int FAILED = 1;
    private static final int CANNOT_START = 2;
    private static final int INTERRUPTED = 130;

    @Option(
            names = "--server-binary",
            paramLabel = "PATH",
            description = "Add a redis-server or valkey-server, 3.0 or later. Repeatable.")
    private List<String> programs = new ArrayList<>();

    @Option(
            names = "--primary",
            paramLabel = "URI",
            description = "Add a running pair, which must be empty. The lab changes its settings and promotes its"
                    + " replica, and puts everything back.")
    private @Nullable String primaryUri;

    @Option(names = "--replica", paramLabel = "URI", description = "The replica of that pair.")
    private @Nullable String replicaUri;

    @Option(names = "--only", paramLabel = "ID", split = ",", description = "Run only these experiments, such as 1,3c.")
    private List<String> only = new ArrayList<>();

    @Option(names = "--out", paramLabel = "DIR", description = "Also write report.html and CSV files there.")
    private @Nullable Path outFolder;

    @Mixin
    private Access access = new Access();

    @Spec
    private CommandSpec spec = CommandSpec.create();

    @Override
    public Integer call() {
        Pace pace = new Pace();
        CompletableFuture<Boolean> cleanedUp = new CompletableFuture<>();
        // Ctrl-C ends the JVM as soon as its hooks return, so this one waits for the lab to put everything back.
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            pace.cancel();
            cleanedUp.join();
        }));
        try {
            return runReportingErrors(pace, spec.commandLine().getErr());
        } finally {
            cleanedUp.complete(true);
        }
    }

    private int runReportingErrors(Pace pace, PrintWriter err) {
        Lab lab = new Lab(pace, err);
        try (lab) {
            List<Experiment> experiments = chosenExperiments();
            setUp(lab, pace);
            Results results = lab.run(experiments);
            report(results);
            return results.anyFailed() || !lab.leftBehind().isEmpty() ? FAILED : 0;
        } catch (CancellationException e) {
            err.println("lapse lab: interrupted");
            return INTERRUPTED;
        } catch (LabException | WireException | IllegalArgumentException e) {
            err.println("lapse lab: " + e.getMessage());
            return CANNOT_START;
        } catch (IOException e) {
            err.println("lapse lab: cannot write to " + outFolder + ": " + e);
            return CANNOT_START;
        } finally {
            lab.leftBehind().forEach(failure -> err.println("lapse lab: " + failure));
            err.flush();
        }
    }

    private List<Experiment> chosenExperiments() {
        List<Experiment> all = Experiment.all();
        for (String choice : only) {
            if (all.stream().noneMatch(experiment -> experiment.isNamedBy(choice))) {
                throw new LabException("there is no experiment " + choice + "; lapse lab --help lists them");
            }
        }
        return all.stream()
                .filter(experiment -> only.isEmpty() || only.stream().anyMatch(experiment::isNamedBy))
                .toList();
    }

    /** Checks all that the user gave before it starts a server. */
    private void setUp(Lab lab, Pace pace) throws IOException {
        List<Pair> borrowed = new ArrayList<>();
        if (primaryUri != null && replicaUri != null) {
            borrowed.add(Pair.borrow(access.resolve(primaryUri), access.resolve(replicaUri)));
        } else if (primaryUri != null || replicaUri != null) {
            throw new LabException("--primary and --replica go together");
        }
        List<ServerBinary> binaries =
                programs.stream().map(program -> ServerBinary.of(program, pace)).toList();
        if (outFolder != null) {
            Files.createDirectories(outFolder);
        }
        Results.MODES.forEach(mode -> lab.addThrowawayPair(Results.about(mode), () -> Server.embedded(mode)));
        lab.addQuorum();
        binaries.forEach(binary -> lab.addThrowawayPair(
                "The real server, started for this run from the program that was given.", () -> binary.start(pace)));
        borrowed.forEach(lab::addRunningPair);
    }

    private void report(Results results) throws IOException {
        PrintWriter out = spec.commandLine().getOut();
        ConsoleReport.print(results, out);
        out.flush();
        if (outFolder != null) {
            Path page = outFolder.resolve("report.html");
            CsvReport.write(results, outFolder);
            HtmlReport.write(results, page);
            out.println("Wrote " + page + " and the CSV files beside it.");
            out.flush();
        }
    }
}
