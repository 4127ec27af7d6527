package dev.lapse.quorum;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.TestNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClockTest extends ThreeMembers {
    private static final long HOUR_MILLIS = 3_600_000;

    @ParameterizedTest
    @ValueSource(longs = {HOUR_MILLIS, -HOUR_MILLIS})
    void anHeirWithAWrongClockGoesOnFromTheLastEntry(long errorMillis) {
        follower.clock().step(errorMillis);
        client.run("SET lock mine EX 200");
        world.advance(10_000);

        quorum.kill(primary);
        quorum.elect(follower);

        follower.connect().expect("TTL lock", 190);
    }

    @Test
    void aStepOfThePrimarysClockIsOnlySlewedTowards() {
        client.run("SET lock mine EX 2000");
        primary.clock().step(HOUR_MILLIS);

        world.advance(100_000);

        assertThat((Long) client.call("PTTL lock")).isBetween(1_899_950L, 1_899_952L);
    }

    @Test
    void afterAllHaveStoppedTheSavedOffsetTellsHowLongThatWas() {
        follower.clock().step(HOUR_MILLIS);
        client.run("SET lock mine EX 200", "SET brief mine EX 20");
        world.advance(3000);
        quorum.nodes().forEach(quorum::kill);
        world.advance(60_000);

        quorum.nodes().forEach(TestNode::boot);
        quorum.elect(follower);

        follower.connect().expect("TTL lock", 137).expect("GET brief", null);
    }

    @Test
    void aStepTooSmallToBeSavedFreesNoLockEarly() {
        world.advance(2000);
        follower.clock().step(80);
        client.run("SET lock mine PX 10000");
        world.advance(2000);
        quorum.nodes().forEach(quorum::kill);

        quorum.nodes().forEach(TestNode::boot);
        quorum.elect(follower);

        assertThat((Long) follower.connect().call("PTTL lock")).isBetween(8000L, 8100L);
    }

    @Test
    void anOffsetThatCouldNotBeSavedIsSavedLater() {
        client.run("SET lock mine EX 200");
        world.advance(2000);
        follower.disk().failSyncs();
        follower.clock().step(HOUR_MILLIS);
        world.advance(2000);
        follower.disk().repair();
        world.advance(2000);
        quorum.nodes().forEach(quorum::kill);

        quorum.nodes().forEach(TestNode::boot);
        quorum.elect(follower);

        follower.connect().expect("TTL lock", 194);
    }

    @Test
    void aMemberThatHasJustCaughtUpDoesNotAskItsWallClock() {
        world.advance(3000);
        quorum.kill(follower);
        client.run("SET lock mine EX 200");
        follower.clock().step(HOUR_MILLIS);
        follower.boot();
        world.advance(100);

        quorum.kill(primary);
        quorum.elect(follower);

        follower.connect().expect("TTL lock", 200);
    }

    @Test
    void aMemberThatSkipsAFailoverByASnapshotTakesTheHeirsTime() {
        world.advance(2000);
        quorum.isolate(follower);
        quorum.kill(primary);
        quorum.kill(other);
        other.clock().step(-HOUR_MILLIS);
        world.advance(3000);
        primary.boot();
        other.boot();
        quorum.elect(other);
        other.connect().run("CONFIG SET quorum-snapshot-min-size 1", "SET lock mine PX 10000");
        world.advance(100);
        quorum.heal();
        world.advance(100);

        quorum.elect(follower);

        assertThat((Long) follower.connect().call("PTTL lock")).isBetween(9800L, 10_000L);
    }

    @Test
    void aClockThatSteppedWhileAMemberWasDownIsCorrectedByTheNextEntry() {
        client.run("SET lock mine EX 200");
        world.advance(3000);
        quorum.kill(follower);
        follower.clock().step(HOUR_MILLIS);
        follower.boot();
        world.advance(2000);

        quorum.kill(primary);
        quorum.elect(follower);

        follower.connect().expect("TTL lock", 195);
    }
}
