package dev.lapse.engine;

/** Hears of each command once it has run, also inside transactions and scripts. */
public interface CallObserver {
    void completed(Call call, long elapsedNanos);
}
