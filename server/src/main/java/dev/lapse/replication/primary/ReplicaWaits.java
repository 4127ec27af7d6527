package dev.lapse.replication.primary;

import dev.lapse.engine.Blocking;
import dev.lapse.engine.Call;
import dev.lapse.engine.Category;
import dev.lapse.engine.Flag;
import dev.lapse.engine.Group;
import dev.lapse.engine.Suspension;
import dev.lapse.keyspace.Slice;
import dev.lapse.replication.stream.Context;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Reply;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** {@code WAIT}. */
public final class ReplicaWaits {
    private final Context context;
    private final Replicas replicas;
    private final Map<Wait, Suspension> waits = new LinkedHashMap<>();

    public ReplicaWaits(Context context, Replicas replicas) {
        this.context = context;
        this.replicas = replicas;
    }

    public void install() {
        context.engine()
                .commands()
                .family(Group.CONNECTION)
                .add("wait numreplicas timeout", 3, "Waits until replicas have this connection's writes.", this::await)
                .with(Flag.BLOCKING)
                .in(Category.CONNECTION);
        context.engine().addChore(slice -> endThoseMet());
    }

    public void demote() {
        List.copyOf(waits.values()).forEach(Suspension::failAsDemoted);
    }

    private void await(Call call) {
        if (call.keyspace().isReplica()) {
            throw new ErrorReply("ERR WAIT cannot be used with replica instances. Please also note that since Redis"
                    + " 4.0 if a replica is configured to be writable (which is not the default) writes to replicas"
                    + " are just local and are not propagated.");
        }
        // The client's last command may date from before a full resync, and so from another stream.
        long offset = Math.min(
                call.client().profile().replicasPosition, context.history().offset());
        Wait wait = new Wait(call.integer(1), offset);
        long timeoutMillis = Blocking.timeoutFromMillis(call, 2);
        if (wait.isMet() || !call.mayWait()) {
            wait.report(call.reply());
        } else {
            waits.put(wait, Suspension.of(call, timeoutMillis, wait::report, () -> waits.remove(wait)));
            replicas.requestAcknowledgements();
        }
    }

    private long endThoseMet() {
        if (!waits.isEmpty()) {
            for (Wait wait : waits.keySet().stream().filter(Wait::isMet).toList()) {
                Objects.requireNonNull(waits.get(wait)).resume(wait::report);
            }
        }
        return Slice.IDLE;
    }

    private final class Wait {
        private final long wanted;
        private final long offset;

        Wait(long wanted, long offset) {
            this.wanted = wanted;
            this.offset = offset;
        }

        boolean isMet() {
            return reached() >= wanted;
        }

        void report(Reply reply) {
            reply.integer(reached());
        }

        private long reached() {
            return replicas.all()
                    .filter(replica -> replica.hasAcknowledged(offset))
                    .count();
        }
    }
}
