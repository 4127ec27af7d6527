package dev.lapse.replication.replica;

import dev.lapse.replication.stream.Context;

/** Tells the primary how much of its stream has been applied, and how much of that is synced to the log. */
final class Acknowledger {
    private final Context context;
    private final Peer peer;
    private boolean wanted = true;
    private long sentNanos;
    private long askedOffset = -1;
    private long durableOffset = -1;

    /** Under steady writes the log's end is never synced, so this is an earlier point in both to wait for. */
    private long awaitedOffset = -1;

    private long awaitedPosition;

    Acknowledger(Context context, Peer peer) {
        this.context = context;
        this.peer = peer;
    }

    void request() {
        wanted = true;
        askedOffset = context.history().offset();
    }

    /** At the commit point, so that what is acknowledged outlasts a crash of this process. */
    void send() {
        boolean logged = context.persistence().isLogOn();
        if (logged) {
            trackLog();
        }
        if (!wanted && context.secondsSince(sentNanos) == 0) {
            return;
        }
        wanted = false;
        sentNanos = context.nanos();
        String offset = String.valueOf(context.history().offset());
        if (logged && durableOffset >= 0) {
            peer.send("REPLCONF", "ACK", offset, "FACK", String.valueOf(durableOffset));
        } else {
            peer.send("REPLCONF", "ACK", offset);
        }
    }

    private void trackLog() {
        long position = context.engine().keyspace().journal().position();
        long before = durableOffset;
        if (context.persistence().isDurableAt(position)) {
            durableOffset = context.history().offset();
        } else if (context.persistence().isDurableAt(awaitedPosition)) {
            durableOffset = Math.max(durableOffset, awaitedOffset);
            awaitedOffset = context.history().offset();
            awaitedPosition = position;
        }
        wanted |= before < askedOffset && durableOffset > before;
    }
}
