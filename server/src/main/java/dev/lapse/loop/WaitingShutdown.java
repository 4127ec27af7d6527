package dev.lapse.loop;

/** A shutdown that needs further turns, which a runaway script must not keep from it. */
public interface WaitingShutdown {
    /** Whether to stop with no further turn would lose nothing that this shutdown is meant to keep. */
    boolean mayStopAtOnce();
}
