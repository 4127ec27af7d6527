package dev.lapse.replication.replica;

import dev.lapse.persistence.snapshot.Spools;
import dev.lapse.rdb.RdbFormatException;
import dev.lapse.replication.stream.Context;

/** A snapshot that lies in a spool, and the link that waits behind it. */
final class Received {
    final Context context;
    final Peer peer;
    final Spools.Spool spool;
    final String streamId;
    final long offset;

    private long keptAliveNanos;

    Received(Context context, Peer peer, Spools.Spool spool, String streamId, long offset) {
        this.context = context;
        this.peer = peer;
        this.spool = spool;
        this.streamId = streamId;
        this.offset = offset;
        this.keptAliveNanos = context.nanos();
    }

    /** Leaves the stream with the primary, and shows it that this end is alive. */
    void holdLink() {
        peer.pushBack();
        if (context.secondsSince(keptAliveNanos) > 0) {
            keptAliveNanos = context.nanos();
            peer.sendKeepAlive();
        }
    }

    /** The data has to stand still, as for the last save before a shutdown. */
    boolean isPaused() {
        return context.engine().pause().isActive();
    }

    static CannotFollow unloadable(RdbFormatException cause) {
        return new CannotFollow("its snapshot cannot be loaded: " + cause.getMessage());
    }
}
