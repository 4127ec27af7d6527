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
 * leaves once the watermark has reached that position. Usually it has, and nothing is held. Output that tells nothing of the
 * data, such as a {@code PONG}, waits only for what is ahead of it.
 */
public final class Outbox {
    private static final int KEPT_BYTES = 32 * 1024;
    private static final int IDLE_BYTES = 1024;

    private static final int[] NO_BOUNDS = {};

    @SuppressWarnings("ArrayRecordComponent") // It is never compared or shared.
    private record Held(Bytes bytes, long position, int[] acknowledgements) {}

    /** How much more of the stream the backlog holds because this client is a replica that is behind. */
    public long heldStreamBytes;

    private final Reply reply = new Reply();
    private final Queue<Held> held = new ArrayDeque<>(0);
    private long heldBytes;
    private long totalSentBytes;
    /** Where each new reply that acknowledges a write starts and ends. */
    private int[] acknowledgements = NO_BOUNDS;

    private int acknowledgementBounds;
    private @Nullable Reply deferredPushes;
    private boolean hasPushes;
    private boolean depends;

    /** Says that the new output may tell of the data. */
    public void noteDependence() {
        depends = true;
    }

    /** Whether it has output that the watermark has yet to reach. */
    public boolean isHolding() {
        return !held.isEmpty();
    }

    /** All that it has ever released. */
    public long sentBytes() {
        return totalSentBytes;
    }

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
        long position = positionIn(journal);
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
        totalSentBytes += sentBytes;
        return sentBytes;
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
            Reply mended = new Reply();
            int[] bounds = piece.acknowledgements();
            int from = 0;
            for (int i = 0; i < bounds.length; i += 2, withdrawn++) {
                mended.buffer().put(piece.bytes().slice(from, bounds[i]));
                mended.error(error);
                from = bounds[i + 1];
            }
            mended.buffer().put(piece.bytes().slice(from, piece.bytes().length()));
            heldBytes += mended.buffer().length() - piece.bytes().length();
            held.add(new Held(mended.buffer().view(), piece.position(), NO_BOUNDS));
        }
        return withdrawn;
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
        return hasPushes ? journal.runningPosition() : depends ? journal.position() : 0;
    }

    private void hold(long position) {
        if (mark() > 0) {
            held.add(new Held(
                    reply.buffer().view().copy(), position, Arrays.copyOf(acknowledgements, acknowledgementBounds)));
            heldBytes += mark();
        }
        clear();
    }

    private void clear() {
        reply.buffer().clear(KEPT_BYTES);
        if (acknowledgements.length > IDLE_BYTES) {
            acknowledgements = NO_BOUNDS;
        }
        acknowledgementBounds = 0;
        hasPushes = false;
        depends = false;
    }

    private static int write(Connection connection, Buffer bytes) {
        if (!bytes.isEmpty()) {
            connection.write(bytes.array(), 0, bytes.length());
        }
        return bytes.length();
    }
}
