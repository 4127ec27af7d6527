package dev.lapse.ratis;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** For tests of real logs. */
abstract class WithServers {
    @TempDir
    Path folder;

    Servers servers;

    @BeforeAll
    static void warmUp(@TempDir Path scratch) {
        Servers.warmUp(scratch);
    }

    @BeforeEach
    void makeServers() {
        servers = new Servers(folder);
    }

    @AfterEach
    void closeServers() {
        servers.close();
    }
}
