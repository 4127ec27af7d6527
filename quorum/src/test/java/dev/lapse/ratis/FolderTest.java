package dev.lapse.ratis;

import static dev.lapse.ratis.Servers.failure;
import static dev.lapse.ratis.Servers.leaderOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lapse.bytes.Bytes;
import dev.lapse.consensus.ConsensusException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class FolderTest extends WithServers {
    @Test
    void aFolderInUseAndAPortThatIsTakenAreRefused() throws IOException {
        Server owner = servers.found(1).get(0);
        Server second = servers.make();
        second.listenPort = owner.address.peerPort();
        assertThatThrownBy(second::tryOpen)
                .hasMessageContainingAll("Cannot listen", "port " + second.listenPort, "in use");
        second.dir = owner.dir;
        assertThatThrownBy(second::tryOpen).hasMessageContaining("A server is using");
        assertThat(Thread.getDefaultUncaughtExceptionHandler())
                .as("Ratis's would exit")
                .isNull();
    }

    @Test
    void damageIsNamedAndLeftAsItIs() throws IOException {
        Server server = servers.found(1).get(0);
        server.keepSnapshot(server.commit("two"), "the snapshot".getBytes(UTF_8));
        server.commit("three", "four");
        server.close();

        for (String name : List.of("member", "snapshot", "snapshot-", "log_")) {
            Path file = server.files(name).get(0);
            byte[] intact = Files.readAllBytes(file);
            byte[] damaged = intact.clone();
            damaged[damaged.length - 6] ^= 1;
            Files.write(file, damaged);
            assertThat(faultOf(server)).startsWith(file + " is damaged");
            assertThat(file).hasBinaryContent(damaged);
            Files.write(file, intact);
        }
        for (String name : List.of("member", "snapshot-", "raft-meta")) {
            Path file = server.files(name).get(0);
            Path aside = Files.move(file, folder.resolve("aside"));
            assertThat(faultOf(server)).as(name).contains("is damaged");
            Files.move(aside, file);
        }
        server.open().awaitEntries("three", "four");
    }

    @Test
    void aLogWhoseFilesAreGoneIsNotTakenForAnEmptyOne() throws IOException {
        Server server = servers.found(1).get(0);
        server.close();
        Files.delete(server.files("log_").get(0));
        assertThat(faultOf(server)).contains("is damaged", "are missing");
    }

    @Test
    void aLogCanBeClosedWhileItStarts() {
        Server server = servers.found(1).get(0);
        server.close();
        server.open().close();
        server.open().awaitEntries("first");
    }

    @Test
    void aTornRecordIsNoDamage() throws IOException {
        Server server = servers.found(1).get(0);
        server.commit("torn");
        server.close();
        Path segment = server.files("log_").get(0);
        byte[] bytes = Files.readAllBytes(segment);
        Files.write(segment, Arrays.copyOf(Arrays.copyOf(bytes, bytes.length - 6), 1 << 20));

        leaderOf(List.of(server.open())).commit("two");
        server.awaitEntries("first", "two");
    }

    @Test
    void aLogThatCannotBeWrittenIsAFaultAndLosesNothing() throws IOException {
        Server server = servers.found(1).get(0);
        long last = server.commitMegabytes(7);
        Path next = server.files("log_").get(0).resolveSibling("log_inprogress_" + (last + 1));
        Files.createSymbolicLink(next, folder.resolve("no/such/folder"));

        failure(server.log.append(Bytes.of(Server.megabyte(7))));
        assertThat(server.awaitFault()).contains("cannot keep its log", next.toString());
        assertThat(server.standing().leads()).isFalse();
        server.close();
        Files.delete(next);
        leaderOf(List.of(server.open())).commit("last");
        assertThat(server.entries()).hasSize(9);
    }

    private static String faultOf(Server server) throws IOException {
        try {
            server.tryOpen();
            return server.awaitFault();
        } catch (ConsensusException refused) {
            return refused.getMessage();
        } finally {
            server.close();
        }
    }
}
