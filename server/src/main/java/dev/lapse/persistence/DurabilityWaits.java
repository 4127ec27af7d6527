package dev.lapse.persistence;

import dev.lapse.engine.Blocking;
import dev.lapse.engine.Call;
import dev.lapse.engine.Category;
import dev.lapse.engine.Engine;
import dev.lapse.engine.Flag;
import dev.lapse.engine.Group;
import dev.lapse.engine.Suspension;
import dev.lapse.keyspace.Slice;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Reply;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;

/** {@code WAITAOF}. A wait asks for a sync at once, so it need not last until the next second's. */
final class DurabilityWaits {
    private static final String LOG_IS_OFF =
            "ERR WAITAOF cannot be used when numlocal is set but appendonly is disabled.";

    private final Engine engine;
    private final Persistence persistence;
    private final Supplier<ReplicationState> replication;
    private final Map<Wait, Suspension> waits = new LinkedHashMap<>();

    DurabilityWaits(Engine engine, Persistence persistence, Supplier<ReplicationState> replication) {
        this.engine = engine;
        this.persistence = persistence;
        this.replication = replication;
    }

    void install() {
        engine.commands()
                .family(Group.CONNECTION)
                .add(
                        "waitaof numlocal numreplicas timeout",
                        4,
                        "Waits until this connection's writes are synced to the log, here and on replicas.",
                        this::waitaof)
                .with(Flag.BLOCKING)
                .in(Category.CONNECTION);
        engine.addChore(slice -> endWaits());
    }

    private void waitaof(Call call) {
        boolean local = call.integer(1, 0, 1) == 1;
        long replicas = call.positive(2);
        long timeoutMillis = Blocking.timeoutFromMillis(call, 3);
        if (engine.keyspace().isReplica()) {
            throw new ErrorReply("ERR WAITAOF cannot be used with replica instances. Please also note that writes to"
                    + " replicas are just local and are not propagated.");
        }
        if (local && !persistence.isLogOn()) {
            throw new ErrorReply(LOG_IS_OFF);
        }
        Wait wait = new Wait(call, local, replicas);
        if (wait.isMet() || !call.mayWait()) {
            wait.report(call.reply());
            return;
        }
        waits.put(wait, Suspension.of(call, timeoutMillis, wait::report, () -> waits.remove(wait)));
        persistence.requestSync();
        if (replicas > 0) {
            replication.get().requestAcknowledgements();
        }
    }

    private long endWaits() {
        if (!waits.isEmpty()) {
            new LinkedHashMap<>(waits).forEach((wait, suspension) -> {
                if (wait.local && !persistence.isLogOn()) {
                    suspension.fail(LOG_IS_OFF);
                } else if (engine.keyspace().isReplica()) {
                    suspension.failAsDemoted();
                } else if (wait.isMet()) {
                    suspension.resume(wait::report);
                }
            });
        }
        return Slice.IDLE;
    }

    private final class Wait {
        final boolean local;
        private final long replicas;
        private final long logPosition;
        private final long replicasPosition;

        Wait(Call call, boolean local, long replicas) {
            this.local = local;
            this.replicas = replicas;
            this.logPosition = call.client().profile().logPosition;
            this.replicasPosition = call.client().profile().replicasPosition;
        }

        boolean isMet() {
            return (!local || persistence.isDurableAt(logPosition)) && durableReplicas() >= replicas;
        }

        void report(Reply reply) {
            reply.array(2).integer(persistence.isDurableAt(logPosition)).integer(durableReplicas());
        }

        private int durableReplicas() {
            return replication.get().replicasDurableAt(replicasPosition);
        }
    }
}
