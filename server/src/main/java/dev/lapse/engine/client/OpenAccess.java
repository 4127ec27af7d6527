package dev.lapse.engine.client;

import dev.lapse.bytes.Bytes;
import dev.lapse.resp.ErrorReply;

/** An engine's access until users are installed: everyone may do anything. */
final class OpenAccess implements Access {
    @Override
    public Principal defaultPrincipal() {
        return UNRESTRICTED;
    }

    @Override
    public boolean requiresPassword() {
        return false;
    }

    @Override
    public boolean defaultUserHasNoPassword() {
        return true;
    }

    @Override
    public boolean hasUser(String name) {
        return false;
    }

    @Override
    public Principal authenticate(Client client, Bytes user, Bytes password) {
        throw new ErrorReply("WRONGPASS invalid username-password pair or user is disabled.");
    }
}
