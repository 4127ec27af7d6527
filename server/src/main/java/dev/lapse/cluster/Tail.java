package dev.lapse.cluster;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import dev.lapse.engine.table.Command;
import dev.lapse.engine.table.CommandTable;
import dev.lapse.engine.table.Flag;
import dev.lapse.engine.table.NewerEffect;
import dev.lapse.replication.stream.Backlog;
import dev.lapse.resp.ProtocolException;
import dev.lapse.resp.Request;
import dev.lapse.resp.RequestReader;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Queue;

/** The committed effects on some slots, from the instant of a snapshot on. It reads the backlog, as a replica is fed from it. */
final class Tail {
    private static final int MAX_BYTES = 256 << 20;

    private final CommandTable commands;
    private final Backlog backlog;
    private final SlotSet slots;
    private final KeySlots keySlots = new KeySlots();
    private final RequestReader stream = new RequestReader();
    private final Request request = new Request();
    private final Queue<Bytes> pieces = new ArrayDeque<>();
    private Buffer open = new Buffer();
    private long offset;
    private long bytes;

    Tail(CommandTable commands, Backlog backlog, SlotSet slots, long offset) {
        this.commands = commands;
        this.backlog = backlog;
        this.slots = slots;
        this.offset = offset;
    }

    long bytes() {
        return bytes;
    }

    /** Call it in every turn, before the backlog is trimmed. Throws if the snapshot and these effects no longer give the data. */
    void collect() throws IOException {
        if (offset < backlog.start() || bytes > MAX_BYTES) {
            throw new IOException("the slots are written faster than they can be copied");
        }
        while (offset < backlog.end()) {
            Bytes piece = backlog.read(offset);
            offset += piece.length();
            stream.append(piece.array(), piece.offset(), piece.length());
            keepWanted();
        }
    }

    /** The next bytes, which may end in the middle of a command. It is empty if there are none. */
    Bytes take() {
        if (pieces.isEmpty()) {
            closePiece();
        }
        bytes -= pieces.element().length();
        return pieces.remove();
    }

    /** Transactions lose their brackets, since no one sees the keys before they are all there. */
    private void keepWanted() throws IOException {
        try {
            for (int start = stream.position();
                    stream.next(request, RequestReader.Limits.NONE);
                    start = stream.position()) {
                Request effect = NewerEffect.unwrap(request);
                Command command = commands.findForReplay(effect);
                if (command != null
                        && command.has(Flag.WRITE)
                        && command.name().startsWith("flush")
                        && command.parent() == null) {
                    throw new IOException("the shard was flushed");
                }
                int slot =
                        command == null || command.has(Flag.PUBSUB) ? KeySlots.NO_KEYS : keySlots.of(command, effect);
                if (slot >= 0 && slots.has(slot)) {
                    add(stream.bytes(start, stream.position()));
                }
            }
        } catch (ProtocolException e) {
            throw new IOException(e);
        }
        request.release();
        stream.compact();
    }

    private void add(Bytes effect) {
        bytes += effect.length();
        for (int from = 0; from < effect.length(); ) {
            int to = (int) Math.min(effect.length(), (long) from + Export.PIECE_BYTES - open.length());
            open.put(effect.slice(from, to));
            from = to;
            if (open.length() == Export.PIECE_BYTES) {
                closePiece();
            }
        }
    }

    private void closePiece() {
        pieces.add(open.view());
        open = new Buffer();
    }
}
