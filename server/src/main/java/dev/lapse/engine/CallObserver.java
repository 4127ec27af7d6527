package dev.lapse.engine;

/** Hears of each command once it has run, also inside transactions and scripts. */
public interface CallObserver {
    /** Only for the commands that run scripts, which are flagged {@link Flag#SKIP_MONITOR}. */
    default void starting(Call call) {}

    void completed(Call call, long elapsedNanos);
}
