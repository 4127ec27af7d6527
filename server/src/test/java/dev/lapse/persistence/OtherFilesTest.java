package dev.lapse.persistence;

import dev.lapse.testing.FakeDisk;
import java.util.List;
import org.junit.jupiter.api.Test;

class OtherFilesTest extends DiskTest {
    private static final String TO_THE_LOG = "set appenddirname to appendonlydir and appendfilename to appendonly.aof";

    @Test
    void changedDumpNameDoesNotStartEmpty() {
        restart("--dbfilename", "no-ending").run("SET k v", "SAVE");
        for (int attempt = 0; attempt < 2; attempt++) {
            assertThatStartIsRefused(LOG_ON)
                    .hasMessageContaining("Not starting empty beside /data/no-ending")
                    .hasMessageContaining("set dbfilename to no-ending");
        }
        restart("--dbfilename", "no-ending").expect("GET k", "v");
    }

    @Test
    void changedLogNameStartsNeitherEmptyNorFromAnOlderDump() {
        restart(LOG_ON).run("SET k old");
        assertThatLogCannotBeRenamed("Not starting empty");
        restart(LOG_ON).run("SAVE", "SET k new");
        assertThatLogCannotBeRenamed("Not starting from older data");
        restart(LOG_ON).run("BGREWRITEAOF");
        assertThatLogCannotBeRenamed("Not starting from older data");
        restart(LOG_ON).expect("GET k", "new");
    }

    private void assertThatLogCannotBeRenamed(String refusal) {
        for (String setting : List.of("--appenddirname", "--appendfilename")) {
            assertThatStartIsRefused(setting, "other").hasMessageContainingAll(refusal, TO_THE_LOG);
        }
    }

    @Test
    void changedDumpNameDoesNotStartFromAnOlderLog() {
        restart(LOG_ON).run("SET k old");
        restart().run("SET k new", "SAVE");
        assertThatStartIsRefused("--dbfilename", "other.rdb")
                .hasMessageContainingAll("Not starting from older data", "set dbfilename to dump.rdb");
    }

    @Test
    void nameMayChangeWhileTheNewestDataKeepsItsOwn() {
        restart(LOG_ON).run("SET k old", "SAVE", "SET k new");
        restart("--dbfilename", "other.rdb").expect("GET k", "new").run("SET k newest", "SAVE");
        restart("--dbfilename", "other.rdb", "--appenddirname", "other").expect("GET k", "newest");
    }

    @Test
    void filesFromElsewhereAreKnownByTheirEndings() {
        write("old.aof", records("SET k v"));
        assertThatStartIsRefused().hasMessageContaining("set appendfilename to old.aof");
        restart("--appendfilename", "old.aof").expect("GET k", "v").run("SAVE");
        String dump = read("dump.rdb");
        disk = new FakeDisk(diskClock);
        write("backup.rdb", dump);
        assertThatStartIsRefused().hasMessageContaining("set dbfilename to backup.rdb");
    }

    @Test
    void copiesLeftoversAndOtherProgramsFilesAreNoObstacle() {
        restart().run("SET k v", "SAVE");
        String dump = read("dump.rdb");
        String rescued = "before-resync-20270115T080000000Z.rdb";
        disk = new FakeDisk(diskClock);
        List.of(rescued, "temp-41.rdb", "dump.rdb.tmp", "appendonly.aof.superseded", "app/app.manifest", "a/dump.rdb")
                .forEach(path -> write(path, dump));
        write("empty.aof", "");
        restart().expect("DBSIZE", 0);
        restart("--dbfilename", rescued, "--save", "60 1").expect("GET k", "v");
        restart().expect("DBSIZE", 0);
    }
}
