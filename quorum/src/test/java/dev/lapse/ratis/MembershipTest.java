package dev.lapse.ratis;

import static dev.lapse.ratis.Servers.addressesOf;
import static dev.lapse.ratis.Servers.await;
import static dev.lapse.ratis.Servers.failure;
import static dev.lapse.ratis.Servers.leaderOf;
import static dev.lapse.ratis.Servers.others;
import static dev.lapse.ratis.Servers.result;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.bytes.Bytes;
import dev.lapse.config.MemberAddress;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MembershipTest extends WithServers {
    @Test
    void aNewcomerHasNoVoteUntilItHasCaughtUp() throws IOException {
        Server leader = servers.found(1).get(0);
        leader.commitMegabytes(2);
        Server newcomer = servers.make();
        try (Relay relay = new Relay(newcomer)) {
            relay.stallAfter(100_000);
            newcomer.open();
            CompletableFuture<?> added = leader.log.add(newcomer.address);
            await("it to be listed", () -> leader.log.members().size() == 2);
            leader.commit("meanwhile");
            assertThat(leader.voters()).containsExactly(leader.address);
            assertThat(newcomer.standing().waitingFor()).contains("caught up");
            assertThat(failure(leader.log.add(Servers.newAddress()))).contains("Another change");

            relay.mend();
            result(added);
            result(leader.log.add(newcomer.address));
            assertThat(leader.voters()).containsExactlyInAnyOrder(leader.address, newcomer.address);
            await("its entries", () -> newcomer.entries().contains("meanwhile"));
        }
    }

    @Test
    void whatCannotBeAddedIsRefusedByName() {
        List<Server> two = Stream.of(servers.founders(1), servers.founders(1))
                .map(one -> one.get(0).open())
                .toList();
        Server leader = leaderOf(two.subList(0, 1));
        Server stranger = leaderOf(two.subList(1, 2));
        MemberAddress nobody = Servers.newAddress();
        MemberAddress misnamed =
                new MemberAddress("127.0.0.1", 1, servers.make().open().address.peerPort());

        assertThat(failure(leader.log.add(stranger.address)))
                .contains(
                        stranger.address.name(),
                        "another quorum",
                        stranger.standing().quorumId());
        assertThat(failure(leader.log.add(nobody))).contains(nobody.name(), "nothing accepts the connection");
        assertThat(failure(leader.log.add(misnamed))).contains("calls itself");
        assertThat(failure(leader.log.remove(leader.address))).contains("Hand over");
        assertThat(failure(leader.log.handOver(null))).contains("No other member");
        assertThat(failure(leader.log.handOver(nobody))).contains("not a member");
        assertThat(leader.voters()).containsExactly(leader.address);
    }

    @Test
    void aRemovedMemberSaysSoDisturbsNobodyAndCanBeAddedAgain() {
        List<Server> all = servers.found(3);
        Server leader = leaderOf(all);
        Server removed = others(all, leader).get(0);
        long term = leader.standing().term();
        result(leader.log.remove(removed.address));
        result(leader.log.remove(removed.address));
        removed.awaitWaitingFor("removed");
        leader.commit("two");
        removed.close();
        removed.open().awaitWaitingFor("removed");
        assertThat(removed.standing().fault()).isNull();

        result(leader.log.add(removed.address));
        removed.awaitEntries("first", "two");
        await("its vote", () -> removed.standing().waitingFor() == null);
        assertThat(leader.standing().term()).isEqualTo(term);
    }

    @Test
    void aMemberThatWasAwayLearnsOfItsRemoval() {
        List<Server> all = servers.found(3);
        Server leader = leaderOf(all);
        Server away = others(all, leader).get(0);
        Isolation.isolate(away.address);
        await("it to be missed", () -> away.standing().leader() == null);
        failure(leader.log.handOver(away.address));
        assertThat(failure(leader.log.remove(others(all, leader, away).get(0).address)))
                .contains("no majority");

        result(leader.log.remove(away.address));
        Isolation.heal(away.address);
        away.awaitWaitingFor("removed");
    }

    /** In RedisRaft a leader that was cut off could remove the others, and then commit alone. */
    @Test
    void aLeaderThatIsCutOffCannotRemoveItsWayToAMajority() {
        List<Server> all = servers.found(3);
        Server first = leaderOf(all);
        Isolation.isolate(first.address);
        for (Server other : others(all, first)) {
            failure(first.log.remove(other.address));
        }
        failure(first.log.append(Bytes.of("alone")));
        leaderOf(others(all, first)).commit("two");

        Isolation.heal(first.address);
        first.awaitEntries("first", "two");
        assertThat(first.voters()).containsExactlyInAnyOrderElementsOf(addressesOf(all));
    }
}
