package dev.lapse.script.lua;

import dev.lapse.bytes.Bytes;
import dev.lapse.resp.ErrorReply;
import org.jspecify.annotations.Nullable;

/** What one run of a script may ask of the server. */
public interface ScriptHost {
    /** Runs a command and returns its reply, errors included, as RESP. Both are borrowed until the next call. */
    Bytes call(Bytes[] command);

    /** Chooses the protocol of later {@link #call}s. */
    void useResp3(boolean resp3);

    /** Chooses where the effects of later {@link #call}s go. */
    void propagateTo(boolean log, boolean replicas);

    /**
     * Whether the caller's ACL allows a command.
     *
     * @throws ErrorReply if there is no such command
     */
    boolean permits(Bytes[] command);

    /** Called often while the script runs. Returns the error that ends it, or null to let it go on. */
    @Nullable
    String poll();
}
