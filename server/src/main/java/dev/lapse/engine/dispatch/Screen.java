package dev.lapse.engine.dispatch;

import dev.lapse.engine.client.Client;
import dev.lapse.engine.table.Command;

/** A last check of each request, for a server that cannot always tell of its data at once. */
public interface Screen {
    /** Throws if the request is refused. Returns false if it has to wait, and then wakes the client later. */
    boolean admit(Client client, Command command);
}
