package dev.lapse.replication.replica;

import dev.lapse.engine.client.Client;
import dev.lapse.engine.table.Command;
import dev.lapse.engine.table.CommandTable;
import dev.lapse.keyspace.Keyspace;
import dev.lapse.resp.Request;
import java.util.List;

/** Tells whether the failure of one of the primary's commands is down to what clients wrote to this replica. */
final class LocalWrites {
    /** These say that the replica lacks something, whatever its keys hold. */
    private static final List<String> OWN_FAULTS = List.of(
            "ERR unknown", "ERR wrong number", "ERR syntax", "ERR Unsupported", "ERR internal", "OOM", "NOSCRIPT");

    private final Keyspace keyspace;
    private final CommandTable commands;

    /** Whether the running command or transaction names a key that a client may have changed or deleted. */
    private boolean involved;

    LocalWrites(Keyspace keyspace, CommandTable commands) {
        this.keyspace = keyspace;
        this.commands = commands;
    }

    void before(Request request, Client primary) {
        involved &= primary.transaction() != null;
        Command command = keyspace.hasLocalWrites() ? commands.find(request) : null;
        if (command == null) {
            return;
        }
        if (primary.transaction() != null && command.name().equals("select")) {
            // It is only queued, so the keys that follow cannot be looked up where they will be.
            involved = true;
        }
        command.findKeys(
                request, (index, use) -> involved |= !primary.database().isAsReplicated(request.word(index)));
    }

    boolean explain(String error) {
        return involved && OWN_FAULTS.stream().noneMatch(error::startsWith);
    }
}
