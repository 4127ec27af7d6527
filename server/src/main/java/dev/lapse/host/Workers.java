package dev.lapse.host;

import java.util.concurrent.Executor;

/** The threads that take slow work, such as disk output, off the engine's thread. */
public interface Workers {
    /** A new queue whose tasks run one at a time, in order, off the engine's thread. It ends with the server. */
    Executor lane(String name);

    /** From any thread: runs the task on the engine's thread, and gives the engine a turn after it. */
    void post(Runnable task);

    /** From any thread: gives the engine a turn. */
    default void wake() {
        post(() -> {});
    }
}
