package dev.lapse.cli.audit;

import dev.lapse.cli.remote.Access;
import dev.lapse.cli.remote.WireException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code lapse audit}. */
@Command(
        name = "audit",
        header = "Finds the expired keys that Redis, Valkey or Lapse still holds, and says why.",
        description =
                "Examines a primary and its replicas, every shard of a cluster, or an RDB file. It sends no write,"
                        + " and scans only replicas unless you ask for more.",
        sortOptions = false,
        abbreviateSynopsis = true,
        exitCodeOnExecutionException = AuditCommand.CANNOT_AUDIT,
        footer = {
            "",
            "Examples:",
            "  lapse audit redis://localhost:6379",
            "  REDISCLI_AUTH=secret lapse audit --cacert ca.pem rediss://auditor@cache:6380",
            "  lapse audit --json --quiet redis://localhost:7001 redis://localhost:7002",
            "  lapse audit --depth 2 dump.rdb",
            "",
            "Exit codes: 0 healthy, 1 a cause was found, 2 could not audit, 3 nothing was",
            "found but something could not be examined."
        })
public final class AuditCommand implements Callable<Integer> {
    static final int CANNOT_AUDIT = 2;

    @Parameters(
            paramLabel = "TARGET",
            arity = "1..*",
            description = "An RDB file, or the redis:// or rediss:// URI of any node. Add the URIs of nodes that"
                    + " cannot be found from the first.")
    private List<String> targets = new ArrayList<>();

    @Mixin
    private Settings settings = new Settings();

    @Option(names = "--json", description = "Print the report as JSON.")
    private boolean json;

    @Option(
            names = {"-q", "--quiet"},
            description = "Show no progress.")
    private boolean quiet;

    @Mixin
    private Access access = new Access();

    @Spec
    private CommandSpec spec = CommandSpec.create();

    @Override
    public Integer call() throws InterruptedException {
        PrintWriter out = spec.commandLine().getOut();
        PrintWriter err = spec.commandLine().getErr();
        try {
            settings.validate();
            Report report = audit(new Progress(quiet ? new PrintWriter(Writer.nullWriter()) : err));
            if (json) {
                JsonReport.print(report, out);
            } else {
                TextReport.print(report, out);
            }
            out.flush();
            return report.verdict().exitCode;
        } catch (WireException | IOException | IllegalArgumentException e) {
            err.println("lapse audit: " + e.getMessage());
            err.flush();
            return CANNOT_AUDIT;
        }
    }

    private Report audit(Progress progress) throws IOException, InterruptedException {
        String first = targets.get(0);
        if (targets.size() == 1 && Files.exists(Path.of(first))) {
            return auditFile(Path.of(first), progress);
        }
        // What may be a mistyped URI is not echoed, because it may hold a password.
        if (targets.size() == 1 && !first.contains(":") && !first.contains("@")) {
            throw new IOException("there is no file " + first + ", and a server's URI starts with redis://");
        }
        return new Survey(settings, progress).run(access.resolve(targets));
    }

    private Report auditFile(Path file, Progress progress) throws IOException {
        String name = file.toString();
        progress.begin("Reading " + name);
        Snapshot snapshot;
        try (InputStream source = Files.newInputStream(file)) {
            snapshot = Snapshot.read(source, Files.getLastModifiedTime(file).toMillis(), settings, progress);
        } catch (IOException e) {
            throw new IOException("cannot read " + name + ": " + e.getMessage(), e);
        }
        List<String> gaps = snapshot.keepsGhosts()
                ? List.of()
                : List.of("This version leaves expired keys out of its snapshots, so the server may have held more"
                        + " ghosts than the file does. Audit the running server.");
        return new Report(
                List.of(new Report.Entry(name, "file", snapshot.product(), snapshot.census())),
                null,
                Diagnosis.ofFile(name, snapshot.census(), settings.maxGhosts),
                gaps);
    }
}
