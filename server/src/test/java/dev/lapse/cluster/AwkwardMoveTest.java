package dev.lapse.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.FakeDisk;
import dev.lapse.testing.ManualClock;
import dev.lapse.testing.Odds;
import dev.lapse.testing.Resp;
import dev.lapse.testing.TestClient;
import dev.lapse.testing.TestNode;
import dev.lapse.testing.Wire;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Moves that meet an unusual command, client or receiver. */
class AwkwardMoveTest extends Shards {
    private static final String UPPER = "8192 12300";

    @Test
    void aCopyThatNamesItsDatabaseMovesLikeAnyWrite() {
        at(first).run("SET {foo}a v");
        beginSlowMove(first, second, UPPER);
        awaitSnapshot();
        at(first).send("COPY {foo}a {foo}b DB 0").send("APPEND {foo}b w");
        finishMove();

        at(second).expect("GET {foo}b", "vw").expect("DBSIZE", 2);
    }

    @Test
    void aBlockedConsumerIsSentOnAndNotToldThatItsStreamIsGone() {
        TestClient consumer = at(first)
                .run("XGROUP CREATE {foo}x g $ MKSTREAM")
                .send("XREADGROUP GROUP g c BLOCK 0 STREAMS {foo}x >");
        beginSlowMove(first, second, UPPER);
        awaitEndOfMove(first);

        assertThat(consumer.replies())
                .containsExactly(
                        new Resp.Failure("MOVED 12182 " + second.primary().address()));
    }

    @Test
    void aWatchNoticesAKeyThatWasMadeWhileItsSlotWasAway() {
        TestClient watcher = at(first).run("WATCH {foo}lock");
        move(first, second, "12182 12182");
        at(second).run("SET {foo}lock theirs");
        move(second, first, "12182 12182");

        watcher.run("MULTI", "SET {foo}lock mine").expect("EXEC", null);
    }

    @Test
    void aShardJoinsNoOtherClusterWhileItTriesToMoveSlots() {
        TestNode stranger = world.startOn(new FakeDisk(new ManualClock()), "--cluster-enabled", "yes");
        String receiver = idOf(second);
        at(second).run("CLUSTER LEAVE");
        at(first).run("CLUSTER MOVESLOTS " + receiver + " " + UPPER);
        world.advance(2000);

        at(first).expectError("CLUSTER MEET 127.0.0.1 " + stranger.port(), "TRYAGAIN");
        awaitEndOfMove(first);
    }

    @Test
    void aLastWriteThatDoesNotFitAtTheReceiverKeepsTheSlotsWhereTheyAre() {
        second.nodes().forEach(node -> node.limitMemory(24 << 20));
        world.advance(3000);
        beginSlowMove(first, second, UPPER);
        awaitSnapshot();
        first.holdCommits();
        at(first).send("SETRANGE {foo}large " + (32 << 20) + " x");
        world.advance(100);
        first.releaseCommits();
        finishMove();

        assertThat(fieldOf(first.primary(), "cluster_move_failure")).startsWith("OOM");
        at(first).expect("STRLEN {foo}large", (32 << 20) + 1);
        at(second).expect("DBSIZE", 0);
    }

    @Test
    void aSlowAnswerDoesNotHideThatTheReceiversClockIsAhead() {
        TestNode lone = world.startOn(new FakeDisk(new ManualClock()));
        lone.stop();
        lone.clock().step(100);
        lone.boot("--cluster-enabled", "yes");
        world.advance(2000);
        TestClient receiver =
                lone.connect().run("CLUSTER MEET 127.0.0.1 " + first.primary().port());
        world.advance(1000);
        at(first).run("SET {foo}lock mine EX 30");
        long setNanos = world.elapsedNanos();
        first.odds().delay(Odds.Delay.COMMIT, 5);
        at(first).send("CLUSTER MOVESLOTS " + receiver.call("CLUSTER MYSHARDID") + " " + UPPER);
        world.advance(12);
        for (int answers = 0; answers < 20; answers++) {
            List<Wire> links = first.primary().links();
            links.forEach(link -> link.peer().hold(false));
            links.forEach(link -> link.peer().deliver(Integer.MAX_VALUE));
            first.primary().turn();
            first.primary().links().forEach(link -> link.peer().hold(true));
            world.advance(200);
        }
        first.odds().reset();
        world.advance(100);

        long left = 30_000 - (world.elapsedNanos() - setNanos) / 1_000_000;
        assertThat((Long) receiver.call("PTTL {foo}lock")).isBetween(left, left + 10);
    }

    private void awaitSnapshot() {
        stepUntil(() -> fieldOf(first.primary(), "cluster_move_percent").equals("100"));
    }

    private void finishMove() {
        first.odds().reset();
        awaitEndOfMove(first);
        world.advance(100);
    }
}
