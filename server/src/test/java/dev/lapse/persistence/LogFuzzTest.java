package dev.lapse.persistence;

import static dev.lapse.persistence.DiskTest.records;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.lapse.config.ConfigException;
import dev.lapse.persistence.folder.Handover;
import dev.lapse.testing.FakeDisk;
import dev.lapse.testing.Fuzzed;
import dev.lapse.testing.ManualClock;
import dev.lapse.testing.TestClient;
import dev.lapse.testing.TestNode;
import dev.lapse.testing.World;
import java.util.List;
import java.util.stream.Stream;

/**
 * A server refuses a log and leaves its files alone, or starts from it, and then also from what it made of it. An input
 * is the manifest and two increments, with a bar between them.
 */
class LogFuzzTest extends Fuzzed {
    private static final List<String> PATHS = List.of(DiskTest.MANIFEST, "appendonlydir/a", "appendonlydir/b");
    private static final String MANIFEST = "# lapse-log x none\nfile a seq 1 type i\nfile \"b\" seq 2 type i\n|";

    @Override
    protected Stream<byte[]> seeds() {
        return texts(
                MANIFEST + records("SELECT 1", "SET k v PXAT 5", "MULTI", "RPUSH l a", "DEL k", "EXEC") + "|",
                MANIFEST + "#TS:1\r\n#SUM:7:0\r\n|" + records("HSET h f v"),
                MANIFEST + records("SET k v") + "|" + new Handover(1, 90, 27).format() + "\r\n" + records("INCR n"),
                MANIFEST + "|#REPL:" + "a".repeat(40) + ":7:0\r\n" + records("MULTI", "SADD s a")
                        + "*2\r\n$3\r\nDE\0\0",
                "file a seq 1 type b\r\nfile c seq 1 type h\nfile b seq 1 type i|REDIS0010\0\1k\1v\377\0\0\0\0\0\0\0\0|"
                        + records("APPEND k w"));
    }

    @Override
    protected void check(byte[] input) {
        String[] files = (new String(input, ISO_8859_1) + "||").split("\\|", -1);
        FakeDisk disk = new FakeDisk(new ManualClock());
        for (int i = 0; i < PATHS.size(); i++) {
            disk.put(PATHS.get(i), files[i].getBytes(ISO_8859_1));
        }
        try (World world = new World()) {
            TestNode node;
            try {
                node = world.startOn(disk, "--appendonly", "yes", "--databases", "2", "--proto-max-bulk-len", "1mb");
            } catch (ConfigException refusal) {
                assertFalse(refusal.getMessage().contains("ERR internal"), refusal::getMessage);
                for (int i = 0; i < PATHS.size(); i++) {
                    assertArrayEquals(files[i].getBytes(ISO_8859_1), disk.get(PATHS.get(i)));
                }
                return;
            }
            requireWriteOutlastsKill(node);
        }
    }

    private static void requireWriteOutlastsKill(TestNode node) {
        TestClient client = node.connect();
        assertEquals("OK", client.call("SET written afterwards"));
        Object keys = client.call("DBSIZE");
        node.crash(node.disk().afterKill());
        node.boot();
        client = node.connect();
        assertEquals("afterwards", client.call("GET written"));
        assertEquals(keys, client.call("DBSIZE"));
    }
}
