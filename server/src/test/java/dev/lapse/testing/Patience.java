package dev.lapse.testing;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** How tests wait for real threads and processes. The limit only ends a hang, so a busy machine must not reach it. */
public final class Patience {
    private Patience() {}

    public static ConditionFactory await() {
        return await(null);
    }

    public static ConditionFactory await(String what) {
        return Awaitility.await(what)
                .atMost(Duration.ofSeconds(60))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(10));
    }
}
