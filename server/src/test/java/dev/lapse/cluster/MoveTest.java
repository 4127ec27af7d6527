package dev.lapse.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.bytes.Slot;
import dev.lapse.config.ExpirySettings;
import dev.lapse.testing.FakeDisk;
import dev.lapse.testing.ManualClock;
import dev.lapse.testing.Resp;
import dev.lapse.testing.TestClient;
import dev.lapse.testing.TestNode;
import dev.lapse.testing.TestQuorum;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MoveTest extends Shards {
    private static final String UPPER = "8192 12300";

    MoveTest() {
        super("--expiry-feed-prefixes", HIGH, "--quorum-snapshot-min-size", "50kb");
    }

    @Test
    void everyTypeMovesWithItsDeadlinesAndIsCountedOnce() {
        TestClient client = at(first)
                .run(
                        "SET {foo}s v PXAT 4000000000000",
                        "RPUSH {foo}l a b",
                        "SADD {foo}set a",
                        "ZADD {foo}z 1 a",
                        "XADD {foo}x 1-1 f v",
                        "HSET {foo}h f v g w",
                        "HEXPIRE {foo}h 100 FIELDS 1 f",
                        "SET {bar}stays v");
        client.callWords("SET", "{foo}large", new byte[1 << 20]);
        String digests = "DEBUG DIGEST-VALUE {foo}s {foo}l {foo}set {foo}z {foo}x {foo}h {foo}large";
        Object before = client.call(digests);

        move(first, second, UPPER);

        for (TestNode node : second.nodes()) {
            node.connect()
                    .run("READONLY")
                    .expect(digests, before)
                    .expect("DBSIZE", 7)
                    .expect("KEYCOUNT {foo}", 7)
                    .expect("PEXPIRETIME {foo}s", 4_000_000_000_000L)
                    .expect("HTTL {foo}h FIELDS 1 f", List.of(100));
        }
        first.nodes()
                .forEach(node ->
                        node.connect().expect("KEYS *", List.of("{bar}stays")).expect("KEYCOUNT {foo}", 0));
    }

    @Test
    void writesDuringAMoveAreAllKept() {
        fill(5000);
        beginSlowMove(first, second, UPPER);
        long acknowledged = 0;

        for (Object reply = 0L; reply instanceof Long; acknowledged += reply instanceof Long ? 1 : 0) {
            TestClient writer = at(first).send("INCR {foo}n").send("DBSIZE");
            List<Object> replies = new ArrayList<>();
            stepUntil(() -> replies.addAll(writer.replies()) && replies.size() == 2);
            reply = replies.get(0);
            assertThat(replies.get(1)).isEqualTo(reply instanceof Long ? 5001L : 0L);
            assertThat(reply)
                    .isIn(
                            acknowledged + 1,
                            new Resp.Failure("MOVED 12182 " + second.primary().address()));
        }

        first.odds().reset();
        world.advance(100);
        assertThat(acknowledged).isGreaterThan(1);
        at(second).expect("GET {foo}n", String.valueOf(acknowledged)).expect("DBSIZE", 5001);
        assertMembersAgree(second);
    }

    @ParameterizedTest
    @CsvSource({"true, 5", "true, 15", "true, 25", "false, 10", "false, 20"})
    void aMoveOutlastsAFailoverOnEitherSide(boolean ofGiver, int afterMillis) {
        fill(5000);
        beginSlowMove(first, second, UPPER);
        world.advance(afterMillis);
        TestQuorum stricken = ofGiver ? first : second;
        TestNode victim = stricken.primary();

        stricken.kill(victim);
        first.odds().reset();
        world.advance(3000);
        victim.boot();
        awaitEndOfMove(first);
        world.advance(2000);

        first.nodes().forEach(node -> node.connect().expect("DBSIZE", 0));
        second.nodes().forEach(node -> node.connect().expect("DBSIZE", 5000));
        assertMembersAgree(second);
    }

    @Test
    void aMoveWhoseReceiverStaysAwayIsGivenUpAndLosesNothing() {
        fill(3000);
        beginSlowMove(first, second, UPPER);
        stepUntil(() -> !fieldOf(second.primary(), "cluster_import_from").isEmpty());
        second.nodes().forEach(second::kill);
        first.odds().reset();

        awaitEndOfMove(first);
        second.nodes().forEach(TestNode::boot);
        world.advance(4000);

        assertThat(fieldOf(first.primary(), "cluster_move_failure")).isNotEmpty();
        assertThat(fieldOf(second.primary(), "cluster_import_from")).isEmpty();
        at(first).expect("DBSIZE", 3000).expect("GET {foo}7", "v");
        at(second).expect("DBSIZE", 0);
    }

    @Test
    void aFlushDuringAMoveIsNotUndone() {
        fill(5000);
        beginSlowMove(first, second, UPPER);
        stepUntil(() -> !fieldOf(first.primary(), "cluster_move_percent").equals("0"));

        at(first).send("FLUSHALL");
        awaitEndOfMove(first);
        first.odds().reset();
        world.advance(100);

        at(second).expect("DBSIZE", 0).expect("GET {foo}7", null);
    }

    @ParameterizedTest
    @ValueSource(longs = {300_000, -300_000})
    void aLockKeepsItsTimeLeftBetweenShardsWhoseClocksDiffer(long errorMillis) {
        TestNode lone = world.startOn(new FakeDisk(new ManualClock()));
        lone.stop();
        lone.clock().step(errorMillis);
        lone.boot("--cluster-enabled", "yes");
        world.advance(2000);
        TestClient receiver =
                lone.connect().run("CLUSTER MEET 127.0.0.1 " + first.primary().port());
        world.advance(1000);

        at(first)
                .run(
                        "SET {foo}lock mine EX 30",
                        "HSET {foo}h f v",
                        "HEXPIRE {foo}h 20 FIELDS 1 f",
                        "CLUSTER MOVESLOTS " + receiver.call("CLUSTER MYSHARDID") + " " + UPPER);
        world.advance(1000);

        assertThat((Long) receiver.call("PTTL {foo}lock")).isBetween(29_000L, 29_002L);
        world.advance(19_100);
        receiver.expect("KEYS *", List.of("{foo}lock"));
    }

    @Test
    void blockedClientsAndShardSubscribersAreSentOn() {
        TestClient worker = at(first).send("BLPOP {foo}jobs 0");
        TestClient subscriber = first.followers().get(0).connect().run("SSUBSCRIBE {foo}news");
        TestClient other = at(first).send("BLPOP {bar}jobs 0");

        move(first, second, UPPER);

        assertThat(worker.replies())
                .containsExactly(
                        new Resp.Failure("MOVED 12182 " + second.primary().address()));
        assertThat(subscriber.replies()).containsExactly(List.of("sunsubscribe", "{foo}news", 0L));
        assertThat(other.replies()).isEmpty();
    }

    @Test
    void eachShardHasAFeedInItsOwnSlots() {
        at(first).run("SET {foo}lock mine PX 500");
        move(first, second, UPPER);
        world.advance(1000);

        String feed = fieldOf(second.primary(), "cluster_feed_key");
        at(second).expect("XLEN " + feed, 1);
        at(first).expect("XLEN __expired__", 0);
        at(first)
                .expectError(
                        "CLUSTER MOVESLOTS " + idOf(second) + " " + Slot.of(ExpirySettings.FEED_KEY) + " "
                                + Slot.of(ExpirySettings.FEED_KEY),
                        "ERR Slot");
    }

    @Test
    void theFirstShardCanLeaveAndComeBack() {
        fill(100);
        move(first, second, "0 16383");
        at(first).run("CLUSTER LEAVE");
        world.advance(1500);
        assertThat(fieldOf(second.primary(), "cluster_known_nodes")).isEqualTo("3");
        at(first).expectError("GET b", "MOVED");

        at(first).run("CLUSTER MEET 127.0.0.1 " + second.primary().port());
        world.advance(1500);
        move(second, first, "0 16383");

        at(first).expect("DBSIZE", 100);
    }

    @Test
    void slotsOutlastARestartOfEveryMember() {
        fill(5000);
        move(first, second, UPPER);
        world.advance(6000);
        List<TestNode> all =
                Stream.concat(first.nodes().stream(), second.nodes().stream()).toList();

        all.forEach(node -> node.crash(node.disk().afterPowerCut(new SplittableRandom(1))));
        all.forEach(TestNode::boot);
        world.advance(4000);

        at(second).expect("DBSIZE", 5000).expect("GET {foo}7", "v");
        at(first).expect("DBSIZE", 0).expectError("GET {foo}7", "MOVED");
    }

    @Test
    void anAsynchronousReplicaStartsAfreshWhenSlotsChange() {
        fill(10);
        TestNode replica =
                world.start("--replicaof", "127.0.0.1 " + second.primary().port());
        world.advance(1500);

        move(first, second, UPPER);
        world.advance(3000);

        replica.connect().expect("DBSIZE", 10);
    }

    private void fill(int keys) {
        at(first)
                .callWords(
                        "EVAL",
                        "for n = 1, ARGV[1] do redis.call('SET', KEYS[1] .. n, 'v', 'EX', 1000) end",
                        1,
                        HIGH,
                        keys);
    }
}
