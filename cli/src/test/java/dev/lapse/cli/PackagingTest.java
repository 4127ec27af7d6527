package dev.lapse.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.cli.testing.Run;
import dev.lapse.config.Config;
import dev.lapse.config.Setting;
import dev.lapse.config.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

class PackagingTest {
    private static final Path SAMPLE = Path.of("../packaging/lapse.conf");

    @TempDir
    Path folder;

    @Test
    void theSampleChangesNothingAndItsLinesAreDefaultsOrValidExamples() throws IOException {
        assertThat(differences(SAMPLE)).isEmpty();
        List<String> lines = Files.readAllLines(SAMPLE);
        int checked = 0;
        for (int i = 1; i < lines.size(); i++) {
            if (lines.get(i).matches("# [a-z-]+ .*[^.]") && !lines.get(i).endsWith(":")) {
                String line = lines.get(i).substring(2).replace("/var/lib/lapse", folder.toString());
                boolean isExample = lines.get(i - 1).endsWith("For example:");
                assertThat(differences(Files.writeString(folder.resolve("one.conf"), line)))
                        .as(line)
                        .hasSize(isExample ? 1 : 0);
                checked++;
            }
        }
        assertThat(checked).isGreaterThan(10);
    }

    @Test
    void everyCommandHasExamplesAndAVersion() {
        Set<String> names = new CommandLine(Main.class).getSubcommands().keySet();
        assertThat(Run.of(Main.class, "--help").out()).contains(names).contains("Examples:");
        assertThat(names).isNotEmpty().allSatisfy(name -> {
            assertThat(Run.of(Main.class, name, "--help").out()).containsSubsequence("Examples:", "lapse " + name);
            assertThat(Run.of(Main.class, name, "--version").out()).startsWith("lapse ");
        });
    }

    @Test
    void completionKnowsTheOptionsAndTheDirectives() {
        assertThat(Run.of(Main.class, "completion").out()).contains("--server-binary", "--counted-prefixes");
    }

    private static List<Setting<?>> differences(Path file) {
        Config loaded = Config.fromArguments(List.of(file.toString()));
        Config defaults = new Config();
        return Settings.all().stream()
                .filter(setting -> !loaded.text(setting).equals(defaults.text(setting)))
                .toList();
    }
}
