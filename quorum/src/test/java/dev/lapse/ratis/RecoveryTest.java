package dev.lapse.ratis;

import static dev.lapse.ratis.Servers.addressesOf;
import static dev.lapse.ratis.Servers.await;
import static dev.lapse.ratis.Servers.failure;
import static dev.lapse.ratis.Servers.leaderOf;
import static dev.lapse.ratis.Servers.others;
import static dev.lapse.ratis.Servers.result;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lapse.bytes.Bytes;
import dev.lapse.config.MemberAddress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RecoveryTest extends WithServers {
    @Test
    void aSurvivorBecomesAQuorumOfOneThatItsFormerMembersCannotDisturb() throws IOException {
        List<Server> all = servers.found(3);
        Server survivor = leaderOf(all);
        survivor.keepSnapshot(survivor.standing().commitIndex(), new byte[] {1});
        survivor.commit("two");
        String oldId = survivor.standing().quorumId();
        assertThatThrownBy(() -> Recovery.recover(survivor.dir, null)).hasMessageContaining("A server is using");
        Isolation.isolate(survivor.address);
        long committed = survivor.standing().commitIndex();
        failure(survivor.log.append(Bytes.of("never committed")));
        survivor.close();
        Isolation.heal(survivor.address);

        Recovery.Result result = Recovery.recover(survivor.dir, null);
        assertThat(result.lastIndex()).isEqualTo(committed + 1);
        assertThat(result.formerMembers()).containsExactlyInAnyOrderElementsOf(addressesOf(all));
        leaderOf(others(all, survivor)).commit("elsewhere");
        leaderOf(List.of(survivor.open())).commit("three");
        survivor.awaitEntries("two", "never committed", "three");
        assertThat(survivor.standing().quorumId()).isEqualTo(result.quorumId()).isNotEqualTo(oldId);
        assertThat(survivor.voters()).containsExactly(survivor.address);

        Server newcomer = servers.make().open();
        result(survivor.log.add(newcomer.address));
        await("its entries", () -> newcomer.entries().contains("three"));
        assertThat(newcomer.entries()).endsWith("two", "never committed", "three");
    }

    @Test
    void anInterruptedRecoveryLeavesTheOldQuorumOrTheNewAtItsNewAddress() throws IOException {
        Server server = servers.found(1).get(0);
        String oldId = server.standing().quorumId();
        server.close();
        Path before = copy(server.dir, folder.resolve("before"));
        MemberAddress moved = Servers.newAddress();
        Recovery.Result result = Recovery.recover(server.dir, moved);

        // Both logs are there on either side of the one step that decides.
        Path undecided = copy(before, copy(server.dir, folder.resolve("undecided")));
        Path decided = copy(server.dir, before);
        server.dir = undecided;
        server.open().awaitEntries("first");
        assertThat(server.standing().quorumId()).isEqualTo(oldId);
        server.close();

        server.dir = decided;
        assertThatThrownBy(server::tryOpen).hasMessageContaining("belongs to the member " + moved);
        server.address = moved;
        server.open().awaitEntries("first");
        assertThat(server.standing().quorumId()).isEqualTo(result.quorumId());
        assertThat(server.files("current")).hasSize(1);
    }

    @Test
    void aFolderWithoutALogIsRefusedAndLeftEmpty() {
        assertThatThrownBy(() -> Recovery.recover(folder, null)).hasMessageContaining("has no quorum's log");
        assertThat(folder).isEmptyDirectory();
    }

    private static Path copy(Path from, Path to) throws IOException {
        try (Stream<Path> files = Files.walk(from)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                Path copy = to.resolve(from.relativize(file));
                Files.createDirectories(copy.getParent());
                Files.copy(file, copy, StandardCopyOption.REPLACE_EXISTING);
            }
        }
        return to;
    }
}
