package dev.lapse.engine.client;

import dev.lapse.bytes.NoRoomException;
import dev.lapse.config.Config;
import dev.lapse.config.ServerSettings;
import dev.lapse.engine.memory.MemoryBudget;
import dev.lapse.engine.table.Command;
import dev.lapse.engine.table.CommandTable;
import dev.lapse.loop.Lifecycle;
import dev.lapse.resp.ProtocolException;
import dev.lapse.resp.Request;
import dev.lapse.resp.RequestReader;
import dev.lapse.resp.RequestReader.Limits;
import java.util.LinkedHashSet;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes the clients that have input in turn, and runs their requests.
 * <p>A client that does not read its replies is served as long as they take no more memory than its requests did, which
 * is nearly always so for writes. Otherwise it waits until it reads or closes, while its input is still taken. Either
 * way it costs no more than what it sent, and all of that runs.
 */
public final class Requests {
    /** What runs the requests. */
    public interface Handler {
        /** Called before each batch. Returns the monotonic time. */
        long readTime();

        /** Runs, queues or refuses a request. Returns false if it has to wait, and its client will be woken. */
        boolean dispatch(Client client, @Nullable Command command, Request request);
    }

    private static final Logger LOG = LoggerFactory.getLogger(Requests.class);
    private static final int MAX_UNSENT_BYTES = 1 << 20;
    private static final int INPUT_BYTES_PER_TURN = 128 * 1024;
    private static final int REPLY_BYTES_PER_COMMIT = 128 * 1024;
    private static final int LARGE_INPUT_BYTES = 1 << 20;

    private final Clients clients;
    private final CommandTable commands;
    private final Handler handler;

    private final CommitPoint commitPoint;
    private final Lifecycle lifecycle;
    private final Queue<Client> ready;
    private final Set<Client> backedUp = new LinkedHashSet<>();
    private final Batch batch;
    private Limits limits = Limits.NONE;

    public Requests(
            Config config,
            Clients clients,
            CommandTable commands,
            Handler handler,
            CommitPoint commitPoint,
            Lifecycle lifecycle) {
        this.clients = clients;
        this.commands = commands;
        this.handler = handler;

        this.commitPoint = commitPoint;
        this.lifecycle = lifecycle;
        this.ready = clients.ready;
        this.batch = new Batch(commands);
        config.watch(ServerSettings.PROTO_MAX_BULK_LEN, bytes -> limits = Limits.ofWordBytes(bytes));
    }

    public boolean hasWork() {
        if (!backedUp.isEmpty()) {
            backedUp.removeIf(this::wakeIfDrained);
        }
        return !ready.isEmpty();
    }

    /** Serves each client that has input once, sees off those that have gone, and returns whether it served any. */
    public boolean serveReady() {
        boolean any = hasWork();
        if (any) {
            serveReady(batch);
        }
        while (!clients.hungUp.isEmpty()) {
            clients.close(clients.hungUp.remove());
        }
        clients.forgetDeparted();
        return any;
    }

    /** From inside a command, whose words lie in the usual batch. */
    public void serveOthers() {
        if (!ready.isEmpty()) {
            serveReady(new Batch(commands));
        }
    }

    private boolean wakeIfDrained(Client client) {
        boolean drained = client.closed || !isBackedUp(client);
        if (drained) {
            client.wake();
        }
        return drained;
    }

    private void serveReady(Batch requests) {
        long replyBytes = 0;
        for (int left = ready.size(); left > 0 && !ready.isEmpty(); left--) {
            Client client = ready.remove();
            if (client.running) {
                ready.add(client);
            } else {
                client.inbox.ready = false;
                client.inbox.attended = true;
                serve(client, requests);
                client.inbox.attended = false;
                replyBytes += client.reply().buffer().length();
            }
            if (isWorthACommit(replyBytes)) {
                commitPoint.commit();
                replyBytes = 0;
            }
        }
    }

    /** Large replies go out before more pile up, unless that would cost logged writes their shared sync. */
    private boolean isWorthACommit(long replyBytes) {
        return replyBytes >= REPLY_BYTES_PER_COMMIT && !commitPoint.isCostly();
    }

    private void serve(Client client, Batch requests) {
        RequestReader input = client.inbox.input;
        long end = (long) input.position() + INPUT_BYTES_PER_TURN;
        try {
            while (serveBatch(client, requests)) {
                if (input.position() > end) {
                    client.wake();
                    break;
                }
            }
            if (client.inbox.ended) {
                finishIfAnswered(client);
            }
        } catch (NoRoomException e) {
            requests.release();
            clients.closeForLackOfMemory(client);
        } catch (RuntimeException e) {
            // How far its request has got is not known, so no reply would be right.
            LOG.error("Closing client {} after a fault", client.id(), e);
            clients.close(client);
        } catch (ProtocolException e) {
            client.replyWithError("ERR Protocol error: " + e.getMessage());
            client.finish();
        }
        if (input.capacity() > LARGE_INPUT_BYTES) {
            requests.release();
        }
        input.compact();
        clients.hasOutput(client);
    }

    /** A client that blocks is taken to be gone, as in Redis: it must not be handed an element. */
    private void finishIfAnswered(Client client) {
        if (client.suspension != null) {
            if (client.suspension.isInterruptible()) {
                client.suspension.abandon();
                client.finish();
            }
        } else if (!client.inbox.ready && !backedUp.contains(client) && !client.inbox.held) {
            if (client.inbox.refused) {
                client.replyWithError(MemoryBudget.refusal().text());
            }
            client.finish();
        }
    }

    /** Returns whether there may be more to run. */
    private boolean serveBatch(Client client, Batch requests) throws ProtocolException {
        if (!canRun(client)) {
            return false;
        }
        Limits applying = client.needsPassword() ? Limits.BEFORE_AUTHENTICATION : limits;
        int count = requests.fill(client.inbox.input, applying, client.database());
        if (count == 0) {
            return false;
        }
        if (isBackedUp(client)) {
            return holdBack(client, requests.start(0));
        }
        client.session().activeNanos = handler.readTime();
        for (int i = 0; i < count; i++) {
            client.inbox.requestEnd = requests.start(i + 1);
            client.inbox.repeats = requests.isRepeatedAfter(i);
            boolean ran = canRun(client) && run(client, requests.command(i), requests.request(i));
            client.inbox.repeats = false;
            if (!ran) {
                client.inbox.input.seek(requests.start(i));
                return false;
            }
            client.inbox.unansweredBytes += requests.start(i + 1) - requests.start(i);
            if (client.reply().buffer().length() >= MAX_UNSENT_BYTES) {
                return holdBack(client, requests.start(i + 1));
            }
        }
        return client.inbox.input.unreadBytes() > 0;
    }

    private static boolean isBackedUp(Client client) {
        long unsentBytes = client.outputBytes();
        client.inbox.unansweredBytes = unsentBytes == 0 ? 0 : client.inbox.unansweredBytes;
        return unsentBytes >= MAX_UNSENT_BYTES + client.inbox.unansweredBytes && client.kind() == Client.Kind.NORMAL;
    }

    private boolean holdBack(Client client, int resumeAt) {
        client.inbox.input.seek(resumeAt);
        backedUp.add(client);
        return false;
    }

    private boolean canRun(Client client) {
        return !client.closed && !client.finishing && client.suspension == null && !lifecycle.isStopped();
    }

    private boolean run(Client client, @Nullable Command command, Request request) {
        if (request.count() == 0) {
            return true;
        }
        // A web page can make a browser send HTTP here, with commands in its body.
        if (command == null && (request.word(0).is("POST") || request.word(0).is("HOST:"))) {
            LOG.warn("Closing client {}: it sent an HTTP request to the Redis port", client.id());
            clients.close(client);
            return false;
        }
        boolean ran = handler.dispatch(client, command, request);
        client.inbox.held = !ran;
        client.outbox().appendDeferredPushes();
        return ran;
    }
}
