package dev.lapse.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.dispatch.CallObserver;
import dev.lapse.engine.memory.MemoryBudget;
import dev.lapse.host.Capacity;
import dev.lapse.store.PageSource;
import dev.lapse.testing.Dump;
import dev.lapse.testing.FakeDisk;
import dev.lapse.testing.LargeKeys;
import dev.lapse.testing.ManualClock;
import dev.lapse.testing.Resp;
import dev.lapse.testing.TestClient;
import dev.lapse.testing.TestNode;
import dev.lapse.testing.World;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Fails each allocation of a run of commands in turn. */
class FailedAllocationTest {
    private static final int COMMANDS = 60;

    private int allocationsLeft = Integer.MAX_VALUE;

    @Test
    void whenTheJvmHasNoPageTheServerStopsAndItsLogHoldsExactlyWhatWasAcknowledged() {
        PageSource failing = size -> {
            if (allocationsLeft-- == 0) {
                throw new OutOfMemoryError("as if the machine had no more");
            }
            return PageSource.HEAP.allocate(size);
        };
        int failures = 0;
        for (boolean failed = true; failed; failures++) {
            try (World world = new World()) {
                TestNode node = durableNode(world).rebootWith(() -> Capacity.of(1L << 40), failing);
                TestNode witness = world.start();
                TestClient client = node.connect();
                TestClient twin = witness.connect();
                allocationsLeft = failures;
                failed = false;
                for (List<String> unit : units()) {
                    try {
                        unit.forEach(client::send);
                        client.replies();
                    } catch (OutOfMemoryError e) {
                        failed = true;
                        break;
                    }
                    unit.forEach(twin::call);
                }
                allocationsLeft = Integer.MAX_VALUE;
                node.stop();
                node.boot();

                assertThat(client.replies()).isEmpty();
                assertThat(Dump.of(node.connect()))
                        .as("allocation %d", failures)
                        .isEqualTo(Dump.of(twin));
            }
        }
        assertThat(failures).isGreaterThan(40);
    }

    @Test
    void whenTheBudgetSaysNoTheUnitChangesNothingAndTheServerGoesOn() {
        int refusals = 0;
        try (World world = new World()) {
            TestNode node = durableNode(world).rebootWith(Tightening::new, PageSource.HEAP);
            TestClient client = node.connect();
            for (List<String> unit : units()) {
                Map<String, Object> before = Dump.of(client);
                for (int granted = 0; isRefused(node, unit, granted); granted++, refusals++) {
                    assertThat(Dump.of(client))
                            .as("%.80s after %d", unit, granted)
                            .isEqualTo(before);
                    assertThat(node.engine().keyspace().memory().transientBytes())
                            .isZero();
                }
            }
            Map<String, Object> after = Dump.of(client);
            node.stop();
            node.boot();
            assertThat(Dump.of(node.connect())).isEqualTo(after);
        }
        assertThat(refusals).isGreaterThan(COMMANDS);
    }

    private boolean isRefused(TestNode node, List<String> unit, int granted) {
        TestClient client = node.connect();
        unit.subList(0, unit.size() - 1).forEach(client::call);
        client.send(unit.get(unit.size() - 1));
        node.poll(0);
        node.engine().runner().observe(forgetful(node));
        node.engine().budget().review();
        allocationsLeft = granted;
        Object reply = client.replies().get(0);
        allocationsLeft = Integer.MAX_VALUE;
        client.close();
        return reply instanceof Resp.Failure failure && failure.toString().contains("OOM");
    }

    /** Makes the budget ask again after each command, where it would rely on its last answer. */
    private static CallObserver forgetful(TestNode node) {
        return new CallObserver() {
            @Override
            public void completed(Call call, long elapsedNanos) {
                node.engine().budget().review();
                if (!call.isNested()) {
                    node.engine().runner().stopObserving(this);
                }
            }
        };
    }

    private static TestNode durableNode(World world) {
        return world.startOn(new FakeDisk(new ManualClock()), "--appendonly", "yes");
    }

    /** Single commands, scripts and transactions, which build large keys of each type from nothing. */
    private static List<List<String>> units() {
        LargeKeys keys = new LargeKeys(1, 40);
        String big = "y".repeat(5000);
        List<List<String>> units = new ArrayList<>(Stream.of(
                        "XGROUP CREATE stream g 0 MKSTREAM",
                        "SETRANGE string 100000 x",
                        "RPUSH list " + big,
                        "SADD set " + big,
                        "ZADD zset 1 " + big,
                        "HSET hash 0 " + big)
                .map(List::of)
                .toList());
        // Two servers would pop different members.
        Supplier<String> command = () -> Stream.generate(keys::any)
                .filter(line -> !line.startsWith("SPOP"))
                .findFirst()
                .orElseThrow();
        while (units.size() < COMMANDS) {
            String script = LargeKeys.inLua(command.get()).replace("pcall", "call")
                    + LargeKeys.inLua(keys.addition()).replace("pcall", "call");
            units.add(List.of(keys.addition()));
            units.add(List.of("EVAL \"" + script + "\" 0"));
            units.add(List.of("MULTI", command.get(), keys.addition(), command.get(), "EXEC"));
        }
        return units;
    }

    /** Never has the reserve, and has nothing at all once its answers are used up. */
    private final class Tightening implements Capacity {
        @Override
        public void limitProcessTo(long bytes) {}

        @Override
        public long heapBytes() {
            return 1L << 30;
        }

        @Override
        public boolean fits(Usage held, Usage wanted) {
            return wanted.pageBytes() < MemoryBudget.RESERVE_BYTES && allocationsLeft-- > 0;
        }
    }
}
