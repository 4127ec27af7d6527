package dev.lapse.journal;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import dev.lapse.resp.Reply;

/** The effects bound for one place, the log or the replicas, as the bytes that go there. Its owner drains it. */
public final class EffectStream {
    private static final int NO_DATABASE = -1;
    private static final int KEPT_BYTES = 1 << 20;
    private static final Bytes MULTI = Bytes.of("*1\r\n$5\r\nMULTI\r\n");
    private static final Bytes EXEC = Bytes.of("*1\r\n$4\r\nEXEC\r\n");

    private final Reply encoder = new Reply();
    private final Buffer pending = encoder.buffer();
    private boolean open;
    private int selected = NO_DATABASE;
    private long drainedPosition;

    /** Starts to collect effects, counting bytes on from {@code position}. Call it between commands. */
    public void open(long position) {
        open = true;
        drainedPosition = position - pending.length();
        reselect();
    }

    /** Stops collecting. What is pending stays until it is drained. */
    public void close() {
        open = false;
    }

    public boolean isOpen() {
        return open;
    }

    /** The position after the last byte, drained or not. For the replicas' stream it is the replication offset. */
    public long position() {
        return drainedPosition + pending.length();
    }

    /** Whole commands and whole transactions. The owner may append what is not an effect, such as a ping. */
    public Buffer pending() {
        return pending;
    }

    /** Notes that all pending bytes have been passed on. */
    public void drained() {
        drainedPosition += pending.length();
        pending.clear(KEPT_BYTES);
    }

    /** The database that the stream is in, or -1 if the next effect will name its own. */
    public int selected() {
        return selected;
    }

    /** Makes the next effect name its database, for a reader that starts here. */
    public void reselect() {
        selected = NO_DATABASE;
    }

    void select(int database) {
        if (database != selected) {
            selected = database;
            encoder.array(2).bulk("SELECT").bulk(database);
        }
    }

    void beginTransaction() {
        pending.put(MULTI);
    }

    void endTransaction() {
        pending.put(EXEC);
    }

    void append(int words, byte[] encodedWords, int from, int to) {
        encoder.array(words);
        pending.put(encodedWords, from, to - from);
    }
}
