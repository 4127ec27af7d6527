package dev.lapse.loop;

import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** How an engine ends: the wish to stop, a shutdown that is under way, and what is closed last. */
public final class Lifecycle {
    private final Deque<Runnable> closeSteps = new ArrayDeque<>();
    private boolean stopped;
    private boolean failed;
    private volatile @Nullable WaitingShutdown waitingShutdown;

    /** Asks whoever turns the engine to close it. No further request is run. */
    public void stop() {
        stopped = true;
    }

    public boolean isStopped() {
        return stopped;
    }

    /**
     * For a closing step: whether a turn has thrown, as it does if the JVM really runs out of memory. A change may then be half
     * made, so nothing of that turn may be passed on. No one has heard of it, and the log is right as it stands.
     */
    public boolean hasFailed() {
        return failed;
    }

    /** From any thread. Null is for a shutdown that has been called off. */
    public void setWaitingShutdown(@Nullable WaitingShutdown shutdown) {
        waitingShutdown = shutdown;
    }

    public @Nullable WaitingShutdown waitingShutdown() {
        return waitingShutdown;
    }

    /** Steps run in reverse order, so a feature closes before those that it was built on. */
    public void onClose(Runnable step) {
        closeSteps.push(step);
    }

    public void close(boolean afterFault) {
        failed = afterFault;
        closeSteps.forEach(Runnable::run);
    }
}
