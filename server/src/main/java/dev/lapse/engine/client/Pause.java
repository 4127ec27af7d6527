package dev.lapse.engine.client;

import dev.lapse.engine.table.Flag;
import dev.lapse.keyspace.Keyspace;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** Holds clients' commands back, unread, and with them expiry and eviction, so that the data stands still. */
public final class Pause {
    public enum Reason {
        CLIENT_COMMAND,
        FAILOVER,
        SHUTDOWN,
        NEW_LOG,
        SNAPSHOT,
        UNCOMMITTED
    }

    public enum Scope {
        WRITES,
        ALL
    }

    private final Keyspace keyspace;
    private final Map<Reason, Scope> pauses = new EnumMap<>(Reason.class);
    private final Set<Client> held = new LinkedHashSet<>();

    public Pause(Keyspace keyspace) {
        this.keyspace = keyspace;
    }

    public boolean isActive() {
        return !pauses.isEmpty();
    }

    public boolean isFor(Reason reason) {
        return pauses.containsKey(reason);
    }

    /** A pause for the same reason is only ever widened. */
    public void begin(Reason reason, Scope scope) {
        if (pauses.isEmpty()) {
            keyspace.holdRemovals();
        }
        pauses.merge(reason, scope, (old, wanted) -> old == Scope.ALL ? old : wanted);
    }

    public void end(Reason reason) {
        if (pauses.remove(reason) != null && pauses.isEmpty()) {
            keyspace.releaseRemovals();
        }
        held.forEach(Client::wake);
        held.clear();
    }

    /** Begins or ends a pause of writes, as a condition comes and goes. */
    public void holdWritesWhile(Reason reason, boolean wanted) {
        if (wanted) {
            begin(reason, Scope.WRITES);
        } else if (isFor(reason)) {
            end(reason);
        }
    }

    public boolean holds(Client client, int flags) {
        if (pauses.isEmpty() || client.kind() != Client.Kind.NORMAL) {
            return false;
        }
        // A follower in a quorum refuses a script's writes and a message, and its clients should hear that at once.
        boolean mayReplicate = Flag.MAY_REPLICATE.isIn(flags)
                && !(keyspace.isReplica() && keyspace.role().isInQuorum());
        boolean holds = Flag.WRITE.isIn(flags) || mayReplicate || pauses.containsValue(Scope.ALL);
        if (holds) {
            held.add(client);
        }
        return holds;
    }
}
