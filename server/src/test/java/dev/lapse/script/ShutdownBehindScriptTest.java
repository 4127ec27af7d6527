package dev.lapse.script;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.FakeDisk;
import dev.lapse.testing.ManualClock;
import dev.lapse.testing.TestClient;
import dev.lapse.testing.TestNode;
import dev.lapse.testing.World;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ShutdownBehindScriptTest {
    private static final String FOR_EVER = " while true do end";

    private final World world = new World();
    private TestNode node;
    private TestClient client;

    @AfterEach
    void closeWorld() {
        world.close();
    }

    @Test
    void aTransactionThatIsCutShortIsNotAcknowledgedAndServesNoWaiter() {
        start("--appendonly", "yes", "--expiry-feed-prefixes", "lock");
        TestClient waiter = node.connect().send("BLPOP jobs 0");
        TestClient operator = node.connect();
        client.run("DEBUG SET-ACTIVE-EXPIRE 0", "SET lock owner PX 1", "MULTI", "RPUSH jobs one", "GET lock");
        world.advance(5);
        client.sendWords("EVAL", FOR_EVER, "0").replies();
        client.sendWords("EVAL", "return redis.call('set', 'after', 1)", "0").replies();
        node.clock().advanceOnEachReading(20_000);
        client.send("EXEC").wire().deliver(Integer.MAX_VALUE);
        operator.send("SHUTDOWN NOSAVE");
        node.engine().turn();

        assertThat(client.rawReplies()).startsWith("-EXECABORT");
        assertThat(waiter.rawReplies()).isEmpty();
        restart().expect("KEYS [^_]*", List.of("before")).expect("XLEN __expired__", 1);
    }

    @Test
    void aSignalKillsAScriptThatOnlyReadsAndThenSaves() {
        start("--save", "3600 1");
        signalDuring(FOR_EVER);

        restart().expect("KEYS *", List.of("before"));
    }

    @Test
    void aSignalDropsAScriptThatHasWrittenIfTheLogHasTheRest() {
        start("--save", "3600 1", "--appendonly", "yes");
        signalDuring("redis.call('set', 'half', 1)" + FOR_EVER);

        restart().expect("KEYS *", List.of("before"));
    }

    @Test
    void aSignalWaitsForAScriptThatHasWrittenIfOnlyADumpCanKeepTheData() {
        start("--save", "3600 1");
        signalDuring("redis.call('set', 'half', 1) for i = 1, 2e6 do end redis.call('set', 'rest', 1)");

        restart().expect("EXISTS before half rest", 3);
    }

    /** The engine is turned without its posted tasks, as for a signal that comes once the script runs. */
    private void signalDuring(String script) {
        node.clock().advanceOnEachReading(20_000);
        client.sendWords("EVAL", script, "0").wire().deliver(Integer.MAX_VALUE);
        node.node().persistence().shutDown(Set::of);
        node.engine().turn();
        world.advance(100);
    }

    private void start(String... directives) {
        node = world.startOn(new FakeDisk(new ManualClock()), directives);
        client = node.connect().run("CONFIG SET busy-reply-threshold 1", "SET before 1");
    }

    private TestClient restart() {
        assertThat(node.isRunning()).isFalse();
        node.clock().advanceOnEachReading(0);
        node.boot();
        world.settle();
        return node.connect();
    }
}
