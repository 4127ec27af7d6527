package dev.lapse.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.config.MemberAddress;
import dev.lapse.consensus.Consensus;
import dev.lapse.consensus.Setup;
import dev.lapse.testing.Odds.Delay;
import dev.lapse.testing.Odds.Mishap;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;

class ConsensusModelTest {
    private static final int STEP_MILLIS = 10;
    private static final int PATIENCE_MILLIS = 60_000;

    @Nested
    class Prompt extends OnTheModel {}

    @Nested
    class Sluggish extends OnTheModel {
        @BeforeEach
        void slowDown() {
            world.consensus()
                    .odds()
                    .delay(Delay.COMMIT, 0, 300)
                    .delay(Delay.NEWS, 0, 300)
                    .delay(Delay.READ_INDEX, 0, 300)
                    .delay(Delay.KEEPING_SNAPSHOT, 0, 300)
                    .chance(Mishap.UNREAD_ENTRY, 0.3)
                    .chance(Mishap.FORGOTTEN_COMMITS, 1)
                    .chance(Mishap.PROGRESS_IN_A_TURN, 0.3);
        }
    }

    abstract static class OnTheModel extends ConsensusContract {
        final World world = new World();
        private final Map<Path, FakeDisk> disks = new HashMap<>();
        private int lastPort = 7000;

        @Override
        protected Consensus open(Setup setup) throws IOException {
            return world.consensus().open(setup, disks.get(setup.dir()));
        }

        @Override
        protected MemberAddress newAddress() {
            return MemberAddress.parse("127.0.0.1:" + ++lastPort);
        }

        @Override
        protected Path newFolder() throws IOException {
            Path folder = Path.of("folder-" + disks.size());
            disks.put(folder, new FakeDisk(new ManualClock()));
            disks.get(folder).createFolder(Setup.FOLDER);
            return folder;
        }

        @Override
        protected void writeSynced(Path folder, String file, byte[] content) {
            disks.get(folder).put(file, content);
        }

        @Override
        protected boolean exists(Path folder, String file) {
            return disks.get(folder).info(file) != null;
        }

        @Override
        protected void await(String what, BooleanSupplier condition) {
            for (int millis = 0; !condition.getAsBoolean(); millis += STEP_MILLIS) {
                assertThat(millis).as("the wait for %s", what).isLessThan(PATIENCE_MILLIS);
                world.advance(STEP_MILLIS);
            }
        }
    }
}
