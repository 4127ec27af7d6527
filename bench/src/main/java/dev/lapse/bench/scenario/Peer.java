package dev.lapse.bench.scenario;

/** What a row measures the server beside. */
public enum Peer {
    /** The run's {@code --peer}, or each of them. */
    GIVEN,
    ETCD,
    /** The server's own program, set up in another way. */
    ITSELF
}
