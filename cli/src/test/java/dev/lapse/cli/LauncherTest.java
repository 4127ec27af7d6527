package dev.lapse.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.cli.testing.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The Unix launcher, with stand-ins for {@code java} and {@code mvn} that note how they were called. */
@DisabledOnOs(OS.WINDOWS)
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class LauncherTest {
    private static final String JAVA = """
            case "$*" in
              -version) echo 'openjdk version "%s" 2025-04-15' >&2 ;;
              *Rehearsal*) echo recorded >> "$NOTES"; for last; do :; done; %s > "$last/classes" ;;
              *) echo "pid $$"; printf '<%%s>' "$@" ;;
            esac
            """;

    @TempDir
    Path folder;

    private Path home;
    private Path notes;

    @BeforeEach
    void layOut() throws IOException {
        home = Files.createDirectory(folder.resolve("a b")).toRealPath();
        notes = Files.createFile(folder.resolve("notes"));
        script("jdk/bin/java", JAVA.formatted("17.0.15", "echo classes"));
    }

    @Test
    void becomesJavaThroughLinksAndKeepsEachArgumentWhole() throws IOException {
        Files.createSymbolicLink(folder.resolve("near"), folder.toRealPath().relativize(unpack()));
        Path link = Files.createSymbolicLink(folder.resolve("jdk/far"), folder.resolve("near"));

        Process process = launch(link, "serve", "--save", "", "--bind", "*", "two words");

        assertThat(finish(process).out())
                .startsWith("pid " + process.pid() + "\n<@" + home + "/conf/jvm.options><-XX:SharedArchiveFile=" + home)
                .endsWith(".jsa><-Xmx1g><-Da=*><-jar><" + home
                        + "/lib/lapse.jar><serve><--save><><--bind><*><two words>");
    }

    @Test
    void servesThroughALinkNamedAsRedisIs() throws IOException {
        Path link = Files.createSymbolicLink(folder.resolve("redis-server"), unpack());

        assertThat(finish(launch(link)).out()).endsWith("lapse.jar><serve>");
        assertThat(finish(launch(link, "-v")).out()).endsWith("<serve><--version>");
        assertThat(finish(launch(link, "a.conf", "--save", "")).out()).endsWith("lapse.jar><serve><a.conf><--save><>");
    }

    @Test
    void aProbeDoesWithoutTheServersOptions() throws IOException {
        assertThat(finish(launch(unpack(), "ping")).out()).endsWith("<ping>").doesNotContain("-Xmx1g");
    }

    @Test
    void theImageTakesTheUsualCommandLinesAndLapsesOwn() throws IOException {
        Path launcher = unpack();
        Files.createDirectory(folder.resolve("tools"));
        Files.createSymbolicLink(folder.resolve("tools/lapse"), launcher);
        Files.createSymbolicLink(folder.resolve("tools/redis-server"), launcher);
        Path entry = Path.of("../packaging/entrypoint").toAbsolutePath();

        assertThat(finish(launch(entry)).out()).endsWith(".jar><serve>");
        assertThat(finish(launch(entry, "--port", "1")).out()).endsWith(".jar><serve><--port><1>");
        assertThat(finish(launch(entry, "/a b.conf")).out()).endsWith(".jar><serve></a b.conf>");
        assertThat(finish(launch(entry, "sh", "-c", "exec redis-server -")).out())
                .endsWith(".jar><serve><->");
        assertThat(finish(launch(entry, "audit", "dump.rdb")).out()).endsWith(".jar><audit><dump.rdb>");
    }

    @Test
    void recordsClassesOnceForEachJarAndJava() throws IOException {
        Path launcher = unpack();
        finish(launch(launcher));
        finish(launch(launcher));
        assertThat(Files.readAllLines(notes)).hasSize(1);

        Files.setLastModifiedTime(home.resolve("lib/lapse.jar"), FileTime.fromMillis(1_000_000_000));
        finish(launch(launcher));
        script("jdk/bin/java", JAVA.formatted("25", "echo classes"));
        finish(launch(launcher));
        assertThat(Files.readAllLines(notes)).hasSize(3);
    }

    @Test
    void doesWithoutClassesThatCannotBeRecorded() throws IOException {
        Path launcher = unpack();
        script("jdk/bin/java", JAVA.formatted("17", "! echo half"));
        finish(launch(launcher));

        assertThat(finish(launch(launcher)).out()).contains("<-jar>").doesNotContain("SharedArchiveFile");
        assertThat(Files.readAllLines(notes)).hasSize(1);
    }

    @Test
    void namesAJavaThatIsOldOrMissing() throws IOException {
        Path launcher = unpack();
        for (String version : List.of("1.8.0_452", "11.0.27")) {
            script("jdk/bin/java", JAVA.formatted(version, "true"));
            Run run = finish(launch(launcher));
            assertThat(run.exitCode()).isEqualTo(1);
            assertThat(run.out()).contains("needs Java 17 or later", version);
        }
        Files.delete(folder.resolve("jdk/bin/java"));
        assertThat(finish(launch(launcher)).out()).contains("needs Java 17 or later", "JAVA_HOME");
    }

    @Test
    void ofTwoStartsInACloneOneBuildsAndBothRun() throws IOException {
        Path launcher = cloneSources("echo built >> \"$NOTES\"; touch cli/target/lapse.jar; sleep 1");

        List<Process> starts = List.of(launch(launcher), launch(launcher));

        assertThat(starts).allMatch(start -> finish(start).out().contains("<-jar>"));
        assertThat(Files.readAllLines(notes)).containsOnlyOnce("built");
    }

    @Test
    void aBuildThatWasKilledOrFailedIsDoneAgain() throws IOException {
        Path launcher = cloneSources("touch cli/target/lapse.jar; kill -9 $(readlink target/build.lock)");
        assertThat(finish(launch(launcher)).out()).doesNotContain("<-jar>");

        script("tools/mvn", "touch cli/target/lapse.jar; exit 1");
        assertThat(finish(launch(launcher)).out()).contains("the build failed");

        script("tools/mvn", "touch cli/target/lapse.jar");
        assertThat(finish(launch(launcher)).out()).contains("building", "<-jar>");
    }

    private Path unpack() throws IOException {
        Files.createFile(Files.createDirectory(home.resolve("lib")).resolve("lapse.jar"));
        return copyLauncherTo(Files.createDirectory(home.resolve("bin")));
    }

    private Path cloneSources(String build) throws IOException {
        for (String name : List.of("server/src/main", "quorum/src/main", "cli/src/main", "cli/target")) {
            Files.createDirectories(home.resolve(name));
        }
        for (String name : List.of("pom.xml", "server/pom.xml", "quorum/pom.xml", "cli/pom.xml")) {
            Files.createFile(home.resolve(name));
        }
        script("tools/mvn", build);
        return copyLauncherTo(home);
    }

    private static Path copyLauncherTo(Path target) throws IOException {
        return Files.copy(Path.of("../lapse"), target.resolve("lapse"), StandardCopyOption.COPY_ATTRIBUTES)
                .toRealPath();
    }

    private void script(String name, String body) throws IOException {
        Path file = folder.resolve(name);
        Files.createDirectories(file.getParent());
        Files.writeString(file, "#!/bin/sh\n" + body + "\n");
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
    }

    private Process launch(Path launcher, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(launcher.toString()));
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
        builder.environment().put("JAVA_HOME", folder.resolve("jdk").toString());
        builder.environment().put("PATH", folder.resolve("tools") + ":" + System.getenv("PATH"));
        builder.environment().put("XDG_CACHE_HOME", folder.resolve("cache").toString());
        builder.environment().put("LAPSE_JAVA_OPTS", "-Xmx1g -Da=*");
        builder.environment().put("NOTES", notes.toString());
        return builder.redirectErrorStream(true).start();
    }

    private static Run finish(Process process) {
        String output = process.inputReader(UTF_8).lines().collect(Collectors.joining("\n"));
        return new Run(process.onExit().join().exitValue(), output, "");
    }
}
