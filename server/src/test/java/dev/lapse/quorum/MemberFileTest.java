package dev.lapse.quorum;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.consensus.Setup;
import dev.lapse.host.Clock;
import dev.lapse.quorum.MemberFile.Field;
import dev.lapse.testing.FakeDisk;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class MemberFileTest {
    @Test
    void aFailedWriteLeavesNothingBehindAndIsTriedAgain() throws IOException {
        FakeDisk disk = new FakeDisk(Clock.SYSTEM);
        disk.createFolder(Setup.FOLDER);
        MemberFile file = new MemberFile(disk, Runnable::run);
        disk.fillUp(3);

        file.set(Field.CLOCK_OFFSET_MS, "250");
        assertThat(disk.list(Setup.FOLDER)).isEmpty();

        disk.repair();
        file.retry();
        MemberFile afterRestart = new MemberFile(disk, Runnable::run);
        afterRestart.read();
        assertThat(afterRestart.get(Field.CLOCK_OFFSET_MS, Long::parseLong)).contains(250L);
    }
}
