package dev.lapse.ratis;

import static dev.lapse.ratis.Servers.addressesOf;
import static dev.lapse.ratis.Servers.await;
import static dev.lapse.ratis.Servers.leaderOf;
import static dev.lapse.ratis.Servers.others;
import static dev.lapse.ratis.Servers.result;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.bytes.Bytes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SnapshotTest extends WithServers {
    @Test
    void theLogIsPurgedWhileAMemberIsDownWhichThenGetsTheSnapshot() throws IOException {
        List<Server> all = servers.found(3);
        Server leader = leaderOf(all);
        Server away = others(all, leader).get(0);
        away.keepSnapshot(away.standing().commitIndex(), new byte[] {1});
        away.close();
        leader.keepSnapshot(leader.commit("two"), new byte[] {2});
        long index = leader.commitMegabytes(9);
        byte[] content = new byte[(18 << 20) + 5];
        new Random(1).nextBytes(content);
        leader.keepSnapshot(index, content);
        leader.commit("three");
        await("the purge", () -> leader.files("log_").size() == 1);
        assertThat(leader.files("snapshot-")).hasSize(1);

        away.open();
        assertThat(Arrays.mismatch(away.awaitSnapshot(index), content)).isEqualTo(-1);
        away.awaitEntries("three");
        await("its old snapshot to go", () -> away.files("snapshot-").size() == 1);
        away.close();
        away.open().awaitEntries("three");
        assertThat(Arrays.mismatch(away.awaitSnapshot(index), content)).isEqualTo(-1);
        assertThat(away.voters()).containsExactlyInAnyOrderElementsOf(addressesOf(all));
    }

    /** RedisRaft had snapshots that did not match the log. */
    @Test
    void aSnapshotReplacesADeposedLeadersEntriesOnBothSidesOfIt() throws IOException {
        List<Server> all = servers.found(3);
        Server first = leaderOf(all);
        Isolation.isolate(first.address);
        IntStream.range(0, 30)
                .mapToObj(i -> first.log.append(Bytes.of("lost")))
                .toList()
                .forEach(Servers::failure);
        Server heir = leaderOf(others(all, first));
        heir.keepSnapshot(heir.commitMegabytes(9), new byte[] {1});
        long index = heir.commit("two");
        heir.keepSnapshot(index, new byte[] {2});
        await("the purge", () -> heir.files("log_").size() == 1);

        Isolation.heal(first.address);
        assertThat(first.awaitSnapshot(index)).containsExactly(2);
        heir.commit("three");
        first.awaitEntries("three");
        for (Path segment : first.files("log_")) {
            assertThat(Files.readString(segment, ISO_8859_1).contains("lost"))
                    .as("%s", segment)
                    .isFalse();
        }
        result(heir.log.handOver(first.address));
        leaderOf(List.of(first)).commit("four");
        heir.awaitEntries("three", "four");
    }

    @Test
    void entriesThatHaveLeftTheCacheAreReadFromTheDisk() {
        Server server = servers.found(1).get(0);
        server.commitMegabytes(26);
        List<String> expected = Stream.concat(
                        Stream.of("first"), IntStream.range(0, 26).mapToObj(Server::megabyte))
                .toList();

        assertThat(server.log.committed(1))
                .as("the engine does not wait for the disk")
                .isNull();
        assertThat(server.entries().equals(expected)).isTrue();
        server.close();
        leaderOf(List.of(server.open()));
        assertThat(server.entries().equals(expected)).isTrue();
    }
}
