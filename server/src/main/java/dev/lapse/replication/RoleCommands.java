package dev.lapse.replication;

import dev.lapse.config.PrimaryAddress;
import dev.lapse.engine.client.Client;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.Flag;
import dev.lapse.engine.table.Group;
import dev.lapse.replication.primary.SyncCommands;
import dev.lapse.replication.replica.Upstream;
import dev.lapse.replication.stream.Context;
import dev.lapse.resp.ErrorReply;

/** {@code REPLICAOF}, and the changes of role that a replica's {@code PSYNC} can ask for. */
record RoleCommands(Context context, Upstream upstream, Failover failover, Replication replication)
        implements SyncCommands.Roles {
    void declare() {
        Family family = context.engine().commands().family(Group.SERVER);
        family.administers("replicaof <host port | NO ONE>", "Follows a primary, or becomes one.", this::replicaof)
                .arity(3)
                .with(Flag.STALE);
        family.administers("slaveof <host port | NO ONE>", "The older name of REPLICAOF.", this::replicaof)
                .arity(3)
                .with(Flag.STALE);
    }

    private void replicaof(Call call) {
        if (failover.isRunning()) {
            throw new ErrorReply("ERR REPLICAOF not allowed while failing over.");
        }
        if (call.arg(1).is("NO") && call.arg(2).is("ONE")) {
            if (context.persistence().isDataDropped()) {
                throw new ErrorReply(
                        "ERR This replica has dropped its data for a snapshot that it could not load, so it would lead with none. Restart it to get the data in its files back.");
            }
            if (context.role().isReplica()) {
                replication.promote();
            }
            call.reply().ok();
            return;
        }
        if (call.client().kind() == Client.Kind.REPLICA) {
            throw new ErrorReply("ERR Command is not valid when client is a replica.");
        }
        int port = (int) call.integer(2, 0, 65_535, "ERR Invalid master port");
        PrimaryAddress primary = new PrimaryAddress(call.arg(1).toString(), port);
        if (primary.isSameAs(context.role().primary()) && !upstream.isStopped()) {
            call.reply().status("OK Already connected to specified master");
        } else {
            replication.follow(primary);
            call.reply().ok();
        }
    }

    @Override
    public void checkFollowable() {
        if (failover.isRunning()) {
            throw new ErrorReply("NOMASTERLINK Can't SYNC while failing over");
        }
        if (context.role().isReplica() && !upstream.isUp()) {
            throw new ErrorReply("NOMASTERLINK Can't SYNC while not connected with my master");
        }
    }

    @Override
    public void takeOver(String streamId) {
        if (!context.role().isReplica()) {
            throw new ErrorReply("ERR PSYNC FAILOVER can't be sent to a master.");
        }
        if (!streamId.equalsIgnoreCase(context.history().id())
                || context.persistence().isDataDropped()) {
            throw new ErrorReply("ERR PSYNC FAILOVER replid must match my replid.");
        }
        replication.promote();
    }

    @Override
    public void acknowledge() {
        upstream.acknowledge();
    }
}
