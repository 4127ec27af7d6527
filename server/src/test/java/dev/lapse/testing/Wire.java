package dev.lapse.testing;

import dev.lapse.bytes.Buffer;
import dev.lapse.host.Connection;
import dev.lapse.host.Endpoint;
import java.nio.ByteBuffer;

/** One end of an in-memory connection. What is written waits until the {@link World} delivers it. */
public final class Wire implements Connection {
    private final Endpoint address;
    private final Buffer unsent = new Buffer();
    private Wire peer;
    private Listener listener;
    private boolean reading = true;
    private boolean held;
    private boolean finishing;
    private boolean closed;
    private boolean closeReported;

    Wire(Endpoint address) {
        this.address = address;
    }

    Wire connectTo(Endpoint peerAddress) {
        peer = new Wire(peerAddress);
        peer.peer = this;
        return peer;
    }

    void listen(Listener listener) {
        this.listener = listener;
    }

    public Wire peer() {
        return peer;
    }

    /** Keeps what this end writes from arriving, or lets it. */
    public void hold(boolean held) {
        this.held = held;
    }

    public boolean isClosed() {
        return closed;
    }

    boolean isDone() {
        return closeReported;
    }

    /** Passes on at most so many bytes, or a close. Returns whether anything happened. */
    public boolean deliver(int maxBytes) {
        if (closed) {
            boolean news = !closeReported;
            closeReported = true;
            if (news && listener != null) {
                listener.closed("the connection was closed");
            }
            return news;
        }
        if (held || !peer.reading) {
            return false;
        }
        int count = Math.min(maxBytes, unsent.length());
        if (count > 0) {
            byte[] data = unsent.view().slice(0, count).toArray();
            unsent.dropFirst(count);
            peer.listener.received(ByteBuffer.wrap(data));
        } else if (finishing) {
            close();
        }
        return count > 0 || closed;
    }

    @Override
    public void write(byte[] data, int offset, int length) {
        if (!closed) {
            unsent.put(data, offset, length);
        }
    }

    @Override
    public long pendingBytes() {
        return closed ? 0 : unsent.length();
    }

    @Override
    public void setReading(boolean reading) {
        this.reading = reading;
    }

    @Override
    public void finish() {
        finishing = true;
    }

    @Override
    public void close() {
        closed = true;
        peer.closed = true;
    }

    @Override
    public Endpoint local() {
        return address;
    }

    @Override
    public Endpoint remote() {
        return peer.address;
    }
}
