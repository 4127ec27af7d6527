package dev.lapse.ratis;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.util.ConcurrentUtils;

/** A member's own threads. Each exists only while it has work. */
final class Workers implements AutoCloseable {
    /** Waits for Ratis's lock in the engine's place. */
    final Executor appends;

    final Executor readAhead;
    final ExecutorService snapshots;

    /** Founds, watches and changes the quorum. */
    final ScheduledExecutorService control;

    private final List<ExecutorService> all = new ArrayList<>();

    Workers(String member) {
        appends = add(new ThreadPoolExecutor(0, 1, 1, TimeUnit.MINUTES, new LinkedBlockingQueue<>()), member, "append");
        readAhead = add(new ThreadPoolExecutor(0, 1, 1, SECONDS, new LinkedBlockingQueue<>()), member, "read");
        snapshots = add(new ThreadPoolExecutor(0, 1, 1, SECONDS, new LinkedBlockingQueue<>()), member, "snapshot");
        control = add(new ScheduledThreadPoolExecutor(1), member, "control");
    }

    @Override
    public void close() {
        // Only this one can take long. Ratis would leave its files half closed if the others were interrupted.
        snapshots.shutdownNow();
        all.forEach(ConcurrentUtils::shutdownAndWait);
    }

    private <T extends ThreadPoolExecutor> T add(T executor, String member, String job) {
        executor.setThreadFactory(ConcurrentUtils.newThreadFactory("lapse-quorum-" + job + "-" + member));
        executor.setRejectedExecutionHandler(new ThreadPoolExecutor.DiscardPolicy());
        all.add(executor);
        return executor;
    }
}
