package dev.lapse.engine.client;

import static java.util.Objects.requireNonNull;

import dev.lapse.bytes.SpareArray;
import dev.lapse.config.Config;
import dev.lapse.config.ServerSettings;
import dev.lapse.engine.memory.MemoryBudget;
import dev.lapse.engine.report.Stats;
import dev.lapse.host.Clock;
import dev.lapse.host.Connection;
import dev.lapse.keyspace.Keyspace;
import dev.lapse.loop.Host;
import dev.lapse.loop.Timers;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The connected clients: their arrival, their limits and their end. */
public final class Clients {
    private static final Logger LOG = LoggerFactory.getLogger(Clients.class);

    private static final String TOO_MANY = "ERR max number of clients reached";
    private static final String PROTECTED = "DENIED Lapse is in protected mode: it has no password, so it accepts"
            + " connections from this machine only. Set requirepass or an ACL password for the default user, or, if"
            + " the network is trusted, set protected-mode no.";

    /** Those with input to run, and those whose connection has gone with none left. */
    final Queue<Client> ready = new ArrayDeque<>();

    final Queue<Client> hungUp = new ArrayDeque<>();
    final Timers timers;
    final Stats stats;
    private final Config config;
    private final Clock clock;
    private final Keyspace keyspace;
    private final Outboxes outboxes;
    private final Map<Long, Client> byId = new LinkedHashMap<>();

    private final Queue<Client> departed = new ArrayDeque<>();
    private final List<Consumer<Client>> resetActions = new ArrayList<>();
    private final SpareArray spareForReplies = new SpareArray();
    private final ClientBuffers buffers;

    @SuppressWarnings("NullAway.Init") // The users take charge before any client is accepted.
    private Access access;

    private long lastId;

    public Clients(Config config, Host host, Keyspace keyspace, MemoryBudget budget, Timers timers, Stats stats) {
        this.config = config;
        this.clock = host.clock();
        this.keyspace = keyspace;
        this.timers = timers;
        this.stats = stats;
        this.buffers = new ClientBuffers(byId.values(), config, host, budget, stats);
        this.outboxes = new Outboxes(keyspace.journal(), stats, this::afterSending);
        budget.countClients(buffers);
        config.afterChange(ServerSettings.MAXMEMORY_CLIENTS, limit -> buffers.review());
    }

    public Access access() {
        return access;
    }

    public void useAccess(Access access) {
        this.access = access;
    }

    /** Says whose running command can still be ended with an error, should its reply outgrow memory. */
    public void refuseLargeRepliesOf(Predicate<Client> mayRefuse) {
        buffers.mayRefuse = mayRefuse;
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
        client.runAs(access.defaultPrincipal(), !access.requiresPassword());
        String refusal = refusalOf(connection);
        if (refusal == null) {
            stats.connections++;
        } else {
            stats.rejectedConnections++;
            client.reply().error(refusal);
            client.finish();
        }
        return new ClientListener(client, this, config, stats);
    }

    /**
     * A client that the engine does not read for: its owner runs its commands through the dispatcher. Given a
     * connection, it is listed and can be killed.
     */
    public Client create(Client.Kind kind, @Nullable Connection connection) {
        Client client = new Client(this, ++lastId, kind, connection, new Session(keyspace.database(0), clock.nanos()));
        client.inbox.input.checkGrowthWith(buffers::requireRoomFor);
        client.reply().buffer().checkGrowthWith(capacity -> buffers.beforeReplyGrows(client, capacity));
        if (connection != null) {
            client.reply().buffer().shareArraysThrough(spareForReplies);
            byId.put(client.id(), client);
        }
        return client;
    }

    /** Makes a client as it was when it connected. */
    public void reset(Client client) {
        resetActions.forEach(action -> action.accept(client));
        client.session().reset(keyspace.database(0));
        client.reply().useResp3(false);
        client.runAs(access.defaultPrincipal(), !access.requiresPassword());
    }

    /** Lets a feature drop what it keeps for a client that is being reset. */
    public void onReset(Consumer<Client> action) {
        resetActions.add(action);
    }

    /** Closes a client whose unsent output has passed its limit. Whoever writes to its connection directly calls it. */
    public void enforceOutputLimit(Client client) {
        buffers.enforceOutputLimit(client);
    }

    Outboxes outboxes() {
        return outboxes;
    }

    ClientBuffers buffers() {
        return buffers;
    }

    void hasOutput(Client client) {
        outboxes.add(client);
        if (!client.closed) {
            enforceOutputLimit(client);
        }
        if (!client.closed) {
            buffers.update(client);
        }
    }

    /** Stops a client at once. It is forgotten between commands, when no one is going through a list that has it. */
    public void close(Client client) {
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
            stats.evictedClients++;
            LOG.warn("Closing client {}: there is no memory for its requests or replies", client.id());
        }
    }

    void forgetDeparted() {
        for (Client client = departed.poll(); client != null; client = departed.poll()) {
            byId.remove(client.id());
            outboxes.forget(client);
            if (client.suspension != null) {
                client.suspension.abandon();
            }
            client.closeActions.forEach(Runnable::run);
        }
    }

    public boolean hasLeftovers() {
        return !departed.isEmpty() || outboxes.hasFreshOutput();
    }

    /** Applies the limits that only time can pass. */
    public void patrol(boolean paused) {
        long timeoutNanos = TimeUnit.SECONDS.toNanos(config.get(ServerSettings.TIMEOUT));
        long nowNanos = clock.nanos();
        buffers.review();
        for (Client client : List.copyOf(all())) {
            long inTransitBytes = client.inbox.input.unreadBytes() + client.outputBytes();
            if (inTransitBytes > 0 && inTransitBytes != client.inTransitBytes) {
                client.session().activeNanos = nowNanos;
            }
            client.inTransitBytes = inTransitBytes;
            if (nowNanos - client.session().activeNanos >= TimeUnit.SECONDS.toNanos(1)) {
                client.trimBuffers();
            }
            boolean mayIdle = client.kind() != Client.Kind.NORMAL
                    || client.suspension != null
                    || client.isSubscribed()
                    || client.session().monitoring
                    || paused;
            if (timeoutNanos > 0 && !mayIdle && nowNanos - client.session().activeNanos > timeoutNanos) {
                close(client);
            } else if (client.overSoftLimit && !client.closed) {
                enforceOutputLimit(client);
            }
        }
    }

    private @Nullable String refusalOf(Connection connection) {
        if (byId.size() - departed.size() > config.get(ServerSettings.MAXCLIENTS)) {
            return TOO_MANY;
        }
        boolean unguarded = config.get(ServerSettings.PROTECTED_MODE) && access.defaultUserHasNoPassword();
        return unguarded && !connection.remote().isLocal() ? PROTECTED : null;
    }

    private void afterSending(Client client) {
        if (client.finishing && !client.outbox().isHolding()) {
            client.closed = true;
            departed.add(client);
            requireNonNull(client.connection()).finish();
            buffers.linger(client);
        } else {
            buffers.count(client);
        }
    }
}
