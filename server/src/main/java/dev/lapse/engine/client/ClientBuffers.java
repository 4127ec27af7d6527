package dev.lapse.engine.client;

import dev.lapse.bytes.NoRoomException;
import dev.lapse.config.Config;
import dev.lapse.config.ExpirySettings;
import dev.lapse.config.OutputLimits;
import dev.lapse.config.ServerSettings;
import dev.lapse.engine.memory.ClientLoad;
import dev.lapse.engine.memory.MemoryBudget;
import dev.lapse.engine.report.Stats;
import dev.lapse.host.Capacity;
import dev.lapse.host.Clock;
import dev.lapse.host.Connection;
import dev.lapse.loop.Host;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Bounds the memory that clients hold, each and together.
 *
 * <p>The total is kept up as clients send and are answered. Output drains unnoticed, so it may be too high, and it is
 * counted afresh before anyone is dropped.
 */
final class ClientBuffers implements ClientLoad {
    private static final Logger LOG = LoggerFactory.getLogger(ClientBuffers.class);

    /** Dropping a client that holds less does nothing for a server that is short of memory. */
    private static final long MODEST_BYTES = 128 * 1024;

    private static final int SHARE_WHEN_SHORT = 16;
    private static final String SHORTAGE = "the server is short of memory";

    Predicate<Client> mayRefuse = client -> false;
    private final Collection<Client> clients;
    private final Config config;
    private final Clock clock;
    private final MemoryBudget budget;
    private final Stats stats;
    private final Capacity capacity;

    /** Clients that are gone, but whose last replies are still on their way. */
    private final List<Client> lingering = new ArrayList<>();

    private long totalBytes;

    ClientBuffers(Collection<Client> clients, Config config, Host host, MemoryBudget budget, Stats stats) {
        this.clients = clients;
        this.config = config;
        this.clock = host.clock();
        this.capacity = host.capacity();
        this.budget = budget;
        this.stats = stats;
    }

    /** Without the replicas' share of the backlog. */
    @Override
    public long totalBytes() {
        return totalBytes;
    }

    /** Notes what a client holds now, and drops the largest ones if that is too much. */
    void update(Client client) {
        long before = client.countedBytes;
        count(client);
        if (client.countedBytes > before) {
            enforceTotal();
            if (client.countedBytes > MODEST_BYTES && !budget.hasRoomToWork(0)) {
                drop(client, SHORTAGE);
            }
        }
    }

    void linger(Client client) {
        count(client);
        if (client.countedBytes > 0) {
            lingering.add(client);
        }
    }

    /** A write that has changed something must not be cut short, so it has to have claimed what it needs. */
    void beforeReplyGrows(Client client, int bytes) {
        if (client.pushing || mayRefuse.test(client)) {
            requireRoomFor(bytes);
        }
    }

    /** The old array is copied to the new, and a reply once more to the socket's buffers. */
    void requireRoomFor(int bytes) {
        if (!budget.hasRoomToWork(2L * bytes)) {
            throw new NoRoomException(bytes);
        }
    }

    @Override
    public long spareBytes() {
        return Math.max(0, totalBytes - capacity.heapBytes() / SHARE_WHEN_SHORT);
    }

    @Override
    public void giveWay() {
        cutBackTo(
                capacity.heapBytes() / SHARE_WHEN_SHORT,
                client -> !client.inbox.attended && !client.running && client.countedBytes > MODEST_BYTES,
                SHORTAGE);
    }

    /** Counts afresh, and applies a limit that has been lowered. */
    void review() {
        recount(false);
        enforceTotal();
    }

    void enforceOutputLimit(Client client) {
        OutputLimits limits = config.get(ServerSettings.CLIENT_OUTPUT_BUFFER_LIMIT);
        OutputLimits.Limit limit = client.kind() == Client.Kind.REPLICA
                ? limits.replica()
                : client.isSubscribed() || client.session().monitoring ? limits.pubsub() : limits.normal();
        long bytes = client.outputBytes();
        if ((limit.hardBytes() > 0 && bytes >= limit.hardBytes()) || staysOverSoftLimit(client, bytes, limit)) {
            LOG.warn("Closing client {}: its {} unsent bytes pass client-output-buffer-limit", client.id(), bytes);
            stats.outputLimitDisconnections++;
            client.closeAtOnce();
        } else if (client.outbox().heldStreamBytes > capacity.heapBytes() / SHARE_WHEN_SHORT
                && !budget.hasRoomToKeep(0, 0)) {
            drop(client, SHORTAGE);
        }
    }

    void count(Client client) {
        Connection connection = client.connection();
        long bytes = 0;
        if (connection != null) {
            bytes = client.closed ? connection.pendingBytes() : client.memoryBytes() - client.outbox().heldStreamBytes;
        }
        totalBytes += bytes - client.countedBytes;
        client.countedBytes = bytes;
    }

    void forget(Client client) {
        totalBytes -= client.countedBytes;
        client.countedBytes = 0;
    }

    private void enforceTotal() {
        long configured = config.get(ServerSettings.MAXMEMORY_CLIENTS).bytes(config.get(ExpirySettings.MAXMEMORY));
        long limit = configured == 0 ? capacity.heapBytes() / 2 : Math.max(MODEST_BYTES, configured);
        if (totalBytes > limit) {
            cutBackTo(limit, client -> !client.session().noEvict, "clients together pass maxmemory-clients");
        }
    }

    private void cutBackTo(long limit, Predicate<Client> mayGo, String reason) {
        recount(true);
        List<Client> candidates = new ArrayList<>(lingering);
        clients.stream().filter(client -> !client.closed).forEach(candidates::add);
        candidates.removeIf(client -> client.kind() != Client.Kind.NORMAL || !mayGo.test(client));
        long excess =
                candidates.stream().mapToLong(client -> client.countedBytes).sum() - limit;
        if (excess > 0) {
            candidates.sort(Comparator.comparingLong(client -> -client.countedBytes));
        }
        for (int i = 0; excess > 0; i++) {
            excess -= candidates.get(i).countedBytes;
            drop(candidates.get(i), reason);
        }
    }

    private void recount(boolean trim) {
        for (Client client : clients) {
            if (trim) {
                client.trimBuffers();
            }
            if (!client.closed) {
                count(client);
            }
        }
        lingering.forEach(this::count);
        lingering.removeIf(client -> client.countedBytes == 0);
    }

    private void drop(Client client, String reason) {
        LOG.warn("Closing client {}, which holds {} bytes: {}", client.id(), client.memoryBytes(), reason);
        stats.evictedClients++;
        lingering.remove(client);
        client.closeAtOnce();
    }

    private boolean staysOverSoftLimit(Client client, long bytes, OutputLimits.Limit limit) {
        boolean wasOver = client.overSoftLimit;
        client.overSoftLimit = limit.softBytes() > 0 && bytes >= limit.softBytes();
        if (!client.overSoftLimit) {
            return false;
        }
        long nowNanos = clock.nanos();
        if (!wasOver) {
            client.overSoftLimitSinceNanos = nowNanos;
        }
        return nowNanos - client.overSoftLimitSinceNanos > TimeUnit.SECONDS.toNanos(limit.softSeconds());
    }
}
