package dev.lapse.engine;

import dev.lapse.bytes.NoRoomException;
import dev.lapse.config.ServerSettings;
import dev.lapse.resp.ProtocolException;
import dev.lapse.resp.Request;
import dev.lapse.resp.RequestReader;
import dev.lapse.resp.RequestReader.Limits;
import java.util.ArrayDeque;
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
final class Requests {
    private static final Logger LOG = LoggerFactory.getLogger(Requests.class);
    private static final int MAX_UNSENT_BYTES = 1 << 20;
    private static final int INPUT_BYTES_PER_TURN = 128 * 1024;
    private static final int REPLY_BYTES_PER_COMMIT = 128 * 1024;
    private static final int LARGE_INPUT_BYTES = 1 << 20;

    private final Engine engine;
    private final Queue<Client> ready = new ArrayDeque<>();
    private final Queue<Client> hungUp = new ArrayDeque<>();
    private final Set<Client> backedUp = new LinkedHashSet<>();
    private final Batch batch;
    private Limits limits = Limits.NONE;

    Requests(Engine engine) {
        this.engine = engine;
        this.batch = new Batch(engine.commands());
        engine.config().watch(ServerSettings.PROTO_MAX_BULK_LEN, bytes -> limits = Limits.ofWordBytes(bytes));
    }

    void wake(Client client) {
        if (!client.ready) {
            client.ready = true;
            ready.add(client);
        }
    }

    /** What arrived before the peer closed is still run. */
    void hungUp(Client client) {
        client.inputEnded = true;
        if (client.kind() == Client.Kind.NORMAL && client.input.unreadBytes() > 0) {
            wake(client);
        } else {
            hungUp.add(client);
        }
    }

    boolean hasWork() {
        if (!backedUp.isEmpty()) {
            backedUp.removeIf(this::wakeIfDrained);
        }
        return !ready.isEmpty();
    }

    void serveReady() {
        serveReady(batch);
    }

    void closeHungUp() {
        for (Client client = hungUp.poll(); client != null; client = hungUp.poll()) {
            engine.clients().close(client);
        }
    }

    /** From inside a command, whose words lie in the usual batch. */
    void serveOthers() {
        if (!ready.isEmpty()) {
            serveReady(new Batch(engine.commands()));
        }
    }

    private boolean wakeIfDrained(Client client) {
        boolean drained = client.closed || !isBackedUp(client);
        if (drained) {
            wake(client);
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
                client.ready = false;
                client.attended = true;
                serve(client, requests);
                client.attended = false;
                replyBytes += client.reply().buffer().length();
            }
            if (isWorthACommit(replyBytes)) {
                engine.commit();
                replyBytes = 0;
            }
        }
    }

    /** Large replies go out before more pile up, unless that would cost logged writes their shared sync. */
    private boolean isWorthACommit(long replyBytes) {
        return replyBytes >= REPLY_BYTES_PER_COMMIT
                && engine.keyspace().effects().log().pending().isEmpty();
    }

    private void serve(Client client, Batch requests) {
        RequestReader input = client.input;
        long end = (long) input.position() + INPUT_BYTES_PER_TURN;
        try {
            while (serveBatch(client, requests)) {
                if (input.position() > end) {
                    wake(client);
                    break;
                }
            }
            if (client.inputEnded) {
                finishIfAnswered(client);
            }
        } catch (NoRoomException e) {
            requests.release();
            engine.clients().closeForLackOfMemory(client);
        } catch (RuntimeException e) {
            // How far its request has got is not known, so no reply would be right.
            LOG.error("Closing client {} after a fault", client.id(), e);
            engine.clients().close(client);
        } catch (ProtocolException e) {
            engine.dispatcher().replyWithError(client, "ERR Protocol error: " + e.getMessage());
            client.finish();
        }
        if (input.capacity() > LARGE_INPUT_BYTES) {
            requests.release();
        }
        input.compact();
        engine.clients().hasOutput(client);
    }

    /** A client that blocks is taken to be gone, as in Redis: it must not be handed an element. */
    private void finishIfAnswered(Client client) {
        if (client.suspension != null) {
            if (client.suspension.isInterruptible()) {
                client.suspension.abandon();
                client.finish();
            }
        } else if (!client.ready
                && !backedUp.contains(client)
                && !engine.pause().isHolding(client)) {
            if (client.inputRefused) {
                engine.dispatcher()
                        .replyWithError(client, MemoryBudget.refusal().text());
            }
            client.finish();
        }
    }

    /** Returns whether there may be more to run. */
    private boolean serveBatch(Client client, Batch requests) throws ProtocolException {
        if (!canRun(client)) {
            return false;
        }
        Limits applying = engine.admission().needsPassword(client) ? Limits.BEFORE_AUTHENTICATION : limits;
        int count = requests.fill(client.input, applying, client.database());
        if (count == 0) {
            return false;
        }
        if (isBackedUp(client)) {
            return holdBack(client, requests.start(0));
        }
        client.profile().activeNanos = engine.dispatcher().readTime();
        for (int i = 0; i < count; i++) {
            if (!canRun(client) || !run(client, requests.command(i), requests.request(i))) {
                client.input.seek(requests.start(i));
                return false;
            }
            client.unansweredBytes += requests.start(i + 1) - requests.start(i);
            if (client.reply().buffer().length() >= MAX_UNSENT_BYTES) {
                return holdBack(client, requests.start(i + 1));
            }
        }
        return client.input.unreadBytes() > 0;
    }

    private static boolean isBackedUp(Client client) {
        long unsentBytes = client.outputBytes();
        client.unansweredBytes = unsentBytes == 0 ? 0 : client.unansweredBytes;
        return unsentBytes >= MAX_UNSENT_BYTES + client.unansweredBytes && client.kind() == Client.Kind.NORMAL;
    }

    private boolean holdBack(Client client, int resumeAt) {
        client.input.seek(resumeAt);
        backedUp.add(client);
        return false;
    }

    private boolean canRun(Client client) {
        return !client.closed && !client.finishing && client.suspension == null && !engine.isStopped();
    }

    private boolean run(Client client, @Nullable Command command, Request request) {
        if (request.count() == 0) {
            return true;
        }
        // A web page can make a browser send HTTP here, with commands in its body.
        if (command == null && (request.word(0).is("POST") || request.word(0).is("HOST:"))) {
            LOG.warn("Closing client {}: it sent an HTTP request to the Redis port", client.id());
            engine.clients().close(client);
            return false;
        }
        return engine.dispatcher().dispatch(client, command, request);
    }
}
