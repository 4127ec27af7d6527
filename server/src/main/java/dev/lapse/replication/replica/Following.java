package dev.lapse.replication.replica;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import dev.lapse.engine.Engine;
import dev.lapse.engine.client.Batch;
import dev.lapse.engine.client.Client;
import dev.lapse.engine.table.CommandTable;
import dev.lapse.loop.TimeSlice;
import dev.lapse.replication.stream.Context;
import dev.lapse.resp.ProtocolException;
import dev.lapse.resp.Request;
import dev.lapse.resp.RequestReader;
import java.io.IOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Applies the primary's stream, a batch at a time.
 *
 * <p>A command's bytes join the history once it has been applied, and a transaction's once all of it has. So the offset
 * always names the data, whether the link breaks, a snapshot starts or this replica is promoted.
 */
final class Following implements Phase {
    private static final Logger LOG = LoggerFactory.getLogger(Following.class);
    private static final int KEPT_BYTES = 64 * 1024;
    private static final int LARGE_INPUT_BYTES = 1 << 20;
    private static final int MAX_QUOTED_BYTES = 160;

    private final Context context;
    private final Engine engine;
    private final Peer peer;
    private final Client primary;
    private final Acknowledger acknowledger;
    private final LocalWrites localWrites;
    private final Batch batch;
    private final Buffer openTransaction = new Buffer();
    private boolean behind;

    private Following(Context context, Peer peer) {
        this.context = context;
        this.engine = context.engine();
        this.batch = new Batch(engine.commands());
        this.peer = peer;
        this.primary = engine.clients().create(Client.Kind.PRIMARY, peer.connection());
        this.acknowledger = new Acknowledger(context, peer);
        this.localWrites = new LocalWrites(engine.keyspace(), engine.commands());
    }

    static Following from(Context context, Peer peer, int database) throws CannotFollow {
        if (database >= context.engine().keyspace().databaseCount()) {
            throw new CannotFollow("its stream is in database " + database + ", beyond the setting 'databases'");
        }
        Following following = new Following(context, peer);
        following.primary.select(context.engine().keyspace().database(database));
        return following;
    }

    Acknowledger acknowledger() {
        return acknowledger;
    }

    long unappliedBytes() {
        return (long) openTransaction.length() + peer.input().unreadBytes();
    }

    @Override
    public String state() {
        return "connected";
    }

    @Override
    public boolean isBehind() {
        return behind;
    }

    @Override
    public Phase advance(TimeSlice slice) throws IOException {
        if (primary.isClosed()) {
            throw new IOException("the link was killed");
        }
        boolean paused = engine.pause().isActive();
        behind = !paused && applySome(slice);
        if (behind || (paused && peer.input().unreadBytes() > 0)) {
            peer.pushBack();
        } else {
            peer.expectMore();
        }
        return this;
    }

    @Override
    public void abandon() {
        primary.close();
    }

    /** Returns whether the slice ended first. */
    private boolean applySome(TimeSlice slice) throws CannotFollow {
        RequestReader input = peer.input();
        if (input.unreadBytes() == 0) {
            return false;
        }
        boolean more;
        do {
            more = applyBatch(input);
        } while (more && !slice.isOver());
        if (input.capacity() > LARGE_INPUT_BYTES) {
            batch.release();
        }
        input.compact();
        return more;
    }

    private boolean applyBatch(RequestReader input) throws CannotFollow {
        int count;
        try {
            count = batch.fill(input, RequestReader.Limits.NONE, primary.database());
        } catch (ProtocolException e) {
            throw stop("its stream is malformed", String.valueOf(e.getMessage()));
        }
        primary.session().activeNanos = engine.runner().readTime();
        for (int i = 0; i < count && !primary.isClosed(); i++) {
            if (batch.request(i).count() > 0) {
                apply(batch.request(i));
            }
            record(input.bytes(batch.start(i), batch.start(i + 1)));
        }
        return count > 0 && !primary.isClosed();
    }

    private void apply(Request request) throws CannotFollow {
        long changesBefore = engine.keyspace().changes();
        localWrites.before(request, primary);
        String error = engine.dispatcher().replay(primary, request);
        if (error == null) {
            return;
        }
        if (primary.transaction() == null && localWrites.explain(error)) {
            if (context.stats().skippedCommands++ == 0) {
                LOG.warn("Skipping the primary's commands that fail on keys written here, first with {}", quote(error));
            }
            return;
        }
        CannotFollow stop = stop("its command " + quote(request.word(0).toString()) + " failed", error);
        if (engine.keyspace().changes() != changesBefore) {
            // Part of a transaction or script has run, so no offset names this data.
            context.history().forget();
        }
        throw stop;
    }

    private void record(Bytes command) {
        context.stats().inputBytes += command.length();
        if (primary.transaction() != null) {
            openTransaction.put(command);
        } else if (openTransaction.isEmpty()) {
            context.history().addApplied(command, primary.database().index());
        } else {
            context.history()
                    .addApplied(
                            openTransaction.put(command).view(),
                            primary.database().index());
            openTransaction.clear(KEPT_BYTES);
        }
    }

    /** The cause is shown to every client, so it leaves out the command's arguments. */
    private CannotFollow stop(String what, String error) {
        String reason = quote(CommandTable.withoutArguments(error));
        return new CannotFollow("at offset " + context.history().offset() + " " + what + " with " + reason);
    }

    private static String quote(String text) {
        return Bytes.of(text).limit(MAX_QUOTED_BYTES).quoted();
    }
}
