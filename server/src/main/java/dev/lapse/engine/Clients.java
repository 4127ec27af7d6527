package dev.lapse.engine;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.NoRoomException;
import dev.lapse.config.ServerSettings;
import dev.lapse.host.Connection;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The connected clients: their arrival, the sending of their replies, and their end. */
public final class Clients {
    private static final Logger LOG = LoggerFactory.getLogger(Clients.class);
    private static final int KEPT_REPLY_BYTES = 32 * 1024;
    private static final String TOO_MANY = "ERR max number of clients reached";
    private static final String PROTECTED = "DENIED Lapse is in protected mode: it has no password, so it accepts"
            + " connections from this machine only. Set requirepass or an ACL password for the default user, or, if"
            + " the network is trusted, set protected-mode no.";

    private final Engine engine;
    private final Map<Long, Client> byId = new LinkedHashMap<>();
    private final Queue<Client> unflushed = new ArrayDeque<>();
    private final Queue<Client> departed = new ArrayDeque<>();
    private final List<Consumer<Client>> resetActions = new ArrayList<>();
    private final ClientBuffers buffers;
    private long lastId;

    Clients(Engine engine) {
        this.engine = engine;
        this.buffers = new ClientBuffers(engine);
    }

    /** In order of arrival. A client that has just been closed stays until the turn ends. */
    public Collection<Client> all() {
        return byId.values();
    }

    public @Nullable Client withId(long id) {
        Client client = byId.get(id);
        return client == null || client.closed ? null : client;
    }

    /** Takes a new connection, and returns where its input goes. */
    public Connection.Listener accept(Connection connection) {
        Client client = create(Client.Kind.NORMAL, connection);
        client.runAs(engine.access().defaultPrincipal(), !engine.access().requiresPassword());
        String refusal = refusalOf(connection);
        if (refusal == null) {
            engine.stats().connections++;
        } else {
            engine.stats().rejectedConnections++;
            client.reply().error(refusal);
            client.finish();
        }
        return new Connection.Listener() {
            @Override
            public void received(ByteBuffer data) {
                receive(client, data);
            }

            @Override
            public boolean inputEnded() {
                client.inputEnded = true;
                engine.requests().wake(client);
                return client.kind() == Client.Kind.NORMAL;
            }

            @Override
            public void closed(String reason) {
                engine.requests().hungUp(client);
            }
        };
    }

    /**
     * A client that the engine does not read for: its owner runs its commands through the {@link Dispatcher}. Given a
     * connection, it is listed and can be killed.
     */
    public Client create(Client.Kind kind, @Nullable Connection connection) {
        Client client =
                new Client(this, ++lastId, kind, connection, engine.keyspace().database(0));
        client.authenticated = true;
        client.input.checkGrowthWith(buffers::requireRoomFor);
        client.reply().buffer().checkGrowthWith(capacity -> buffers.beforeReplyGrows(client, capacity));
        client.profile().connectedNanos = engine.host().clock().nanos();
        client.profile().activeNanos = client.profile().connectedNanos;
        if (connection != null) {
            byId.put(client.id(), client);
        }
        return client;
    }

    /** Makes a client as it was when it connected. */
    public void reset(Client client) {
        client.setTransaction(null);
        engine.watches().clear(client);
        engine.pubSub().channels().unsubscribeAll(client);
        engine.pubSub().patterns().unsubscribeAll(client);
        engine.pubSub().shardChannels().unsubscribeAll(client);
        resetActions.forEach(action -> action.accept(client));
        client.select(engine.keyspace().database(0));
        client.reply().useResp3(false);
        client.runAs(engine.access().defaultPrincipal(), !engine.access().requiresPassword());
        Client.Profile profile = client.profile();
        profile.name = null;
        profile.noEvict = false;
        profile.noTouch = false;
        profile.readsFromReplica = false;
        profile.repliesOff = false;
        profile.repliesToSkip = 0;
    }

    /** Lets a feature drop what it keeps for a client that is being reset. */
    public void onReset(Consumer<Client> action) {
        resetActions.add(action);
    }

    /** Closes a client whose unsent output has passed its limit. Whoever writes to its connection directly calls it. */
    public void enforceOutputLimit(Client client) {
        buffers.enforceOutputLimit(client);
    }

    ClientBuffers buffers() {
        return buffers;
    }

    void hasOutput(Client client) {
        if (!client.unflushed && client.connection() != null) {
            client.unflushed = true;
            unflushed.add(client);
        }
        if (!client.closed) {
            enforceOutputLimit(client);
        }
        if (!client.closed) {
            buffers.update(client);
        }
    }

    /** Sends the replies, but for those of a client whose command is still running. */
    void flush() {
        for (int left = unflushed.size(); left > 0; left--) {
            Client client = unflushed.remove();
            Connection connection = client.connection();
            if (client.running) {
                unflushed.add(client);
            } else if (connection != null && !client.closed) {
                client.unflushed = false;
                send(client, connection);
            }
        }
    }

    /** Stops a client at once. It is forgotten between commands, when no one is going through a list that has it. */
    void close(Client client) {
        if (!client.closed) {
            client.closed = true;
            departed.add(client);
        }
        buffers.forget(client);
        Connection connection = client.connection();
        if (connection != null) {
            connection.close();
        }
    }

    void closeForLackOfMemory(Client client) {
        if (!client.closed) {
            close(client);
            engine.stats().evictedClients++;
            LOG.warn("Closing client {}: there is no memory for its requests or replies", client.id());
        }
    }

    void forgetDeparted() {
        for (Client client = departed.poll(); client != null; client = departed.poll()) {
            byId.remove(client.id());
            if (client.suspension != null) {
                client.suspension.abandon();
            }
            client.closeActions.forEach(Runnable::run);
        }
    }

    boolean hasLeftovers() {
        return !departed.isEmpty() || !unflushed.isEmpty();
    }

    /** Applies the limits that only time can pass. */
    void patrol() {
        long timeoutNanos = TimeUnit.SECONDS.toNanos(engine.config().get(ServerSettings.TIMEOUT));
        long nowNanos = engine.host().clock().nanos();
        buffers.review();
        for (Client client : List.copyOf(all())) {
            long inTransitBytes = client.input.unreadBytes() + client.outputBytes();
            if (inTransitBytes > 0 && inTransitBytes != client.inTransitBytes) {
                client.profile().activeNanos = nowNanos;
            }
            client.inTransitBytes = inTransitBytes;
            boolean mayIdle = client.kind() != Client.Kind.NORMAL
                    || client.suspension != null
                    || client.isSubscribed()
                    || client.profile().monitoring
                    || engine.pause().isActive();
            if (timeoutNanos > 0 && !mayIdle && nowNanos - client.profile().activeNanos > timeoutNanos) {
                close(client);
            } else if (client.overSoftLimit && !client.closed) {
                enforceOutputLimit(client);
            }
        }
    }

    private @Nullable String refusalOf(Connection connection) {
        if (byId.size() - departed.size() > engine.config().get(ServerSettings.MAXCLIENTS)) {
            return TOO_MANY;
        }
        boolean unguarded = engine.config().get(ServerSettings.PROTECTED_MODE)
                && engine.access().defaultUserHasNoPassword();
        return unguarded && !connection.remote().isLocal() ? PROTECTED : null;
    }

    private void receive(Client client, ByteBuffer data) {
        if (client.closed || client.finishing || client.inputEnded) {
            return;
        }
        engine.stats().inputBytes += data.remaining();
        engine.stats().reads++;
        Transaction transaction = client.transaction;
        long held =
                (long) client.input.unreadBytes() + data.remaining() + (transaction == null ? 0 : transaction.bytes());
        if (held > Math.min(engine.config().get(ServerSettings.CLIENT_QUERY_BUFFER_LIMIT), Buffer.MAX_BYTES / 2)) {
            LOG.warn("Closing client {}: its {} unprocessed bytes pass client-query-buffer-limit", client.id(), held);
            engine.stats().queryLimitDisconnections++;
            close(client);
            return;
        }
        boolean wasAttended = client.attended;
        client.attended = true;
        try {
            client.input.append(data);
            buffers.update(client);
        } catch (NoRoomException e) {
            LOG.warn("Closing client {}: there is no memory for more than {} bytes of its input", client.id(), held);
            engine.stats().evictedClients++;
            client.inputEnded = true;
            client.inputRefused = true;
        }
        client.attended = wasAttended;
        engine.requests().wake(client);
    }

    private void send(Client client, Connection connection) {
        Buffer replies = client.reply().buffer();
        if (!replies.isEmpty()) {
            engine.stats().outputBytes += replies.length();
            engine.stats().writes++;
            connection.write(replies.array(), 0, replies.length());
            replies.clear(KEPT_REPLY_BYTES);
        }
        if (client.finishing) {
            client.closed = true;
            departed.add(client);
            connection.finish();
            buffers.linger(client);
        } else {
            buffers.count(client);
        }
    }
}
