package dev.lapse.engine;

import dev.lapse.config.Permission;
import dev.lapse.config.ServerSettings;
import dev.lapse.host.Connection;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Request;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The checks that a client's request passes before it runs or is queued, in Redis's order. */
public final class Admission {
    private final Engine engine;
    private final Map<Obstacle, String> obstacles = new EnumMap<>(Obstacle.class);
    private Obstacle[] standing = {};

    Admission(Engine engine) {
        this.engine = engine;
    }

    /** Refuses the commands that the obstacle stops with this error or, given null, lifts it. */
    public void set(Obstacle obstacle, @Nullable String error) {
        if (error == null) {
            obstacles.remove(obstacle);
        } else {
            obstacles.put(obstacle, error);
        }
        standing = obstacles.keySet().toArray(Obstacle[]::new);
    }

    /** The error that the obstacle gives, or null if it does not stand. */
    public @Nullable String errorOf(Obstacle obstacle) {
        return obstacles.get(obstacle);
    }

    public boolean needsPassword(Client client) {
        return !client.authenticated && engine.access().requiresPassword();
    }

    /** Whether a setting such as {@code enable-debug-command} lets this client through. */
    public static boolean permits(Permission permission, Client client) {
        Connection connection = client.connection();
        return permission == Permission.YES
                || (permission == Permission.LOCAL
                        && connection != null
                        && connection.remote().isLocal());
    }

    void check(Client client, Command command, int flags, Request request) {
        if (!command.accepts(request.count())) {
            throw ErrorReply.wrongArity(command.fullName());
        }
        if (Flag.DEBUG_ONLY.isIn(flags) && !permits(engine.config().get(ServerSettings.ENABLE_DEBUG_COMMAND), client)) {
            throw new ErrorReply("ERR DEBUG command not allowed. Start the server with enable-debug-command set to"
                    + " \"local\" and connect from the same machine, or with it set to \"yes\".");
        }
        if (needsPassword(client) && !Flag.NO_AUTH.isIn(flags)) {
            throw new ErrorReply("NOAUTH Authentication required.");
        }
        boolean queueing = client.transaction != null && !Flag.NOT_QUEUED.isIn(flags);
        if (queueing && Flag.NO_MULTI.isIn(flags)) {
            throw new ErrorReply("ERR Command not allowed inside a transaction");
        }
        client.principal().authorize(client, command, request);
        if (client.profile().followsRedirects) {
            Redirection.check(engine, client, flags);
        }
        if (!engine.memoryGuard().makeRoom() && (queueing || Flag.DENYOOM.isIn(flags))) {
            throw engine.memoryGuard().refusal();
        }
        checkMode(client, command, flags);
        for (Obstacle obstacle : standing) {
            if (obstacle.stops(flags)) {
                throw new ErrorReply(String.valueOf(obstacles.get(obstacle)));
            }
        }
        if (Flag.WRITE.isIn(flags) || Flag.DENYOOM.isIn(flags) || Flag.MAY_REPLICATE.isIn(flags)) {
            engine.memoryGuard().admitWrite(client, command, request, queueing);
        }
    }

    private static void checkMode(Client client, Command command, int flags) {
        if (client.isSubscribed() && !client.reply().isResp3() && !Flag.WHILE_SUBSCRIBED.isIn(flags)) {
            throw new ErrorReply("ERR Can't execute '" + command.fullName() + "': only (P|S)SUBSCRIBE /"
                    + " (P|S)UNSUBSCRIBE / PING / QUIT / RESET are allowed in this context");
        }
        if ((client.kind() == Client.Kind.REPLICA || client.profile().monitoring)
                && (Flag.WRITE.isIn(flags) || Flag.READONLY.isIn(flags) || Flag.MAY_REPLICATE.isIn(flags))) {
            throw new ErrorReply("ERR Replica can't interact with the keyspace");
        }
    }
}
