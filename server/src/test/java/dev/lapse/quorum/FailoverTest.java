package dev.lapse.quorum;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lapse.config.ConfigException;
import dev.lapse.testing.Odds;
import dev.lapse.testing.TestClient;
import dev.lapse.testing.TestNode;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class FailoverTest extends ThreeMembers {
    FailoverTest() {
        super("--quorum-snapshot-min-size", "20kb");
    }

    @Test
    void aDeposedPrimaryForgetsWhatWasNeverCommitted() {
        client.run("SET kept 1");
        quorum.isolate(primary);
        client.send("SET lock mine").send("DEL kept");
        world.advance(3000);
        quorum.primary().connect().expect("SET lock other NX", "OK");
        primary.connect().expectError("GET lock", "MASTERDOWN");

        quorum.heal();
        world.advance(200);

        primary.connect().expect("MGET lock kept", List.of("other", "1"));
    }

    @Test
    void aDeposedPrimaryWhoseWritesAreCommittedAfterAllHasThemOnce() {
        quorum.holdCommits();
        client.send("INCR n");
        world.settle();
        quorum.elect(follower, 1);
        quorum.releaseCommits();
        world.advance(200);

        primary.connect().expect("GET n", "1");

        assertAllHaveTheSameData();
    }

    @Test
    void halfOfALargeUnitCountsNowhere() {
        client.run("SET kept 1");
        quorum.holdCommits();
        client.send("MULTI")
                .send("SET first 1")
                .sendWords("SET", "large", new byte[3 << 20])
                .send("EXEC");
        world.settle();

        quorum.elect(follower, 2);
        quorum.releaseCommits();
        world.advance(200);

        follower.connect().expect("KEYS *", List.of("kept")).run("SET later 1");
        assertAllHaveTheSameData();
    }

    @Test
    void aDeposedPrimaryClosesItsClientsButNotThoseWhoWatchTheQuorum() {
        TestClient worker = primary.connect().send("BLPOP jobs 0");
        TestClient watcher = primary.connect().run("SUBSCRIBE +switch-master");

        quorum.elect(follower);

        assertThat(worker.replies()).singleElement().asString().contains("UNBLOCKED");
        assertThat(List.of(client, worker)).allMatch(TestClient::isClosed);
        assertThat(watcher.isClosed()).isFalse();
    }

    @Test
    void aHandoverAnswersEveryRequest() {
        quorum.holdCommits();
        TestClient early = primary.connect().send("SET early 1");
        world.settle();
        client.send("QUORUM HANDOVER " + other.address());
        world.settle();
        TestClient late = primary.connect().send("SET late 1").send("GET early");

        quorum.releaseCommits();
        world.advance(200);

        assertThat(client.replies()).containsExactly("OK");
        assertThat(early.replies()).containsExactly("OK");
        assertThat(late.replies())
                .map(Object::toString)
                .satisfiesExactly(
                        write -> assertThat(write).contains("READONLY"),
                        read -> assertThat(read).isEqualTo("1"));
        other.connect().expect("SET late 1 NX", "OK");
        assertThat(late.isClosed()).isTrue();
        assertThat(early.isClosed()).isFalse();
        world.advance(1000);
        assertThat(List.of(early, late)).allMatch(TestClient::isClosed);
    }

    @Test
    void aReadThatAFailedHandoverHeldIsAnsweredWithinThreeSeconds() {
        quorum.holdCommits();
        client.send("QUORUM HANDOVER");
        world.settle();
        TestClient reader = primary.connect().send("GET k");

        world.advance(3000);

        assertThat(reader.replies()).singleElement().asString().contains("MASTERDOWN");
    }

    @Test
    void aRequestThatWaitsOnAFollowerAndThenOnAPrimaryIsClosedWithinThreeSeconds() {
        quorum.kill(primary);
        quorum.odds().delay(Odds.Delay.READ_INDEX, 10_000);
        TestClient reader = follower.connect().send("GET k");
        world.advance(900);
        quorum.elect(follower);
        quorum.holdCommits();

        world.advance(1700);
        assertThat(reader.isClosed()).isFalse();
        world.advance(400);

        assertThat(reader.replies()).isEmpty();
        assertThat(reader.isClosed()).isTrue();
    }

    @Test
    void aWriteBehindASlowEntryIsClosedWithinThreeSeconds() {
        quorum.odds().delay(Odds.Delay.COMMIT, 2000);
        client.send("SET first 1");
        world.settle();
        TestClient second = primary.connect().send("SET second 1");

        world.advance(3000);

        assertThat(client.replies()).containsExactly("OK");
        assertThat(second.replies()).isEmpty();
        assertThat(second.isClosed()).isTrue();
    }

    @Test
    void aLargeWriteMayTakeAsLongAsItsEntriesDo() {
        quorum.odds().delay(Odds.Delay.COMMIT, 2000);
        client.sendWords("SET", "large", "x".repeat(5 * LogEntry.MAX_BODY_BYTES + 1000));

        world.advance(4500);

        assertThat(client.replies()).containsExactly("OK");
    }

    @Test
    void aSnapshotDoesNotCallForTheNext() {
        client.run("CONFIG SET quorum-snapshot-min-size 1");
        int entries = quorum.committedEntries().size();

        client.run("SET k v");
        world.advance(100);

        assertThat(quorum.standingOf(primary).snapshotIndex()).isPositive();
        assertThat(quorum.committedEntries()).hasSizeLessThan(entries + 5);
    }

    @Test
    void aPrimaryThatShutsDownHandsOverFirst() {
        client.run("SET k v").send("SHUTDOWN");
        world.advance(100);
        assertThat(quorum.primary()).isNotSameAs(primary);
        quorum.primary().connect().expect("GET k", "v");

        world.advance(1500);

        assertThat(primary.isRunning()).isFalse();
    }

    @Test
    void aPrimaryThatShutsDownAnswersScriptsAndMessagesToo() {
        client.send("SHUTDOWN");
        world.advance(100);

        primary.connect()
                .expectError("EVAL \"return redis.call('SET', 'k', 'v')\" 0", "READONLY")
                .expectError("PUBLISH news late", "READONLY");
    }

    @Test
    void aMemberThatWasAwayCatchesUpFromASnapshot() {
        quorum.kill(follower);
        for (int n = 0; n < 200; n++) {
            client.run("SELECT " + n % 3, "RPUSH jobs " + "x".repeat(500) + n);
        }
        world.advance(100);
        assertThat(quorum.standingOf(primary).snapshotIndex()).isPositive();

        follower.boot();
        world.advance(1000);
        client.run("RPUSH jobs last");

        assertAllHaveTheSameData();
    }

    @Test
    void everyWriteOutlastsAPowerCutOfAllMembers() {
        for (int n = 0; n < 100; n++) {
            client.run("INCR n", "APPEND text " + "x".repeat(300));
        }
        quorum.nodes().forEach(node -> node.crash(node.disk().afterPowerCut(new SplittableRandom(1))));
        quorum.nodes().forEach(TestNode::boot);
        world.advance(3000);

        quorum.primary().connect().expect("GET n", "100");
        assertAllHaveTheSameData();
    }

    @Test
    void aNewcomerCatchesUpAndCanTakeOver() {
        client.run("SET k v");
        TestNode newcomer = quorum.startNewcomer();
        newcomer.connect().expectError("GET k", "MASTERDOWN");

        client.expect("QUORUM ADD " + newcomer.address(), "OK").expect("QUORUM REMOVE " + other.address(), "OK");
        world.advance(1500);
        client.expectError("QUORUM REMOVE " + primary.address(), "ERR").send("QUORUM HANDOVER " + newcomer.address());
        world.advance(200);

        assertThat(client.replies()).containsExactly("OK");
        newcomer.connect().expect("SET k w GET", "v");
    }

    @Test
    void anAsynchronousReplicaGetsOnlyWhatIsCommittedAndResumesAtAnotherMember() {
        client.run("SET before 1");
        TestNode replica = world.start("--replicaof", "127.0.0.1 " + primary.port());
        world.advance(1500);
        quorum.isolate(primary);
        client.send("SET undone 1");
        world.advance(3000);
        quorum.primary().connect().run("SET after 1");
        TestNode source = quorum.followers().stream()
                .filter(node -> !node.equals(primary))
                .findFirst()
                .orElseThrow();

        replica.connect().run("REPLICAOF 127.0.0.1 " + source.port());
        world.advance(1500);

        replica.connect().expect("MGET before undone after", Arrays.asList("1", null, "1"));
        assertThat(source.connect().info())
                .containsEntry("sync_partial_ok", "1")
                .containsEntry("sync_full", "0");
    }

    @Test
    void aLogThatBreaksStopsTheMemberWithItsLine() {
        assertThatThrownBy(() -> quorum.breakLog(follower, "The disk is full"))
                .isInstanceOf(ConfigException.class)
                .hasMessage("The disk is full");
    }
}
