package dev.lapse.keyspace;

/** On whose behalf the keyspace is being used. It decides what the gate does with a dead key. */
public enum Actor {
    /** A client's command that changes nothing. */
    READER,

    /** A reader whose accesses do not count for eviction ({@code CLIENT NO-TOUCH}). */
    QUIET_READER,

    /** A client's command that may write. */
    WRITER,

    /** The primary's stream or the log: it sees every stored key, because it was decided where they were alive. */
    REPLAY
}
