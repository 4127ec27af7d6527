package dev.lapse.ratis;

import static dev.lapse.ratis.Servers.addressesOf;
import static dev.lapse.ratis.Servers.await;
import static dev.lapse.ratis.Servers.failure;
import static dev.lapse.ratis.Servers.leaderOf;
import static dev.lapse.ratis.Servers.others;
import static dev.lapse.ratis.Servers.result;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.bytes.Bytes;
import dev.lapse.config.MemberAddress;
import dev.lapse.consensus.Setup;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FoundingTest extends WithServers {
    @Test
    void foundersWaitForAllAndNameWhoIsMissingOrDisagrees() {
        List<Server> all = servers.founders(3);
        Server first = all.get(0).open();
        Server last = all.get(2);
        all.get(1).open();
        await("only the last to be missing", () -> {
            String waitingFor = first.standing().waitingFor();
            return waitingFor.contains(last.address.name() + " is unreachable")
                    && !waitingFor.contains(all.get(1).address.name());
        });

        last.founders = List.of(first.address, last.address);
        last.open();
        assertThat(first.awaitWaitingFor("all founders need the same")).contains(Words.join(last.founders));
        assertThat(first.standing().quorumId()).isNull();
        assertThat(first.files("")).as("a server takes any file for a log").isEmpty();

        last.close();
        last.founders = List.of(last.address, all.get(1).address, first.address);
        last.open();
        leaderOf(all).commit("one");
        all.forEach(server -> server.awaitEntries("one"));
    }

    @Test
    void aWipedFounderRejoinsByItselfAndThenCounts() throws IOException {
        List<Server> all = servers.found(3);
        Server leader = leaderOf(all);
        Server wiped = others(all, leader).get(0);
        MemberId before = wiped.identity().self();
        wiped.wipe();
        wiped.open();
        wiped.awaitEntries("first");
        await("its vote", () -> wiped.standing().waitingFor() == null);
        assertThat(wiped.identity().self()).isNotEqualTo(before);
        result(leader.log.add(wiped.address));
        assertThat(leader.voters()).containsExactlyInAnyOrderElementsOf(addressesOf(all));

        others(all, leader, wiped).get(0).close();
        leader.commit("two");
        wiped.awaitEntries("first", "two");
    }

    @Test
    void aWipedFounderDoesNotCountTowardsACommit() throws IOException {
        List<Server> all = servers.found(3);
        Server leader = leaderOf(all);
        Server wiped = others(all, leader).get(0);
        Isolation.isolate(others(all, leader, wiped).get(0).address);
        long committed = leader.commit("two");
        wiped.wipe();
        wiped.open();

        failure(leader.log.append(Bytes.of("three")));
        assertThat(leader.standing().commitIndex()).isEqualTo(committed);
        assertThat(wiped.standing().leads()).isFalse();
    }

    @Test
    void aWipedLoneFounderThatHasGrownDoesNotFoundAgain() throws IOException {
        Server founder = servers.found(1).get(0);
        List<Server> added = List.of(servers.make().open(), servers.make().open());
        added.forEach(server -> result(founder.log.add(server.address)));
        String id = founder.standing().quorumId();
        founder.wipe();
        founder.open();

        founder.awaitEntries("first");
        assertThat(founder.standing().quorumId()).isEqualTo(id);
    }

    @ParameterizedTest
    @ValueSource(strings = {"my_host:7001", "[::1]:7001@7101"})
    void anyHostThatASettingAllowsCanBeDialled(String member) {
        try (Links links = new Links("test", null)) {
            // A channel looks nothing up until its first call.
            assertThat(links.to(MemberAddress.parse(member)).authority()).isEqualTo("lapse");
        }
    }

    @Test
    void aSeedOutlastsAStartThatWasCutShort() throws IOException {
        Server founder = servers.founders(1).get(0);
        Files.writeString(
                Files.createDirectories(founder.dir.resolve(Setup.LOG_FOLDER)).resolve("snapshot-1"), "data");
        assertThat(founder.open().awaitSnapshot(1)).asString(UTF_8).isEqualTo("data");
    }
}
