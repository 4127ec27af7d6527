package dev.lapse.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.cli.testing.Jvm;
import dev.lapse.testing.SocketClient;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LoggingTest {
    @Test
    void theLevelChangesWhileTheServerRuns(@TempDir Path folder) throws IOException {
        try (ServerProcess server = new ServerProcess(Jvm.quick(), folder, "--loglevel", "warning");
                SocketClient client = server.connect()) {
            client.call("SAVE");
            assertThat(server.output()).doesNotContain("INFO");

            client.call("CONFIG", "SET", "loglevel", "notice");
            client.call("SAVE");
            client.call("CONFIG", "SET", "loglevel", "nothing");
            client.call("SAVE");
            assertThat(server.output().lines().filter(line -> line.contains("Saved")))
                    .singleElement()
                    .asString()
                    .matches("\\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d:\\d\\d\\.\\d{3} INFO Saved .*");
        }
    }
}
