package dev.lapse.engine.client;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import dev.lapse.host.Connection;
import dev.lapse.journal.Journal;
import dev.lapse.resp.Reply;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * The one way out to a client: replies, woken commands' replies, messages and events, in the order that they were made.
 *
 * <p>At each commit the new output is tagged with the journal's position, since it may tell of any unit up to there. It
 * leaves once the watermark has reached that position. Usually it has, and nothing is held.
 */
public final class Outbox {
    private static final int KEPT_BYTES = 32 * 1024;
    private static final int IDLE_BYTES = 1024;

    private record Held(Bytes bytes, long position, boolean acknowledges) {}

    /** How much more of the stream the backlog holds because this client is a replica that is behind. */
    public long heldStreamBytes;

    private final Reply reply = new Reply();
    private final Queue<Held> held = new ArrayDeque<>(0);
    private long heldBytes;
    /** Where each new reply that acknowledges a write starts and ends. */
    private int[] acknowledgements = {};

    private int acknowledgementBounds;
    private @Nullable Reply deferredPushes;
    private boolean hasPushes;

    /** Says that the reply from this mark on acknowledges a write. */
    public void noteAcknowledgement(int mark) {
        if (acknowledgementBounds == acknowledgements.length) {
            acknowledgements = Arrays.copyOf(acknowledgements, 2 * acknowledgementBounds + 2);
        }
        acknowledgements[acknowledgementBounds++] = mark;
        acknowledgements[acknowledgementBounds++] = mark();
    }

    /** Where the next reply will start. It holds until the next commit. */
    public int mark() {
        return reply.buffer().length();
    }

    /** Drops the replies from this mark on. */
    public void takeBack(int mark) {
        reply.buffer().truncate(mark);
        while (acknowledgementBounds > 0 && acknowledgements[acknowledgementBounds - 1] > mark) {
            acknowledgementBounds -= 2;
        }
    }

    /** Lets the pushes that came while the client's own command ran follow its reply. */
    public void appendDeferredPushes() {
        if (deferredPushes != null) {
            Bytes pushes = deferredPushes.buffer().view();
            deferredPushes = null;
            reply.buffer().put(pushes);
        }
    }

    /** Sends all of it, whatever it waits for: a replica is about to be sent every write anyway. Returns the size. */
    public long sendAll(Connection connection) {
        return send(connection, 0, Long.MAX_VALUE);
    }

    Reply reply() {
        return reply;
    }

    Reply nextPush(boolean commandIsRunning) {
        hasPushes = true;
        if (commandIsRunning && deferredPushes == null) {
            deferredPushes = new Reply();
            deferredPushes.useResp3(reply.isResp3());
        }
        return deferredPushes == null ? reply : deferredPushes;
    }

    /** Sends what the watermark has passed and holds the rest. Returns the bytes sent. */
    long release(Connection connection, Journal journal, long watermark) {
        return send(connection, positionIn(journal), watermark);
    }

    /**
     * Puts an error in place of each unsent acknowledgement, and returns how many there were. The writes have been made, so
     * their outcome has to read as unknown.
     */
    int withdrawAcknowledgements(Journal journal, String error) {
        hold(positionIn(journal));
        int withdrawn = 0;
        for (int left = held.size(); left > 0; left--) {
            Held piece = held.remove();
            if (piece.acknowledges()) {
                Bytes refusal = new Reply().error(error).buffer().view();
                heldBytes += refusal.length() - piece.bytes().length();
                piece = new Held(refusal, piece.position(), false);
                withdrawn++;
            }
            held.add(piece);
        }
        return withdrawn;
    }

    boolean isHolding() {
        return !held.isEmpty();
    }

    long unsentBytes() {
        return mark()
                + heldBytes
                + (deferredPushes == null ? 0 : deferredPushes.buffer().length());
    }

    long spareBytes() {
        return reply.buffer().array().length - mark() + (long) Integer.BYTES * acknowledgements.length;
    }

    void trim() {
        if (mark() == 0) {
            reply.buffer().clear(IDLE_BYTES);
        }
    }

    /** While a long script runs, other clients are only refused, but their pushes may tell of its writes. */
    private long positionIn(Journal journal) {
        return hasPushes ? journal.runningPosition() : journal.position();
    }

    private long send(Connection connection, long position, long watermark) {
        long sentBytes = 0;
        if (!held.isEmpty()) {
            Buffer due = new Buffer();
            while (!held.isEmpty() && held.element().position() <= watermark) {
                due.put(held.remove().bytes());
            }
            heldBytes -= due.length();
            sentBytes = write(connection, due);
        }
        if (held.isEmpty() && position <= watermark) {
            sentBytes += write(connection, reply.buffer());
            clear();
        } else {
            hold(position);
        }
        return sentBytes;
    }

    /** Each acknowledgement is a piece by itself, so that it can be withdrawn. */
    private void hold(long position) {
        Bytes fresh = reply.buffer().view().copy();
        for (int i = 0, from = 0; from < fresh.length(); i++) {
            int to = i < acknowledgementBounds ? acknowledgements[i] : fresh.length();
            if (to > from) {
                held.add(new Held(fresh.slice(from, to), position, i % 2 == 1));
            }
            from = to;
        }
        heldBytes += fresh.length();
        clear();
    }

    private void clear() {
        reply.buffer().clear(KEPT_BYTES);
        if (acknowledgements.length > IDLE_BYTES) {
            acknowledgements = new int[0];
        }
        acknowledgementBounds = 0;
        hasPushes = false;
    }

    private static int write(Connection connection, Buffer bytes) {
        if (!bytes.isEmpty()) {
            connection.write(bytes.array(), 0, bytes.length());
        }
        return bytes.length();
    }
}
