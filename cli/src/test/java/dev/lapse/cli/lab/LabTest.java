package dev.lapse.cli.lab;

import static dev.lapse.cli.testing.Servers.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.cli.testing.Run;
import dev.lapse.cli.testing.Servers;
import dev.lapse.cli.testing.Servers.Server;
import dev.lapse.testing.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class LabTest {
    @RegisterExtension
    final Servers servers = new Servers();

    @TempDir
    Path folder;

    @Test
    void stockRedisAgreesWithItsModeAndARunningPairIsPutBack() throws Exception {
        Server primary = servers.stock(folder);
        Server replica = servers.stock(folder, "--notify-keyspace-events", "Kl").follow(primary);
        Map<String, String> settings = replica.client().configGet("*");
        String binary = Programs.require("redis-server").toString();
        Path out = folder.resolve("out");

        Run run = lab(
                "--server-binary",
                binary,
                "--primary",
                primary.uri(),
                "--replica",
                replica.uri(),
                "--out",
                out.toString());

        assertThat(run.exitCode()).as(run.out() + run.err()).isZero();
        assertThat(run.prose())
                .containsPattern("\\. Redis [\\d.]+ agrees with Lapse redis-7.4 on 11 of 11 findings")
                .containsPattern("Your Redis [\\d.]+ agrees with Lapse redis-7.4 on 11 of 11 findings")
                .contains("Lapse exact, Lapse quorum: Both counts follow the number of live locks.")
                .contains("Lapse quorum: The worker skips no free job, because the replica says that it cannot know.")
                .contains("Lapse quorum: No lock is granted twice", "Lapse quorum has no result for 3b, 6.")
                .doesNotContain("Lapse quorum agrees");
        assertThat(Files.readAllLines(out.resolve("figures.csv")))
                .contains(
                        "1. Ghost count,Replica DBSIZE,0,1000,1000,0,1000,1000",
                        "1. Ghost count,Keys that GET returns,0,0,1000,0,0,0",
                        "2. One expired lock,Replica TTL,-2,-2,0,-2,-2,-2",
                        "2. One expired lock,Primary DBSIZE,0,1,1,0,1,1",
                        "\"4a. The job guard, after a worker dies\",Skipped after replica GET,0,0,100,0,0,0",
                        "\"4b. The job guard, on a stalled link\",Skipped after replica GET,100,100,100,0,100,100",
                        "\"4b. The job guard, on a stalled link\",\"Free, by SET NX on the primary\",100,100,100,100,100,100",
                        "5. Events,Event on the replica,expired,del,del,expired,del,del",
                        "6. A writable replica's own keys,Left after a full resync,0,0,0,,0,0",
                        "7. Failover,Keys expired after promotion,20000,20000,20000,20000,20000,20000",
                        "8. A lock across a failover,Granted by the cut-off primary,100,100,100,0,100,100",
                        "8. A lock across a failover,Granted by its heir,100,100,100,100,100,100",
                        "8. A lock across a failover,Locks granted twice,100,100,100,0,100,100",
                        "8. A lock across a failover,Tokens given twice,100,100,100,0,100,100");
        assertThat(run.prose())
                .startsWith("What does a replica do with expired keys? It keeps them until its primary deletes them.")
                .contains("Lapse redis-3.0: Lapse set to imitate", "running already, at " + primary.name());
        assertExactModeCountsWhatIsAlive(out.resolve("drift-long-lived-keys.csv"));
        assertThat(out.resolve("drift-delayed-link.csv")).content().startsWith("server,ms since the deadline,");
        assertThat(out.resolve("report.html")).content().contains("<polyline").doesNotContain("src=", "href=");
        assertThat(replica.client().configGet("*")).isEqualTo(settings);
        assertEmptyAndLinked(primary, replica);
        primary.write("swept", 1, 1);
        until(() -> primary.client().dbSize() == 0);
        assertFitsAPhone(out.resolve("report.html"));
    }

    @Test
    void anInterruptPutsARunningPairBack() throws Exception {
        Server primary = servers.stock(folder);
        Server replica = servers.stock(folder).follow(primary);
        Process lab = Run.process("lab", "--only", "5", "--primary", primary.uri(), "--replica", replica.uri())
                .redirectOutput(folder.resolve("lab.log").toFile())
                .start();
        servers.closing(lab::destroyForcibly);
        until(() -> primary.client().dbSize() > 1);

        lab.destroy();
        lab.waitFor();

        assertThat(folder.resolve("lab.log")).content().contains("lapse lab: interrupted");
        assertThat(replica.client().configGet("notify-keyspace-events")).containsValue("");
        assertEmptyAndLinked(primary, replica);
    }

    @Test
    void saysWhatItCouldNotRunWhereDebugIsDenied() throws Exception {
        Server primary = servers.stock(folder, "--enable-debug-command", "no");
        Server replica = servers.stock(folder).follow(primary);

        Run run = lab("--only", "2,4A", "--primary", primary.uri(), "--replica", replica.uri());

        assertThat(run.exitCode()).isZero();
        assertThat(run.prose())
                .contains("Not run: the primary denies DEBUG", "has no result for 2, 4a.")
                .contains("It depends on the server, going by experiment 2.")
                .doesNotContain("4b.");
    }

    @Test
    void refusesAPairThatIsInUseOrIsNoPair() throws Exception {
        Server primary = servers.stock(folder);
        Server other = servers.stock(folder);
        assertRefused(lab("--primary", primary.uri(), "--replica", other.uri()), "is not a connected replica of");

        primary.client().select(9);
        primary.client().set("precious", "data");
        assertRefused(lab("--primary", primary.uri(), "--replica", other.uri()), "holds keys (1)");
        assertThat(primary.client().keys("*")).containsExactly("precious");
    }

    @Test
    void refusesBadArguments() {
        assertRefused(lab("--only", "9"), "there is no experiment 9");
        assertRefused(lab("--only", "3,3d"), "there is no experiment 3d");
        assertRefused(lab("--replica", "redis://unused.invalid"), "go together");
        assertRefused(lab("--server-binary", folder.resolve("missing").toString()), "missing");
        assertRefused(lab("--server-binary", Programs.require("true").toString()), "is not a redis-server");
    }

    private static void assertExactModeCountsWhatIsAlive(Path samples) throws Exception {
        assertThat(Files.readAllLines(samples))
                .filteredOn(line -> line.startsWith("Lapse exact,"))
                .hasSize(41)
                .allMatch(line -> line.matches("Lapse exact,\\d+,(\\d+),\\1,\\1"));
    }

    /** Every cell lies within the screen, and holds its text without breaking a figure. */
    private void assertFitsAPhone(Path report) throws Exception {
        Path probe = Files.writeString(report.resolveSibling("probe.html"), """
                <iframe src="report.html" style="width: 360px; border: 0" onload="
                  const cells = [...contentDocument.querySelectorAll('th, td:not(:empty)')];
                  const unfit = cells.filter(cell => cell.getBoundingClientRect().right > 360
                      || (cell.tagName == 'TD' && cell.offsetHeight > 30));
                  document.title = `${unfit.length} of ${cells.length} cells`"></iframe>
                """);
        List<String> flags = new ArrayList<>(List.of("--headless", "--disable-gpu", "--disable-background-networking"));
        flags.addAll(List.of("--allow-file-access-from-files", "--user-data-dir=" + folder.resolve("browser")));
        if (System.getProperty("user.name").equals("root")) {
            flags.add("--no-sandbox");
        }
        flags.addAll(List.of("--dump-dom", probe.toUri().toString()));
        assertThat(Programs.run(folder, "", "chromium", flags.toArray(String[]::new)))
                .containsPattern("<title>0 of \\d{3} cells");
    }

    private static Run lab(String... arguments) {
        return Run.of(new LabCommand(), arguments);
    }

    private static void assertRefused(Run run, String reason) {
        assertThat(run.exitCode()).isEqualTo(2);
        assertThat(run.err()).contains(reason).hasLineCount(1);
    }

    private static void assertEmptyAndLinked(Server primary, Server replica) {
        assertThat(primary.client().dbSize()).isZero();
        assertThat(replica.client().dbSize()).isZero();
        assertThat(replica.client().info("replication"))
                .contains("master_port:" + primary.port(), "master_link_status:up");
    }
}
