package dev.lapse.host;

import java.nio.ByteBuffer;

/** One end of a byte stream. It is used, and it calls its listener, on the engine's thread only. */
public interface Connection {
    /** Receives what happens on a connection. It only takes note: commands run later, in the engine's turn. */
    interface Listener {
        /** The buffer is valid only during the call. */
        void received(ByteBuffer data);

        /** The peer will send no more. Returns whether to stay open for writing. */
        default boolean inputEnded() {
            return false;
        }

        /** Called once, whichever side closed, and never from inside a call on the connection. */
        void closed(String reason);
    }

    /** Copies the bytes and sends them. It never blocks. */
    void write(byte[] data, int offset, int length);

    /** The bytes written but not yet taken by the network. The engine gets a turn when they drain. */
    long pendingBytes();

    /** Stops or resumes reading, to push back on the peer. */
    void setReading(boolean reading);

    /** Closes once the pending bytes are sent. */
    void finish();

    /** Closes at once. */
    void close();

    Endpoint local();

    Endpoint remote();
}
