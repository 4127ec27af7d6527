package dev.lapse.host;

/** The sockets, as the engine's thread sees them. */
public interface Network {
    /** Starts to connect. Writes wait until it has; a failure reaches the listener as a close. */
    Connection connect(Endpoint peer, boolean withTls, Connection.Listener listener);

    /**
     * Delivers what has arrived to the listeners, waiting at most this long for something. The server's loop calls it
     * between turns, and a command that has to hold the engine for long calls it to stay in touch.
     */
    void poll(long timeoutNanos);
}
