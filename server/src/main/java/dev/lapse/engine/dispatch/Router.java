package dev.lapse.engine.dispatch;

import dev.lapse.bytes.Bytes;
import dev.lapse.engine.client.Client;
import dev.lapse.engine.table.Command;
import dev.lapse.resp.Request;
import org.jspecify.annotations.Nullable;

/** Decides whether a request's keys are served here, for a server that is a shard of a cluster. */
public interface Router {
    /** Throws a redirection or a refusal. Returns false if the request has to wait, and then wakes the client later. */
    boolean route(Client client, Command command, int flags, Request request);

    /** Throws unless a script may run this command. Given its own request, it may use only the slot of that one's keys. */
    void checkInScript(@Nullable Call script, Command command, Request request);

    /** A client has published this message, which is borrowed. */
    void published(Bytes channel, Bytes message);

    /** For a member that is not the primary: sends the message there to be published. */
    void passOn(Bytes channel, Bytes message);
}
