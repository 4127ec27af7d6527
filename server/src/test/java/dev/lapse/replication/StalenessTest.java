package dev.lapse.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.engine.client.Client;
import dev.lapse.testing.Wire;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StalenessTest extends GroupTest {
    private static final String STALENESS = "replica_staleness_ms";
    private static final String CAUSE = "replica_stale_cause";
    private static final String INFERRED = "replica_staleness_inferred";

    private Member strictReplicaOf(Member leader) {
        return replicaOf(leader, "--replica-serve-stale-data", "no");
    }

    private long worstOver(int seconds, Member replica) {
        long worst = 0;
        for (int step = 0; step < seconds * 20; step++) {
            world.advance(50);
            worst = Math.max(worst, replica.number(STALENESS));
        }
        return worst;
    }

    /** The primary's end of the connection on which its one replica asks. */
    private Wire sideChannel() {
        return primary.node.engine().clients().all().stream()
                .filter(client -> client.kind() == Client.Kind.NORMAL)
                .map(client -> (Wire) client.connection())
                .reduce((earlier, later) -> later)
                .orElseThrow();
    }

    /** Has the replica's next question answered with these fields of INFO, as another kind of server would. */
    private void answerInPlaceOfPrimary(Wire channel, String... fields) {
        channel.setReading(false);
        world.advance(1000);
        String info = "# Replication\r\n" + String.join("\r\n", fields) + "\r\n";
        write(channel, "$" + info.length() + "\r\n" + info.substring(0, 20));
        write(channel, info.substring(20) + "\r\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"exact", "redis-7.4"})
    void anIdleLinkStaysFreshAtOneQuestionASecond(String mode) {
        Member replica = replicaOf(primary, "--expiry-mode", mode).expectInfo(STALENESS, 0);
        primary.run("CONFIG RESETSTAT");

        assertThat(worstOver(25, replica)).isBetween(900L, 1100L);
        replica.expectInfo(CAUSE, null).expectInfo(INFERRED, null);
        assertThat((String) primary.client.call("INFO commandstats")).containsPattern("cmdstat_info:calls=2[345],");
        primary.expectInfo(STALENESS, null);
    }

    @Test
    void aStalledLinkIsStalePastThreeSecondsUntilItFlows() {
        Member replica = strictReplicaOf(primary);
        primary.linkToReplica().hold(true);
        primary.run("SET job:1 worker");
        world.advance(3000);
        replica.expectInfo(STALENESS, 3000).expect("GET job:1", null);

        world.advance(1);
        replica.expectError("GET job:1", "MASTERDOWN").expectInfo("master_link_status", "up");
        assertThat(replica.info(CAUSE)).matches("the primary is \\d+ bytes ahead");
        replica.run("CONFIG SET replica-serve-stale-data yes").expect("GET job:1", null);
        replica.run("CONFIG SET replica-serve-stale-data no");

        primary.linkToReplica().hold(false);
        world.settle();
        replica.expect("GET job:1", "worker").expectInfo(CAUSE, null);
    }

    @Test
    void aStreamThatTricklesIsAsOldAsWhatArrives() {
        Member replica = replicaOf(primary);
        Wire link = primary.linkToReplica();
        link.hold(true);
        for (int second = 0; second < 8; second++) {
            primary.run("SET job:" + second + " " + "x".repeat(100));
            world.advance(1000);
            link.hold(false);
            link.deliver(10);
            link.hold(true);
        }
        world.settle();

        replica.expectInfo("master_last_io_seconds_ago", 0).expectInfo(STALENESS, 8000);
    }

    @Test
    void aSilentPrimaryIsNamed() {
        Member replica = replicaOf(primary);
        sideChannel().hold(true);
        world.advance(4000);

        replica.expectInfo(STALENESS, 4000).expectInfo(CAUSE, "the primary does not answer");
    }

    @Test
    void theFirstReadAfterAPauseOfItsOwnIsRefused() {
        Member replica = strictReplicaOf(primary);
        world.jump(8000);

        replica.expectError("GET k", "MASTERDOWN");
        world.settle();
        replica.expect("GET k", null);
    }

    @Test
    void aReplicaThatWasNeverInStepIsStaleAndSaysWhy() {
        primary.run("CONFIG SET requirepass secret");
        Member replica = start().follow(primary).expectInfo(STALENESS, Integer.MAX_VALUE);
        assertThat(replica.info(CAUSE)).startsWith("the link is down: ").contains("NOAUTH");

        replica.run("CONFIG SET masterauth secret");
        world.advance(1000);
        assertThat(replica.number(STALENESS)).isLessThanOrEqualTo(1000);
    }

    @Test
    void itGoesOnCountingWhileTheLinkIsDownAndEndsWithAPromotion() {
        Member replica = strictReplicaOf(primary);
        primary.node.stop();
        world.advance(20_000);

        replica.expectInfo(STALENESS, 20_000).run("REPLICAOF NO ONE");
        replica.expectInfo(STALENESS, null).expect("GET k", null);
    }

    @Test
    void aLongChainStaysFreshAndAStallAtItsTopReachesItsEnd() {
        Member tail = primary;
        for (int depth = 0; depth < 8; depth++) {
            tail = replicaOf(tail);
            world.advance(870);
        }
        assertThat(worstOver(12, tail)).isLessThan(2000);

        primary.linkToReplica().hold(true);
        primary.run("SET job:1 worker");
        world.advance(5000);
        assertThat(tail.number(STALENESS)).isBetween(5000L, 6100L);
        tail.expectInfo(CAUSE, "the primary is a replica, and is behind its own");

        primary.linkToReplica().hold(false);
        world.advance(9000);
        tail.expectInfo(CAUSE, null);
    }

    @Test
    void whereInfoIsDeniedItGoesByThePingsAndSaysSo() {
        primary.run("ACL SETUSER narrow on >secret +ping +replconf +psync");
        Member replica = replicaOf(primary, "--masteruser", "narrow", "--masterauth", "secret");
        assertThat(worstOver(25, replica)).isLessThanOrEqualTo(1100);
        assertThat(replica.info(INFERRED)).startsWith("the primary answered INFO with -NOPERM");

        primary.linkToReplica().hold(true);
        world.advance(13_000);
        assertThat(replica.number(STALENESS)).isGreaterThanOrEqualTo(13_000);
        replica.expectInfo(CAUSE, "the primary's pings have stopped coming");

        primary.run("ACL SETUSER narrow +info").linkToReplica().hold(false);
        world.advance(25_000);
        replica.expectInfo(INFERRED, null).expectInfo(CAUSE, null);
    }

    @Test
    void aPasswordThatChangesUnderALiveLinkDoesNotStopReads() {
        Member replica = strictReplicaOf(primary);
        primary.run("CONFIG SET requirepass secret");
        sideChannel().close();
        world.advance(20_000);

        replica.expect("GET k", null);
        assertThat(replica.info(INFERRED)).contains("NOAUTH");
    }

    @Test
    void behindAStockReplicaItGoesByThatOnesLink() {
        Member replica = replicaOf(primary, "--expiry-mode", "redis-7.4");
        Wire channel = sideChannel();
        for (int silentSeconds : List.of(9, 12)) {
            answerInPlaceOfPrimary(
                    channel, "role:slave", "master_last_io_seconds_ago:" + silentSeconds, "master_repl_offset:0");
            replica.expectInfo(STALENESS, silentSeconds == 9 ? 0 : 12_000);
        }
        replica.expectInfo(INFERRED, "the primary is a replica that does not report its staleness");

        answerInPlaceOfPrimary(channel, "role:slave", "master_last_io_seconds_ago:-1", "master_repl_offset:0");
        replica.expectInfo(CAUSE, "the primary is a replica, and its own link is down");
    }

    @Test
    void anOffsetInAnotherStreamProvesNothing() {
        Member replica = replicaOf(primary, "--expiry-mode", "redis-7.4");
        Wire channel = sideChannel();
        for (int second = 0; second < 4; second++) {
            answerInPlaceOfPrimary(channel, "role:master", "master_replid:" + "a".repeat(40), "master_repl_offset:0");
        }

        replica.expectInfo(STALENESS, 4000).expectInfo(CAUSE, "another server answers at the primary's address");
    }
}
