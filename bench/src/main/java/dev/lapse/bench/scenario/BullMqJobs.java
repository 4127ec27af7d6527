package dev.lapse.bench.scenario;

import static dev.lapse.bench.rig.Checks.check;

import dev.lapse.bench.report.Metric;
import dev.lapse.bench.report.Target;
import dev.lapse.bench.report.Unit;
import dev.lapse.bench.rig.Rates;
import dev.lapse.bench.rig.Rig;
import dev.lapse.bench.rig.Server;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Objects;

/** BullMQ itself, in Node.js, adds jobs to a queue and works them off. */
final class BullMqJobs implements Scenario {
    private static final Metric SPEED =
            new Metric("BullMQ jobs, from add to completion", Unit.PER_CPU_SECOND, Target.ratio(1.1));
    private static final String PROGRAM = "jobs.js";
    private static final String QUEUE = "mail";

    @Override
    public List<String> tools() {
        return List.of("node", "npm");
    }

    /** A job passes through far more of a server's code than one command does. */
    @Override
    public int warmUpSeconds() {
        return 15;
    }

    @Override
    public void calibrate(Rig peer) throws IOException {
        Path folder = Files.createDirectories(folder());
        for (String name : List.of("package.json", PROGRAM)) {
            try (InputStream file = Objects.requireNonNull(BullMqJobs.class.getResourceAsStream("bullmq/" + name))) {
                Files.copy(file, folder.resolve(name), StandardCopyOption.REPLACE_EXISTING);
            }
        }
        peer.run(List.of(
                "npm",
                "install",
                "--prefix",
                folder.toString(),
                "--prefer-offline",
                "--ignore-scripts",
                "--omit=optional",
                "--no-audit",
                "--no-fund"));
    }

    @Override
    public Round prepare(Rig rig) throws IOException {
        Server server = rig.start();
        int jobs = rig.scaled(10_000);
        List<String> command = List.of(
                "node",
                folder().resolve(PROGRAM).toString(),
                Server.HOST,
                String.valueOf(server.port()),
                QUEUE,
                String.valueOf(jobs));
        return () -> {
            server.empty();
            Rates rates = Rates.of(server, jobs, () -> rig.run(command));
            long completed = server.client().zcard("bull:" + QUEUE + ":completed");
            check(completed == jobs, completed + " of " + jobs + " jobs were completed");
            check(server.client().hexists("bull:" + QUEUE + ":" + jobs, "returnvalue"), "the last job has no result");
            return List.of(SPEED.is(rates.perCpuSecond()));
        };
    }

    /** Beside the benchmark's jar, so that the packages are fetched once. */
    private static Path folder() {
        String jar = BullMqJobs.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toString();
        return Path.of(URI.create(jar)).resolveSibling("bullmq");
    }
}
