package dev.lapse.engine.client;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.NoRoomException;
import dev.lapse.config.Config;
import dev.lapse.config.ServerSettings;
import dev.lapse.engine.report.Stats;
import dev.lapse.host.Connection;
import java.nio.ByteBuffer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts what arrives on a client's connection into its {@link Inbox}, within the limits. */
record ClientListener(Client client, Clients clients, Config config, Stats stats) implements Connection.Listener {
    private static final Logger LOG = LoggerFactory.getLogger(ClientListener.class);

    @Override
    public void received(ByteBuffer data) {
        if (client.closed || client.finishing || client.inbox.ended) {
            return;
        }
        stats.inputBytes += data.remaining();
        stats.reads++;
        Transaction transaction = client.transaction();
        long held = (long) client.inbox.input.unreadBytes()
                + data.remaining()
                + (transaction == null ? 0 : transaction.bytes());
        if (held > Math.min(config.get(ServerSettings.CLIENT_QUERY_BUFFER_LIMIT), Buffer.MAX_BYTES / 2)) {
            LOG.warn("Closing client {}: its {} unprocessed bytes pass client-query-buffer-limit", client.id(), held);
            stats.queryLimitDisconnections++;
            clients.close(client);
            return;
        }
        boolean wasAttended = client.inbox.attended;
        client.inbox.attended = true;
        try {
            int arrived = data.remaining();
            client.inbox.input.append(data);
            client.inbox.receivedBytes += arrived;
            clients.buffers().update(client);
        } catch (NoRoomException e) {
            LOG.warn("Closing client {}: there is no memory for more than {} bytes of its input", client.id(), held);
            stats.evictedClients++;
            client.inbox.ended = true;
            client.inbox.refused = true;
        }
        client.inbox.attended = wasAttended;
        client.wake();
    }

    @Override
    public boolean inputEnded() {
        client.inbox.ended = true;
        client.wake();
        return client.kind() == Client.Kind.NORMAL;
    }

    /** What arrived before the peer closed is still run. */
    @Override
    public void closed(String reason) {
        client.inbox.ended = true;
        if (client.kind() == Client.Kind.NORMAL && client.input().unreadBytes() > 0) {
            client.wake();
        } else {
            clients.hungUp.add(client);
        }
    }
}
