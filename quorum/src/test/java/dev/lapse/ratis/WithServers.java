package dev.lapse.ratis;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** For tests of real logs. */
abstract class WithServers {
    @TempDir
    Path folder;

    Servers servers;

    @BeforeEach
    void makeServers() {
        servers = new Servers(folder);
    }

    @AfterEach
    void closeServers() {
        servers.close();
    }
}
