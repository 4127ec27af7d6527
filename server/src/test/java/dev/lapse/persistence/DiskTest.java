package dev.lapse.persistence;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lapse.config.ConfigException;
import dev.lapse.testing.FakeDisk;
import dev.lapse.testing.ManualClock;
import dev.lapse.testing.Resp;
import dev.lapse.testing.TestClient;
import dev.lapse.testing.TestNode;
import dev.lapse.testing.World;
import java.util.Map;
import java.util.TreeMap;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.AfterEach;

/** The base of a test that runs one node after another on a fake disk. */
abstract class DiskTest {
    static final String[] LOG_ON = {"--appendonly", "yes"};
    static final String MANIFEST = "appendonlydir/appendonly.aof.manifest";
    static final String FIRST_INCREMENT = "appendonlydir/appendonly.aof.1.incr.aof";

    final World world = new World();
    final ManualClock diskClock = new ManualClock();
    FakeDisk disk = new FakeDisk(diskClock);
    TestNode node;
    TestClient client;

    @AfterEach
    final void closeWorld() {
        world.close();
    }

    /** Kills the node, if there is one, and starts another from what it left. */
    TestClient restart(String... directives) {
        return restartFrom(disk.afterKill(), directives);
    }

    TestClient restartFrom(FakeDisk remains, String... directives) {
        kill();
        disk = remains;
        node = world.startOn(disk, directives);
        client = node.connect();
        return client;
    }

    void kill() {
        if (node != null) {
            node.crash(disk);
        }
    }

    /** Asserts that no node starts from the disk, and that trying changes no file. */
    AbstractThrowableAssert<?, ?> assertThatStartIsRefused(String... directives) {
        kill();
        Map<String, String> before = files();
        try (World other = new World()) {
            return assertThatThrownBy(() -> other.startOn(disk, directives)).isInstanceOf(ConfigException.class);
        } finally {
            assertThat(files()).isEqualTo(before);
        }
    }

    /** Without the locks. */
    Map<String, String> files() {
        Map<String, String> files = new TreeMap<>();
        disk.paths().stream().filter(path -> !path.startsWith(".")).forEach(path -> files.put(path, read(path)));
        return files;
    }

    String read(String path) {
        return new String(disk.get(path), ISO_8859_1);
    }

    void write(String path, String content) {
        disk.put(path, content.getBytes(ISO_8859_1));
    }

    static String records(String... lines) {
        StringBuilder text = new StringBuilder();
        for (String line : lines) {
            text.append(new String(Resp.encode((Object[]) line.split(" ")), ISO_8859_1));
        }
        return text.toString();
    }
}
