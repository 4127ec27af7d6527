package dev.lapse.replication;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.engine.client.Client;
import dev.lapse.testing.Wire;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PrimaryTimeTest extends GroupTest {
    private static long millisOf(Member member) {
        List<?> time = (List<?>) member.client.call("TIME");
        return Long.parseLong((String) time.get(0)) * 1000 + Long.parseLong((String) time.get(1)) / 1000;
    }

    /** The primary's end of the connection on which its one replica asks for the time. */
    private Wire samplingWire() {
        return primary.node.engine().clients().all().stream()
                .filter(client -> client.kind() == Client.Kind.NORMAL)
                .map(client -> (Wire) client.connection())
                .reduce((earlier, later) -> later)
                .orElseThrow();
    }

    @ParameterizedTest
    @ValueSource(ints = {-60_000, 60_000})
    void aLockLastsAsLongDownTheChainAsOnThePrimary(int skewMillis) {
        primary.run("DEBUG SET-ACTIVE-EXPIRE 0").node.clock().step(skewMillis);
        Member tail = replicaOf(replicaOf(primary)).expectInfo("primary_clock_offset_ms", skewMillis);
        primary.run("SET lock owner PX 1000");
        world.advance(1000);
        tail.expect("GET lock", "owner").expectInfo("clock_source", "primary");

        world.advance(1);
        tail.expect("GET lock", null).expect("DBSIZE", 0);
        assertThat(millisOf(tail)).isEqualTo(millisOf(primary));
    }

    @ParameterizedTest
    @ValueSource(ints = {-60_000, 60_000})
    void aPromotedReplicaSlewsItsOffsetAway(int skewMillis) {
        primary.node.clock().step(skewMillis);
        Member heir = replicaOf(primary);
        primary.run("SET lock owner PX 30000").node.stop();
        world.advance(10_000);
        heir.expect("PTTL lock", 20_000).run("REPLICAOF NO ONE").expect("PTTL lock", 20_000);

        world.jump(10_000);
        heir.expect("PTTL lock", 10_000 + 5 * Integer.signum(skewMillis));
        world.jump(2000L * 60_000);
        assertThat(millisOf(heir)).isEqualTo(heir.node.clock().millis());
    }

    @Test
    void aSmallCorrectionNeverMovesTimeBackwards() {
        Member replica = replicaOf(primary);
        primary.node.clock().step(-200);
        long last = millisOf(replica);
        for (int i = 0; i < 150; i++) {
            world.advance(10);
            long now = millisOf(replica);
            assertThat(now).isGreaterThan(last);
            last = now;
        }

        assertThat(last).isEqualTo(millisOf(primary));
    }

    @ParameterizedTest
    @ValueSource(ints = {-3_600_000, 3_600_000})
    void aStepOfItsOwnClockIsCorrectedAtOnce(int stepMillis) {
        Member replica = replicaOf(primary);
        primary.run("SET lock owner EX 30");
        replica.node.clock().step(stepMillis);
        world.settle();

        replica.expect("TTL lock", 30).expect("DBSIZE", 1);
    }

    @Test
    void aSlowSampleDoesNotSpoilTheEstimate() {
        primary.node.clock().step(3000);
        Member replica = replicaOf(primary);
        world.advance(1500);
        samplingWire().hold(true);
        world.advance(10_000);
        samplingWire().hold(false);
        world.settle();

        replica.expectInfo("primary_clock_offset_ms", 3000);
    }

    @Test
    void boundsThatHoldZeroGiveZeroAndTheUpperOneJudgesDeletes() {
        Member replica = start();
        Wire link = impersonatePrimaryOf(replica);
        String snapshot = start().run("SET a v PXAT " + (NOW + 120), "SET b v PXAT " + (NOW + 200))
                .node
                .connect()
                .send("SYNC")
                .rawReplies();
        write(link, "+PONG\r\n+OK\r\n+OK\r\n+OK\r\n");
        world.advance(100);
        // Read at 50 ms by our clock or at any other moment of these 100, so it is now 150 there at the latest.
        write(link, encoded(NOW / 1000 + " 50000") + "+FULLRESYNC " + "a".repeat(40) + " 0\r\n" + snapshot);
        replica.expectInfo("primary_clock_offset_ms", 0).expect("DBSIZE", 2);

        write(link, encoded("DEL a", "DEL b"));
        replica.expect("DBSIZE", 0).expectInfo("expired_keys", 1);
    }

    @Test
    void usesItsOwnClockWhereItMayNotAsk() {
        primary.run("ACL SETUSER default -time").node.clock().step(60_000);
        Member replica =
                replicaOf(primary).expectInfo("clock_source", "denied").expectInfo("primary_clock_offset_ms", 0);

        primary.run("ACL SETUSER default +time");
        world.advance(61_000);
        replica.expectInfo("clock_source", "primary").expectInfo("primary_clock_offset_ms", 60_000);
    }

    @Test
    void theRedisModesKeepTheirOwnClock() {
        primary.node.clock().step(-60_000);
        Member replica = replicaOf(primary, "--expiry-mode", "redis-7.4").expectInfo("clock_source", "own");
        primary.run("SET lock owner EX 30");
        replica.expect("GET lock", null).run("CONFIG SET expiry-mode exact");

        world.advance(1000);
        replica.expect("GET lock", "owner");
    }

    @Test
    void aReplicaDatesItsSnapshotByTheTimeThatItsDeadlinesAreIn() {
        primary.node.clock().step(-60_000);
        Member replica = startWithDisk().follow(primary).run("SAVE");

        assertThat(new String(replica.node.disk().get("dump.rdb"), ISO_8859_1))
                .contains("\5ctime\12" + (NOW / 1000 - 60))
                .contains("lapse-file-time\12" + NOW / 1000)
                .contains("lapse-ver");
    }
}
