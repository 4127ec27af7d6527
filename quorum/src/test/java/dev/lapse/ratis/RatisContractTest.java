package dev.lapse.ratis;

import dev.lapse.config.MemberAddress;
import dev.lapse.consensus.Consensus;
import dev.lapse.consensus.ConsensusProvider;
import dev.lapse.consensus.Setup;
import dev.lapse.testing.ConsensusContract;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ServiceLoader;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

class RatisContractTest extends ConsensusContract {
    // Static, so that it outlasts the logs, which the contract closes last.
    @TempDir
    static Path folders;

    @BeforeAll
    static void warmUp(@TempDir Path scratch) {
        Servers.warmUp(scratch);
    }

    @Override
    protected Consensus open(Setup setup) throws IOException {
        return ServiceLoader.load(ConsensusProvider.class)
                .findFirst()
                .orElseThrow()
                .open(setup);
    }

    @Override
    protected MemberAddress newAddress() {
        return Servers.newAddress();
    }

    @Override
    protected Path newFolder() throws IOException {
        Path folder = Files.createTempDirectory(folders, "member");
        Files.createDirectory(folder.resolve(Setup.FOLDER));
        return folder;
    }

    @Override
    protected void writeSynced(Path folder, String file, byte[] content) throws IOException {
        Files.write(folder.resolve(file), content);
    }

    @Override
    protected boolean exists(Path folder, String file) {
        return Files.exists(folder.resolve(file));
    }

    @Override
    protected void await(String what, BooleanSupplier condition) {
        Servers.await(what, condition);
    }
}
