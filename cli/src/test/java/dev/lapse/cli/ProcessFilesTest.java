package dev.lapse.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lapse.config.Config;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProcessFilesTest {
    @TempDir
    Path folder;

    private Config with(String option, String value) {
        return Config.fromArguments(List.of("--dir", folder.toString(), option, value));
    }

    @Test
    void theLogKeepsWhatEarlierRunsWrote() throws IOException {
        Path file = Files.writeString(folder.resolve("server.log"), "before\n");
        try (PrintStream log = ProcessFiles.openLog(with("--logfile", "server.log"))) {
            log.print("after");
        }
        assertThat(file).hasContent("before\nafter");
    }

    @Test
    void aLogThatCannotBeOpenedStopsTheStart() {
        assertThatThrownBy(() -> ProcessFiles.openLog(with("--logfile", "none/server.log")))
                .hasMessageEndingWith("server.log': No such file or directory");
    }

    @Test
    void writesThePid() {
        ProcessFiles.writePid(with("--pidfile", "server.pid"));
        assertThat(folder.resolve("server.pid"))
                .hasContent(String.valueOf(ProcessHandle.current().pid()));
    }
}
