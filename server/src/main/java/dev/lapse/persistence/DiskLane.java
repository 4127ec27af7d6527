package dev.lapse.persistence;

import dev.lapse.host.Workers;
import java.io.IOException;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs the log's slow steps in order, off the engine's thread. */
final class DiskLane {
    interface Step {
        void run() throws IOException;
    }

    private final Workers workers;
    private final Executor lane;

    DiskLane(Workers workers) {
        this.workers = workers;
        this.lane = workers.lane("log");
    }

    /** The outcome, which is null for success, is given on the engine's thread. */
    void run(Step step, Consumer<@Nullable IOException> outcome) {
        lane.execute(() -> {
            try {
                step.run();
                workers.post(() -> outcome.accept(null));
            } catch (IOException e) {
                workers.post(() -> outcome.accept(e));
            }
        });
    }
}
