package dev.lapse.engine.client;

import dev.lapse.bytes.Bytes;
import dev.lapse.engine.table.Command;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Request;

/** Decides who a client is and what it may do. */
public interface Access {
    /** Who a client runs as. */
    interface Principal {
        String name();

        /** Throws if the client may not make this request. It is called for every command, so it has to be quick. */
        void authorize(Client client, Command command, Request request);

        /** The same check once more at {@code EXEC}, since rights may have changed while the request was queued. */
        void authorizeQueued(Client client, Command command, Request request);

        /** The same question, asked by a script that only wants to know. A refusal here belongs in no log. */
        boolean permits(int database, Command command, Request request);

        /** Whether it may make this request and read any key while doing so, as the patterns of {@code SORT} do. */
        boolean mayReadEveryKey(int database, Command command, Request request);
    }

    /** May do anything: the primary's stream and the log run as this. */
    Principal UNRESTRICTED = new Principal() {
        @Override
        public String name() {
            return "(superuser)";
        }

        @Override
        public void authorize(Client client, Command command, Request request) {}

        @Override
        public void authorizeQueued(Client client, Command command, Request request) {}

        @Override
        public boolean permits(int database, Command command, Request request) {
            return true;
        }

        @Override
        public boolean mayReadEveryKey(int database, Command command, Request request) {
            return true;
        }
    };

    /** Who a new client runs as. */
    Principal defaultPrincipal();

    /** Whether a new client has to authenticate before anything else. */
    boolean requiresPassword();

    /** Unlike {@link #requiresPassword()}, it ignores whether that user is switched off. */
    boolean defaultUserHasNoPassword();

    boolean hasUser(String name);

    /** Returns the user if the password is right, and otherwise throws an {@link ErrorReply}. */
    Principal authenticate(Client client, Bytes user, Bytes password);
}
