package dev.lapse.engine;

import dev.lapse.bytes.Bytes;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Request;

/** Decides who a client is and what it may do. */
public interface Access {
    /** Who a client runs as. */
    interface Principal {
        String name();

        /** Throws if the client may not make this request. It is called for every command, so it has to be quick. */
        void authorize(Client client, Command command, Request request);

        /** The same question, asked by a script that only wants to know. A refusal here belongs in no log. */
        default boolean permits(Client client, Command command, Request request) {
            try {
                authorize(client, command, request);
                return true;
            } catch (ErrorReply denied) {
                return false;
            }
        }
    }

    /** May do anything: the primary's stream and the log run as this. */
    Principal UNRESTRICTED = new Principal() {
        @Override
        public String name() {
            return "(superuser)";
        }

        @Override
        public void authorize(Client client, Command command, Request request) {}
    };

    /** Who a new client runs as. */
    Principal defaultPrincipal();

    /** Whether a new client has to authenticate before anything else. */
    boolean requiresPassword();

    /** Unlike {@link #requiresPassword()}, it ignores whether that user is switched off. */
    boolean defaultUserHasNoPassword();

    /** Returns the user if the password is right, and otherwise throws an {@link ErrorReply}. */
    Principal authenticate(Client client, Bytes user, Bytes password);
}
