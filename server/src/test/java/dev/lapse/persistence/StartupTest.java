package dev.lapse.persistence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lapse.persistence.folder.Handover;
import dev.lapse.testing.FakeDisk;
import dev.lapse.testing.World;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class StartupTest extends DiskTest {
    private static final String SECOND_INCREMENT = "appendonlydir/appendonly.aof.2.incr.aof";
    private static final String FIRST = records("SET a 1");

    private void writeLog(String... increments) {
        StringBuilder manifest = new StringBuilder();
        for (int sequence = 1; sequence <= increments.length; sequence++) {
            String name = "appendonly.aof." + sequence + ".incr.aof";
            manifest.append("file " + name + " seq " + sequence + " type i\n");
            write("appendonlydir/" + name, increments[sequence - 1]);
        }
        write(MANIFEST, manifest.toString());
    }

    @Test
    void dropsALastRecordWhereverItIsTorn() {
        String last = records("MULTI", "SET b 1", "SET c 1", "EXEC");
        for (int length = 1; length < last.length(); length++) {
            for (String padding : List.of("", "\0".repeat(100))) {
                kill();
                writeLog(FIRST + last.substring(0, length) + padding);

                restart(LOG_ON).expect("DBSIZE", 1);
                assertThat(read(FIRST_INCREMENT)).isEqualTo(FIRST);
            }
        }
    }

    @Test
    void dumpWinsOverALogThatIsTornBeforeItWasSaved() {
        restart(LOG_ON).run("SET a 1");
        int syncedBytes = read(FIRST_INCREMENT).length();
        client.run("SET saved 2", "SAVE");
        kill();
        // The file has kept its length, and lost what was not synced.
        String log = read(FIRST_INCREMENT);
        write(FIRST_INCREMENT, log.substring(0, syncedBytes) + "\0".repeat(log.length() - syncedBytes));

        restart(LOG_ON).expect("GET saved", "2").run("SET later 3");
        restart(LOG_ON).expect("MGET a saved later", List.of("1", "2", "3"));
    }

    @Test
    void newerDumpIsNotTakenForAnOlderOneOfItsSize() {
        restart().run("SET k old", "SAVE", "BGREWRITEAOF");
        int olderBytes = disk.get("dump.rdb").length;
        client.run("SET k new", "SAVE");

        assertThat(disk.get("dump.rdb")).hasSize(olderBytes);
        restart().expect("GET k", "new");
    }

    @Test
    void dumpThatOvertakesTheEndOfARewriteStaysTheNewer() {
        for (int seed = 0; seed < 40; seed++) {
            SplittableRandom order = new SplittableRandom(seed);
            restartFrom(new FakeDisk(diskClock)).run("SET k old");
            client.send("BGREWRITEAOF").wire().deliver(Integer.MAX_VALUE);
            while (disk.paths().stream().noneMatch(path -> path.contains(".base."))) {
                node.engine().turn();
                node.runOneTask(order);
            }
            client.send("SET k new").send("SAVE").wire().deliver(Integer.MAX_VALUE);
            do {
                node.engine().turn();
            } while (node.runOneTask(order));

            restart().expect("GET k", "new");
        }
    }

    @Test
    void tornRecordStopsTheStartIfSoConfigured() {
        writeLog(FIRST + "*3\r\n$3\r\nSE");

        assertThatStartIsRefused("--appendonly", "yes", "--aof-load-truncated", "no")
                .hasMessageContaining("torn record at offset " + FIRST.length());
    }

    @Test
    void damageStopsTheStartAndNamesThePlace() {
        for (String damaged : List.of(
                "garbage\r\n",
                "*2\r\n$3\r\nDEL\r\n$1\r\nabc\r\n",
                "*2\r\n$3\r\nDEL\r\n$9999\r\nb\r\n",
                "\0\0\0\0",
                records("NOSUCH k"),
                records("SELECT 99"))) {
            writeLog(FIRST + damaged + records("SET c 1"));

            assertThatStartIsRefused(LOG_ON)
                    .hasMessageContaining("/data/" + FIRST_INCREMENT)
                    .hasMessageContaining("at offset " + FIRST.length())
                    .hasMessageContaining("truncate -s " + FIRST.length());
        }
    }

    @Test
    void changedValueIsCaughtButARecordTakenOutByHandIsNot() {
        restart(LOG_ON).run("SET k precious", "FLUSHALL");
        node.stop();
        String log = read(FIRST_INCREMENT);

        write(FIRST_INCREMENT, log.replace("precious", "previous"));
        assertThatStartIsRefused(LOG_ON).hasMessageContaining("is damaged at offset 0");
        write(FIRST_INCREMENT, log.replace(records("FLUSHALL"), ""));
        restart(LOG_ON).expect("GET k", "precious");
    }

    @Test
    void earlierFileMayLackOnlyWhatWasNeverSynced() {
        String handover = new Handover(1, 100, FIRST.length()).format() + "\r\n";
        writeLog(FIRST + "*3\r\n", records("SET c 1"));
        assertThatStartIsRefused(LOG_ON).hasMessageContaining("is cut short");
        writeLog("", handover + records("SET c 1"));
        assertThatStartIsRefused(LOG_ON).hasMessageContaining("is cut short");

        writeLog(FIRST, handover + records("SET c 1"));
        restart(LOG_ON).expect("KEYS *", List.of("a"));
        assertThat(read(SECOND_INCREMENT)).isEmpty();
    }

    @Test
    void missingOrDamagedFilesStopTheStart() throws Exception {
        writeLog(FIRST, FIRST);
        disk.delete(SECOND_INCREMENT);
        assertThatStartIsRefused(LOG_ON).hasMessageContaining(SECOND_INCREMENT + " is part of the log, but is missing");
        write(MANIFEST, "file ../dump.rdb seq 1 type b\n");
        assertThatStartIsRefused(LOG_ON).hasMessageContaining("line 1 is not valid");
        disk.delete(MANIFEST);
        assertThatStartIsRefused(LOG_ON).hasMessageContaining("manifest is missing");

        restartFrom(new FakeDisk(diskClock)).run("SET k precious", "SAVE");
        write("dump.rdb", read("dump.rdb").replace("precious", "previous"));
        assertThatStartIsRefused(LOG_ON).hasMessageContaining("/data/dump.rdb: the checksum does not match at offset");
    }

    @Test
    void readsAManifestAsAnEditorSavesIt() {
        writeLog(FIRST);
        write(MANIFEST, "\u00ef\u00bb\u00bf# note\r\n\r\n" + read(MANIFEST).strip());

        restart(LOG_ON).expect("GET a", "1");
    }

    @Test
    void takesOverASingleFileLogWithOrWithoutAPreamble() {
        restart().run("SET old 1", "SAVE");
        for (String preamble : List.of("", read("dump.rdb"))) {
            disk = new FakeDisk(diskClock);
            write("appendonly.aof", preamble + FIRST + "*3\r\n");

            restart(LOG_ON).run("SET b 1");
            restart(LOG_ON).expect("EXISTS a b", 2).expect("EXISTS old", preamble.isEmpty() ? 0 : 1);
        }
    }

    /** No clock moves here, so the files' own marks decide. */
    @Test
    void newestDataWinsHoweverTheSettingsChange() {
        restart().run("INCR n", "SAVE");
        restart(LOG_ON).expect("INCR n", 2);
        restart(LOG_ON).expect("INCR n", 3).run("SAVE").expect("INCR n", 4);
        restart().expect("INCR n", 5).run("SAVE");
        restart().expect("INCR n", 6).run("SAVE");
        restart(LOG_ON)
                .expect("INCR n", 7)
                .run("CONFIG SET appendonly no")
                .expect("INCR n", 8)
                .run("SAVE");
        restart(LOG_ON).expect("INCR n", 9).run("SAVE", "BGREWRITEAOF").expect("INCR n", 10);
        restart().expect("INCR n", 11).run("BGREWRITEAOF");
        restart(LOG_ON).expect("GET n", "11");
    }

    @Test
    void dumpFromElsewhereWinsOnlyIfItIsNewerAndThenOnlyOnce() {
        world.advance(5000);
        restart().run("SET from dump", "SAVE");
        String dump = read("dump.rdb");
        disk = new FakeDisk(diskClock);
        writeLog(records("SET from log"));
        diskClock.step(60_000);
        write("dump.rdb", dump);
        FakeDisk logWrittenLater = disk.afterKill();
        diskClock.step(-60_000);

        restart(LOG_ON).expect("GET from", "dump").run("SET from later");
        assertThat(read(FIRST_INCREMENT + ".superseded")).isEqualTo(records("SET from log"));
        restart(LOG_ON).expect("GET from", "later");

        disk = logWrittenLater;
        diskClock.step(10_000);
        writeLog(records("SET from log"));
        restart(LOG_ON).expect("GET from", "log");
    }

    @Test
    void crashWhileTheFirstLogIsMadeLosesNothing() {
        restart().run("SET k v", "SAVE");
        FakeDisk onlyDump = disk;
        for (int steps = 0; steps < 14; steps++) {
            disk = onlyDump.afterKill();
            disk.failAfter(steps);
            try (World doomed = new World()) {
                assertThatThrownBy(() -> doomed.startOn(disk, LOG_ON)).hasMessageContaining("Input/output error");
            }

            restartFrom(disk.afterPowerCut(new SplittableRandom(steps)), LOG_ON).expect("GET k", "v");
        }
    }

    @Test
    void answersLoadingWithProgress() {
        restart(LOG_ON);
        kill();
        writeLog(FIRST.repeat(100_000));
        node.boot();

        client = node.connect().send("GET a").send("INFO persistence");
        node.poll(0);
        node.turn();

        assertThat(client.rawReplies())
                .startsWith("-LOADING ")
                .contains("loading:1", "loading_total_bytes:" + FIRST.length() * 100_000)
                .containsPattern("loading_loaded_perc:[1-9]\\d?\\.");
        client.expect("GET a", "1");
    }
}
