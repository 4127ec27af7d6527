package dev.lapse.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.Programs;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MainTest {
    private final StringWriter output = new StringWriter();

    @TempDir
    Path folder;

    private int run(String... arguments) {
        PrintWriter writer = new PrintWriter(output);
        String[] all = Stream.concat(Stream.of("--quick", "--rounds=1", "--out=" + folder), Stream.of(arguments))
                .toArray(String[]::new);
        return Main.command().setOut(writer).setErr(writer).execute(all);
    }

    @Test
    void measuresARowAndLeavesNoProcessBehind() throws IOException {
        Programs.require("redis-benchmark");
        String redis = Programs.require("redis-server").toString();
        List<ProcessHandle> before = ProcessHandle.current().children().toList();

        assertThat(run("--server", redis, "--peer", redis, "--peer", redis, "--keep-awake", "latency-growing"))
                .as("%s", output)
                .isZero();

        assertThat(Files.readString(folder.resolve("results.md")))
                .contains("Smoke run", "kept awake", "(peer 2) | Ratio", "The rows took")
                .containsPattern("`latency-growing` .* ms \\| [0-9.]+ \\| [0-9.]+ \\|");
        assertThat(folder.resolve("results.csv")).isNotEmptyFile();
        assertThat(folder.resolve("results.svg")).isNotEmptyFile();
        assertThat(ProcessHandle.current().children()).isSubsetOf(before);
    }

    @Test
    void skipsTheRowsThatItHasNoProgramFor() {
        String redis = Programs.require("redis-server").toString();

        assertThat(run("--server", redis, "--peer", redis, "--etcd=" + folder.resolve("missing"), "quorum"))
                .isZero();

        assertThat(folder.resolve("results.md"))
                .content()
                .contains("Skipped, as etcd is not installed: quorum-locks, quorum-lock-time, quorum-failover.")
                .contains("Skipped, as only Lapse forms a quorum: quorum-set, quorum-get.");
    }

    @Test
    void saysHowToReplaceAMissingPeer() {
        String redis = Programs.require("redis-server").toString();

        assertThat(run("--server", redis, "--peer=" + folder.resolve("missing"), "set"))
                .isEqualTo(1);
        assertThat(output.toString()).contains("missing is not installed", "--peer");
    }

    @Test
    void refusesAnUnknownRow() {
        assertThat(run("sett")).isEqualTo(2);
        assertThat(output.toString()).contains("There is no row called sett", "expiry-lag");
    }

    @Test
    void showsWhyAServerDidNotStart() {
        assertThat(run("--server", "sh -c 'echo no such directive'", "set")).isEqualTo(1);
        assertThat(output.toString()).contains("the server exited: no such directive");
    }
}
