package dev.lapse.replication.primary;

import dev.lapse.engine.client.Client;
import dev.lapse.engine.client.Waits;
import dev.lapse.engine.dispatch.Blocking;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.Category;
import dev.lapse.engine.table.CommandTable;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.Flag;
import dev.lapse.engine.table.Group;
import dev.lapse.persistence.Durability;
import dev.lapse.replication.stream.History;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Reply;

/** {@code WAIT} and {@code WAITAOF}. Each asks for acknowledgements or a sync at once, so as not to wait for the next second's. */
public record WaitCommands(Waits waits, Replicas replicas, History history, Durability disks) {
    private static final String LOG_IS_OFF =
            "ERR WAITAOF cannot be used when numlocal is set but appendonly is disabled.";

    public void declare(CommandTable table) {
        Family family = table.family(Group.CONNECTION);
        family.add(
                        "wait numreplicas timeout",
                        "Waits until replicas have this connection's writes.",
                        this::waitForReplicas)
                .with(Flag.BLOCKING)
                .in(Category.CONNECTION);
        family.add(
                        "waitaof numlocal numreplicas timeout",
                        "Waits until this connection's writes are synced to the log, here and on replicas.",
                        this::waitForLogs)
                .with(Flag.BLOCKING)
                .in(Category.CONNECTION);
    }

    private void waitForReplicas(Call call) {
        if (call.keyspace().isReplica()) {
            throw new ErrorReply("ERR WAIT cannot be used with replica instances. Please also note that since Redis"
                    + " 4.0 if a replica is configured to be writable (which is not the default) writes to replicas"
                    + " are just local and are not propagated.");
        }
        long wanted = call.integer(1);
        long position = call.client().session().journalPosition;
        long offset = offsetOf(call.client());
        Waits.Goal goal = new Waits.Goal() {
            @Override
            public boolean isReached() {
                return replicas.reached(offset) + disks.membersAt(position) >= wanted;
            }

            @Override
            public void report(Reply reply) {
                reply.integer(replicas.reached(offset) + disks.membersAt(position));
            }
        };
        if (await(call, goal, Blocking.timeoutFromMillis(call, 2))) {
            disks.askMembers();
            replicas.requestAcknowledgements();
        }
    }

    private void waitForLogs(Call call) {
        boolean local = call.integer(1, 0, 1) == 1;
        long wanted = call.positive(2);
        long timeoutMillis = Blocking.timeoutFromMillis(call, 3);
        if (call.keyspace().isReplica()) {
            throw new ErrorReply("ERR WAITAOF cannot be used with replica instances. Please also note that writes to"
                    + " replicas are just local and are not propagated.");
        }
        long position = call.client().session().journalPosition;
        long offset = offsetOf(call.client());
        Waits.Goal goal = new Waits.Goal() {
            @Override
            public boolean isReached() {
                if (local && !disks.isLogOn()) {
                    throw new ErrorReply(LOG_IS_OFF);
                }
                return (!local || disks.isDurableAt(position))
                        && replicas.durableAt(offset) + disks.membersAt(position) >= wanted;
            }

            @Override
            public void report(Reply reply) {
                reply.array(2)
                        .integer(disks.isDurableAt(position))
                        .integer(replicas.durableAt(offset) + disks.membersAt(position));
            }
        };
        if (await(call, goal, timeoutMillis)) {
            disks.requestSync();
            if (wanted > 0) {
                replicas.requestAcknowledgements();
            }
        }
    }

    /** Returns false if it has replied at once. */
    private boolean await(Call call, Waits.Goal goal, long timeoutMillis) {
        if (goal.isReached() || !call.mayWait()) {
            goal.report(call.reply());
            return false;
        }
        waits.await(call.client(), goal, timeoutMillis);
        return true;
    }

    /** The client's last command may date from before a full resync, and so from another stream. */
    private long offsetOf(Client client) {
        return Math.min(client.session().replicationOffset, history.offset());
    }
}
