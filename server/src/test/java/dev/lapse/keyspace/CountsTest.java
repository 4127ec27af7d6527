package dev.lapse.keyspace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.LIST;

import dev.lapse.testing.TestClient;
import dev.lapse.testing.TestNode;
import dev.lapse.testing.World;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

class CountsTest {
    /** With the sweeper off nothing is removed behind the model's back, so the clock can also go backwards. */
    @Property(tries = 10, seed = "1", shrinking = ShrinkingMode.OFF)
    void countsAgreeWithTheDeadlinesWhereverTheClockGoes(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        try (World world = new World(seed)) {
            TestNode node = world.start("--counted-prefixes", "job:");
            TestClient client = node.connect().run("DEBUG SET-ACTIVE-EXPIRE 0");
            Map<String, Long> deadlines = new HashMap<>();
            for (int step = 0; step < 600; step++) {
                String key = (random.nextBoolean() ? "job:" : "web:") + random.nextInt(250);
                long deadline = node.clock().millis() + 1 + random.nextInt(2000);
                client.run("SET " + key + " v PXAT " + deadline);
                deadlines.put(key, deadline);
                node.clock().step(random.nextInt(20) == 0 ? random.nextInt(-1000, 1000) : 1);
                if (step == 300) {
                    client.run("CONFIG SET counted-prefixes 'web: job: job:1'");
                    world.advance(200);
                }
                if (step % 10 == 0) {
                    long now = node.clock().millis();
                    List<String> live = deadlines.keySet().stream()
                            .filter(name -> deadlines.get(name) >= now)
                            .toList();
                    client.expect("DBSIZE", live.size());
                    client.expect(
                            "KEYCOUNT job:",
                            live.stream()
                                    .filter(name -> name.startsWith("job:"))
                                    .count());
                    assertThat(client.call("KEYS *")).asInstanceOf(LIST).hasSameElementsAs(live);
                    assertThat(client.info())
                            .containsEntry("ghost_keys", String.valueOf(deadlines.size() - live.size()));
                }
            }
        }
    }
}
