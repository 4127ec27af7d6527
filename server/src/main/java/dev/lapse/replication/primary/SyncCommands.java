package dev.lapse.replication.primary;

import dev.lapse.bytes.Bytes;
import dev.lapse.engine.client.Client;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.Flag;
import dev.lapse.engine.table.Group;
import dev.lapse.rdb.Dialect;
import dev.lapse.replication.stream.Context;
import dev.lapse.resp.ErrorReply;
import java.util.Locale;

/** {@code REPLCONF}, {@code PSYNC} and {@code SYNC}: what a replica says to its primary. */
public record SyncCommands(Context context, Replicas replicas, Roles role) {
    private static final int MAX_HOST_BYTES = 255;

    /** What these commands need of the node's role. */
    public interface Roles {
        /** Throws an {@link ErrorReply} if this node has no stream to offer now. */
        void checkFollowable();

        /** Its primary, whose stream has this id, hands over to this node. Throws an {@link ErrorReply} to decline. */
        void takeOver(String streamId);

        /** Its primary asks how far it has got. */
        void acknowledge();
    }

    public void declare() {
        Family family = context.engine().commands().family(Group.SERVER);
        family.administers("replconf [option value ...]", "Sets up a replication link.", this::replconf)
                .anyTime()
                .with(Flag.ALLOW_BUSY);
        family.administers(
                        "psync replicationid offset [FAILOVER]",
                        "Asks for the replication stream from an offset on, or else for a snapshot first.",
                        this::psync)
                .with(Flag.NO_MULTI);
        family.administers("sync", "Asks for a snapshot and the replication stream after it.", this::sync)
                .with(Flag.NO_MULTI);
    }

    private void replconf(Call call) {
        if (call.count() % 2 == 0) {
            throw ErrorReply.syntax();
        }
        if (call.count() > 1 && call.arg(1).is("ACK")) {
            noteAcknowledgement(call);
        } else if (call.count() > 1 && call.arg(1).is("GETACK")) {
            role.acknowledge();
        } else {
            for (int at = 1; at < call.count(); at += 2) {
                introduce(call, at);
            }
            call.reply().ok();
        }
    }

    private static void noteAcknowledgement(Call call) {
        Replica replica = call.client().attachment(Replica.class);
        if (replica != null) {
            replica.acknowledge(call.integer(2), call.count() > 3 && call.arg(3).is("FACK") ? call.integer(4) : -1);
        }
    }

    private static void introduce(Call call, int at) {
        ReplicaOptions options = ReplicaOptions.of(call.client());
        Bytes value = call.arg(at + 1);
        switch (call.arg(at).toString().toLowerCase(Locale.ROOT)) {
            case "listening-port" -> options.port = (int) call.integer(at + 1, 0, 65_535);
            case "ip-address" -> options.host = host(value);
            case "capa" -> options.learnsNewIds |= value.is("PSYNC2");
            case "rdb-only" -> options.snapshotOnly = call.integer(at + 1, 0, 1) == 1;
            case "rdb-filter-only" -> options.withoutKeys = excludesKeys(value);
            // These only offer to save work: the replica reads a compressed and checksummed snapshot too.
            case "rdb-no-compress", "rdb-no-checksum" -> call.integer(at + 1, 0, 1);
            // Valkey's replicas state theirs, and so do Lapse's. Valkey has had field deadlines since 9.0.
            case "version" ->
                options.dialect = value.toString().matches("(9|[1-9]\\d+)\\..*") ? Dialect.VALKEY_9 : Dialect.REDIS_7_4;
            default -> throw new ErrorReply("ERR Unrecognized REPLCONF option: " + call.arg(at));
        }
    }

    /** The filter lists what is wanted, and function libraries are all that it can name. */
    private static boolean excludesKeys(Bytes filter) {
        if (!filter.isEmpty() && !filter.is("FUNCTIONS")) {
            throw new ErrorReply("ERR Unsupported rdb-filter-only option: " + filter);
        }
        return true;
    }

    private static String host(Bytes name) {
        if (name.length() > MAX_HOST_BYTES) {
            throw new ErrorReply(
                    "ERR REPLCONF ip-address provided by replica instance is too long: " + name.length() + " bytes");
        }
        return name.toString();
    }

    private void psync(Call call) {
        if (call.client().kind() != Client.Kind.NORMAL) {
            return;
        }
        String streamId = call.arg(1).toString();
        // The request names the first byte that it wants, counting from one.
        long offset = call.integer(2) - 1;
        if (call.count() > 3 && call.arg(3).is("FAILOVER")) {
            role.takeOver(streamId);
        }
        role.checkFollowable();
        if (context.history().canResume(streamId, offset)) {
            replicas.resume(call.client(), offset);
        } else {
            context.stats().refusedPartialSyncs += streamId.equals("?") ? 0 : 1;
            replicas.syncInFull(call.client());
        }
    }

    private void sync(Call call) {
        if (call.client().kind() == Client.Kind.NORMAL) {
            role.checkFollowable();
            ReplicaOptions.of(call.client()).withoutOffsets = true;
            replicas.syncInFull(call.client());
        }
    }
}
