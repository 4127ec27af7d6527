package dev.lapse.replication.primary;

import dev.lapse.keyspace.contents.Entry;
import dev.lapse.persistence.ReplicationPosition;
import dev.lapse.persistence.snapshot.SnapshotJob;
import dev.lapse.persistence.snapshot.SnapshotListener;
import dev.lapse.persistence.snapshot.Spools;
import dev.lapse.rdb.Dialect;
import dev.lapse.replication.stream.Context;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * One snapshot, for the replicas that asked before it started. It is spooled at the disk's pace and only then sent, at
 * each replica's own, so a slow one holds up neither the others nor the next snapshot.
 */
final class FullSync implements SnapshotListener {
    private enum State {
        QUEUED,
        RUNNING,
        SPOOLED,
        OVER
    }

    private final Context context;
    private final Spools.Spool spool;
    private final SnapshotJob job;
    private final List<Replica> replicas = new ArrayList<>();
    private final boolean withoutKeys;
    private final Dialect dialect;
    private State state = State.QUEUED;
    private boolean withoutLocalKeys;

    FullSync(Context context, ReplicaOptions first) {
        this.withoutKeys = first.withoutKeys;
        this.dialect = first.dialect;
        this.context = context;
        this.spool = context.spools().create();
        this.job = context.persistence().snapshots().request(spool, this);
    }

    boolean canServe(ReplicaOptions newcomer) {
        return state == State.QUEUED && !replicas.isEmpty() && newcomer.withoutKeys == withoutKeys;
    }

    void add(Replica replica) {
        replicas.add(replica);
    }

    void remove(Replica replica) {
        replicas.remove(replica);
        endIfUnwanted();
    }

    @Override
    public void starting(BiConsumer<String, String> aux) throws IOException {
        state = State.RUNNING;
        withoutLocalKeys = context.engine().keyspace().isReplica();
        if (!context.engine().keyspace().isReplica()) {
            context.history().recordEffects();
        }
        ReplicationPosition position = context.history().position();
        if (position == null) {
            throw new IOException("this replica's data is no longer its primary's");
        }
        position.toAux(aux);
        replicas.forEach(replica -> replica.snapshotStarted(position));
    }

    /** What clients wrote to a replica is its own, until it is promoted. */
    @Override
    public boolean includes(Entry entry) {
        return !withoutKeys && !(withoutLocalKeys && entry.isLocal());
    }

    @Override
    public Dialect dialectOfFieldDeadlines() {
        return dialect;
    }

    @Override
    public void finished(long bytes) {
        state = State.SPOOLED;
        for (Replica replica : replicas) {
            try {
                replica.snapshotReady(spool.open(), bytes);
            } catch (IOException e) {
                replica.drop("its snapshot cannot be read: " + e);
            }
        }
        endIfUnwanted();
    }

    @Override
    public void failed(IOException cause) {
        state = State.OVER;
        replicas.forEach(replica -> replica.drop("its snapshot failed: " + cause));
    }

    private void endIfUnwanted() {
        if (replicas.isEmpty() && state == State.SPOOLED) {
            state = State.OVER;
            spool.release();
        } else if (replicas.isEmpty()) {
            job.cancel();
        }
    }
}
