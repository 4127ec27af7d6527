package dev.lapse.ratis;

import static dev.lapse.ratis.Servers.await;
import static dev.lapse.ratis.Servers.failure;
import static dev.lapse.ratis.Servers.leaderOf;
import static dev.lapse.ratis.Servers.others;
import static dev.lapse.ratis.Servers.result;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lapse.bytes.Bytes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.ratis.client.impl.ClientProtoUtils;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.proto.grpc.RaftServerProtocolServiceGrpc;
import org.apache.ratis.protocol.RaftGroupMemberId;
import org.apache.ratis.server.protocol.TermIndex;
import org.junit.jupiter.api.Test;

/** Jepsen found stale reads from a new and from a paused leader in RedisRaft. */
class LeadershipTest extends WithServers {
    @Test
    void aLeaderThatIsCutOffGivesNoIndexOnceAnotherCanCommit() {
        List<Server> all = servers.found(3);
        Server first = leaderOf(all);
        await("a read without a round trip", () -> first.log.readIndex().isDone());
        Isolation.isolate(first.address);

        // Ratis's own read index would go on, since it has confirmed this index before.
        await("its lease to end", () -> {
            boolean heirLeads = others(all, first).stream()
                    .anyMatch(server -> server.standing().leads());
            CompletableFuture<Long> index = first.log.readIndex();
            boolean given = index.isDone() && !index.isCompletedExceptionally();
            assertThat(given && heirLeads).isFalse();
            return !given;
        });
        failure(first.log.readIndex());
        CompletableFuture<?> lost = first.log.append(Bytes.of("lost"));
        Server heir = leaderOf(others(all, first));
        long two = heir.commit("two");
        long term = heir.standing().term();
        failure(first.log.readIndex());
        failure(lost);

        Isolation.heal(first.address);
        first.awaitEntries("first", "two");
        assertThat(result(first.log.readIndex())).isGreaterThanOrEqualTo(two);
        assertThat(heir.standing().term()).as("it deposes nobody").isEqualTo(term);
    }

    @Test
    void aNewLeaderVouchesForAllThatWasCommittedBefore() {
        List<Server> all = servers.found(3);
        Server first = leaderOf(all);
        long two = first.commit("two");
        Isolation.isolate(first.address);

        List<CompletableFuture<Long>> asked = new ArrayList<>();
        await("an heir's index", () -> {
            others(all, first).forEach(server -> asked.add(server.log.readIndex()));
            return asked.stream().anyMatch(index -> index.isDone() && !index.isCompletedExceptionally());
        });
        assertThat(asked)
                .allSatisfy(index ->
                        assertThat(result(index.exceptionally(failed -> two))).isGreaterThanOrEqualTo(two));
    }

    @Test
    void aFollowerThatHearsItsLeaderRefusesAVoteThatRatisWouldGrant() throws IOException {
        List<Server> all = servers.found(3);
        Server leader = leaderOf(all);
        Identity voter = others(all, leader).get(0).identity();
        Identity candidate = others(all, leader).get(1).identity();
        RequestVoteRequestProto request = RequestVoteRequestProto.newBuilder()
                .setServerRequest(ClientProtoUtils.toRaftRpcRequestProtoBuilder(
                        RaftGroupMemberId.valueOf(candidate.self().peerId(), candidate.groupId()),
                        voter.self().peerId()))
                .setCandidateTerm(100)
                .setCandidateLastEntry(TermIndex.valueOf(99, 100).toProto())
                .build();

        try (Links links = new Links("test", null)) {
            var stub = RaftServerProtocolServiceGrpc.newBlockingStub(
                    links.to(voter.self().address()));
            // The first call loads classes, which may take longer than a promise lasts.
            assertThatThrownBy(() -> stub.requestVote(RequestVoteRequestProto.getDefaultInstance()))
                    .hasMessageContaining("No such member");
            others(all, leader).get(0).log.readIndex().join();
            assertThatThrownBy(() -> stub.requestVote(request)).hasMessageContaining("It follows a leader");
        }
    }

    @Test
    void aPromiseBindsFromTheStartAndUntilItsLeaderReleasesIt() {
        AtomicLong nanos = new AtomicLong();
        Promise promise = new Promise(nanos::get);
        nanos.addAndGet(Timing.nanos(Timing.LEASE));
        assertThat(promise.binds()).as("it may have promised before a restart").isTrue();
        nanos.addAndGet(Timing.nanos(Timing.PROMISE));
        assertThat(promise.binds()).isFalse();

        promise.renew(heartbeat(1, true));
        assertThat(promise.binds()).isTrue();
        promise.renew(heartbeat(1, false));
        promise.renew(heartbeat(1, true));
        assertThat(promise.binds())
                .as("a request that the release has overtaken")
                .isFalse();
        promise.renew(heartbeat(2, true));
        assertThat(promise.binds()).isTrue();
    }

    @Test
    void aHandoverAmongFiveTakesOneTerm() {
        List<Server> all = servers.found(5);
        Server first = leaderOf(all);
        Server heir = others(all, first).get(2);
        long term = first.standing().term();
        result(first.log.handOver(heir.address));

        assertThat(leaderOf(all)).isSameAs(heir);
        assertThat(heir.standing().term()).isEqualTo(term + 1);
        long two = heir.commit("two");
        assertThat(result(first.log.readIndex())).isGreaterThanOrEqualTo(two);
    }

    @Test
    void aMemberBehindAProxyIsReconnectedAfterItsConnectionsWentSilent() throws IOException {
        List<Server> all = servers.founders(3);
        try (Relay a = new Relay(all.get(0));
                Relay b = new Relay(all.get(1));
                Relay c = new Relay(all.get(2))) {
            Server leader = leaderOf(servers.start(all));
            Server follower = others(all, leader).get(0);
            long term = leader.standing().term();
            Relay relay = List.of(a, b, c).get(all.indexOf(follower));
            relay.swallow();
            leader.commit("two");
            await("it to miss its leader", () -> follower.standing().leader() == null);
            relay.mend();

            follower.awaitEntries("first", "two");
            assertThat(leader.standing().term()).isEqualTo(term);
        }
    }

    @Test
    void anEntryWhoseAcknowledgementIsLostCommitsWithoutAnotherAfterIt() throws IOException {
        List<Server> all = servers.founders(2);
        try (Relay a = new Relay(all.get(0));
                Relay b = new Relay(all.get(1))) {
            Server leader = leaderOf(servers.start(all));
            Server follower = others(all, leader).get(0);
            Relay relay = List.of(a, b).get(all.indexOf(follower));
            relay.loseAnswers();
            var unused = leader.log.append(Bytes.of("two"));
            await(
                    "the follower to store it",
                    () -> follower.log.members().stream()
                            .anyMatch(member ->
                                    member.storedIndex() > leader.standing().commitIndex()));
            relay.mend();

            follower.awaitEntries("first", "two");
        }
    }

    private static AppendEntriesRequestProto heartbeat(long term, boolean withLease) {
        AppendEntriesRequestProto.Builder request =
                AppendEntriesRequestProto.newBuilder().setLeaderTerm(term);
        Promise.ask(request, withLease);
        return request.build();
    }
}
