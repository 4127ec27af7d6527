package dev.lapse.console;

import dev.lapse.acl.Users;
import dev.lapse.cluster.Cluster;
import dev.lapse.config.ServerSettings;
import dev.lapse.engine.Engine;
import dev.lapse.loop.TimeSlice;
import dev.lapse.net.Listeners;
import dev.lapse.quorum.Quorum;
import dev.lapse.replication.ReplicationStatus;
import io.netty.channel.Channel;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The server on {@code http-port}.
 *
 * <p>A request goes through three hands. Its connection only notes it. A chore then checks it and takes what it needs
 * of the engine's state, between commands. A worker turns that into text, so clients wait for no formatting and no
 * class loading. Each connection has one request under way, so the limit on connections bounds every queue.
 */
public final class Console {
    static final int MAX_CONNECTIONS = 64;
    static final long IDLE_SECONDS = 30;

    private static final Logger LOG = LoggerFactory.getLogger(Console.class);
    private static final int MAX_LINE_BYTES = 8 * 1024;
    private static final int MAX_HEADER_BYTES = 16 * 1024;

    private record Pending(HttpConnection connection, Answer answer) {}

    private final Engine engine;
    private final Routes routes;
    private final Executor writer;
    private final Set<HttpConnection> connections = new HashSet<>();
    private final Queue<Pending> pending = new ArrayDeque<>();

    private Console(Engine engine, Routes routes) {
        this.engine = engine;
        this.routes = routes;
        this.writer = engine.host().workers().lane("console");
    }

    public static void open(
            Listeners listeners,
            Engine engine,
            Users users,
            Supplier<ReplicationStatus> replication,
            @Nullable Quorum quorum,
            @Nullable Cluster cluster) {
        Console console = new Console(engine, Routes.of(engine, users, replication, quorum, cluster));
        int port = listeners.listen(engine.config().get(ServerSettings.HTTP_PORT), channel -> {
            console.accept(channel);
            if (listeners.tls().isServing()) {
                listeners.tls().accept(channel);
            }
        });
        engine.chores().add(console::answerPending);
        engine.timers().every(1000, console::closeIdle);
        LOG.info("The dashboard and /metrics are on {} port {}", listeners.tls().isServing() ? "HTTPS" : "HTTP", port);
    }

    private void accept(Channel channel) {
        HttpConnection connection = new HttpConnection(channel, engine.host().clock(), this::note);
        HttpDecoderConfig limits =
                new HttpDecoderConfig().setMaxInitialLineLength(MAX_LINE_BYTES).setMaxHeaderSize(MAX_HEADER_BYTES);
        channel.pipeline().addLast(new HttpServerCodec(limits), connection);
        connections.removeIf(other -> !other.isOpen());
        connections.add(connection);
        if (connections.size() > MAX_CONNECTIONS) {
            // Refusing the newcomer would let forgotten connections lock a health check out.
            connections.stream()
                    .max(Comparator.comparingLong(HttpConnection::idleNanos))
                    .ifPresent(this::close);
        }
    }

    private void note(HttpConnection connection, Visit visit) {
        pending.add(new Pending(connection, routes.answerTo(visit)));
    }

    /** Gives each request one step, so that a long search holds no other up. */
    private long answerPending(TimeSlice slice) {
        for (int left = pending.size(); left > 0 && !slice.isOver(); left--) {
            Pending next = pending.remove();
            Response response = next.connection().isOpen() ? step(next.answer()) : null;
            if (response != null) {
                deliver(next.connection(), response);
            } else if (next.connection().isOpen()) {
                pending.add(next);
            }
        }
        return pending.stream().allMatch(next -> next.answer().isWaiting()) ? TimeSlice.IDLE : 0;
    }

    private static @Nullable Response step(Answer answer) {
        try {
            return answer.step();
        } catch (RuntimeException fault) {
            return failure(fault);
        }
    }

    private void deliver(HttpConnection connection, Response response) {
        writer.execute(() -> {
            FullHttpResponse rendered = render(response);
            engine.host().workers().post(() -> connection.send(rendered));
        });
    }

    private static FullHttpResponse render(Response response) {
        try {
            return response.render();
        } catch (RuntimeException fault) {
            return failure(fault).render();
        }
    }

    /** A fault in watching the server must not stop it. */
    private static Response failure(RuntimeException fault) {
        LOG.error("Cannot answer an HTTP request", fault);
        return Response.text(HttpResponseStatus.INTERNAL_SERVER_ERROR, "The server's log has the cause.");
    }

    /** A search through a very large database may take longer, and ends by itself. */
    private void closeIdle() {
        List.copyOf(connections).stream()
                .filter(connection ->
                        pending.stream().noneMatch(next -> next.connection().equals(connection)))
                .filter(connection -> connection.idleNanos() > TimeUnit.SECONDS.toNanos(IDLE_SECONDS))
                .forEach(this::close);
    }

    private void close(HttpConnection connection) {
        connections.remove(connection);
        connection.close();
    }
}
