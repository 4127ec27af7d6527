package dev.lapse.engine.client;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.NoRoomException;
import dev.lapse.config.Permission;
import dev.lapse.host.Connection;
import dev.lapse.keyspace.Database;
import dev.lapse.resp.Reply;
import dev.lapse.resp.RequestReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Whoever sends commands: a connection, or a stand-in for a script, the primary or the log. It joins a {@link Session} to
 * the {@link Inbox} and the {@link Outbox} of its connection.
 */
public final class Client {
    public enum Kind {
        NORMAL,
        /** A connection that has asked for the replication stream. It gets no replies. */
        REPLICA,
        /** The link to this node's primary. */
        PRIMARY,
        LOG,
        SCRIPT
    }

    private static final long BYTES_PER_NAME = 320;

    final Inbox inbox = new Inbox();
    final List<Runnable> closeActions = new ArrayList<>(0);
    boolean hasFreshOutput;
    boolean running;
    /** A message that it did not ask for is being written. */
    boolean pushing;

    boolean finishing;
    boolean closed;
    long countedBytes;
    /** Its unread and unsent bytes at the last patrol. A change shows that a slow transfer is going on. */
    long inTransitBytes;

    long overSoftLimitSinceNanos;
    boolean overSoftLimit;

    @Nullable
    Suspension suspension;

    private final Clients clients;
    private final long id;
    private final @Nullable Connection connection;
    private final Session session;
    private final Outbox outbox = new Outbox();
    private final Reply reply = outbox.reply();
    private final Map<Class<?>, Object> attachments = new HashMap<>(0);
    private Kind kind;
    /** What its subscriptions and watched keys hold. */
    private long namedBytes;

    Client(Clients clients, long id, Kind kind, @Nullable Connection connection, Session session) {
        this.clients = clients;
        this.id = id;
        this.kind = kind;
        this.connection = connection;
        this.session = session;
    }

    public long id() {
        return id;
    }

    public Kind kind() {
        return kind;
    }

    public void becomeReplica() {
        kind = Kind.REPLICA;
    }

    public @Nullable Connection connection() {
        return connection;
    }

    public Session session() {
        return session;
    }

    public Outbox outbox() {
        return outbox;
    }

    public RequestReader input() {
        return inbox.input;
    }

    /** Where the running command's reply goes. For anything else, {@link #push}. */
    public Reply reply() {
        return reply;
    }

    public Database database() {
        return session.database;
    }

    public void select(Database database) {
        session.database = database;
    }

    public Access.Principal principal() {
        return session.principal;
    }

    public void runAs(Access.Principal principal, boolean authenticated) {
        session.principal = principal;
        session.authenticated = authenticated;
    }

    public boolean needsPassword() {
        return !session.authenticated && clients.access().requiresPassword();
    }

    /** Whether a setting such as {@code enable-debug-command} lets this client through. */
    public boolean isPermitted(Permission permission) {
        return permission == Permission.YES
                || (permission == Permission.LOCAL
                        && connection != null
                        && connection.remote().isLocal());
    }

    /** While its command runs, a client's output stays where it is, and pushes queue behind the reply. */
    public void setRunning(boolean running) {
        this.running = running;
    }

    public void replyWithError(String error) {
        reply.error(error);
        clients.stats.countError(error);
        if (session.firstError == null) {
            session.firstError = error;
        }
    }

    /**
     * Leaves the running command without its reply for at most a time, where 0 is for ever. Given a reply for the timeout,
     * {@code CLIENT UNBLOCK} can end the wait too. The clean-up runs however it ends, also when the client goes away.
     */
    public Suspension suspend(long timeoutMillis, @Nullable Consumer<Reply> timeoutReply, Runnable cleanUp) {
        suspension = new Suspension(this, clients, timeoutMillis, timeoutReply, cleanUp);
        return suspension;
    }

    public @Nullable Transaction transaction() {
        return session.transaction;
    }

    public void setTransaction(@Nullable Transaction transaction) {
        session.transaction = transaction;
    }

    /** What the client is waiting for, if it is. */
    public @Nullable Suspension suspension() {
        return suspension;
    }

    /** Whether its next request has been put off, as by a pause. */
    public boolean isHeld() {
        return inbox.held;
    }

    public boolean isSubscribed() {
        return session.subscriptions > 0;
    }

    public boolean isClosed() {
        return closed;
    }

    /** Whether it has closed, or has said that it will send no more. */
    public boolean isLeaving() {
        return closed || inbox.ended;
    }

    /** The replies that the network has not taken yet. */
    public long outputBytes() {
        return outbox.unsentBytes() + outbox.heldStreamBytes + (connection == null ? 0 : connection.pendingBytes());
    }

    /** What its buffers and its queued commands hold. */
    public long memoryBytes() {
        long queuedBytes = session.transaction == null ? 0 : session.transaction.bytes();
        return inbox.input.capacity()
                + outbox.spareBytes()
                + outputBytes()
                - outbox.heldStreamBytes
                + namedBytes
                + queuedBytes;
    }

    /** Sends something that was not asked for. If the client's own command is running, it follows that reply. */
    public void push(Consumer<Reply> message) {
        if (closed) {
            return;
        }
        pushing = true;
        clients.stats.pushes++;
        try {
            message.accept(outbox.nextPush(running || inbox.attended));
            clients.hasOutput(this);
        } catch (NoRoomException e) {
            clients.closeForLackOfMemory(this);
        }
        pushing = false;
    }

    /** The state that a feature keeps for this client, if it has any. */
    public <T> @Nullable T attachment(Class<T> type) {
        return attachments.isEmpty() ? null : type.cast(attachments.get(type));
    }

    public <T> T attachment(Class<T> type, Supplier<T> initial) {
        return type.cast(attachments.computeIfAbsent(type, absent -> initial.get()));
    }

    /** The action runs between commands. */
    public void onClose(Runnable action) {
        closeActions.add(action);
    }

    /** Runs no more commands, and closes once the replies so far have been sent. */
    public void finish() {
        finishing = true;
        clients.hasOutput(this);
    }

    /** Gives back the room that empty buffers keep. */
    void trimBuffers() {
        inbox.input.trim();
        if (!running) {
            outbox.trim();
        }
    }

    /** How many bytes it has sent, ever. */
    public long receivedBytes() {
        return inbox.receivedBytes;
    }

    /** How many of them it had sent by the end of the request that is being dispatched. */
    public long bytesThroughRequest() {
        return inbox.receivedBytes - (inbox.input.position() + inbox.input.unreadBytes() - inbox.requestEnd);
    }

    /** Whether its next request is for the running command too, and follows at once. */
    public boolean repeatsCommand() {
        return inbox.repeats;
    }

    /** Puts it in line to have its input run. */
    public void wake() {
        if (!inbox.ready) {
            inbox.ready = true;
            clients.ready.add(this);
        }
    }

    void closeAtOnce() {
        clients.close(this);
    }

    /** Counts the heap that a channel, pattern or key takes in the tables that lead to and from it: 1 for more, -1 for fewer. */
    public void countName(Bytes name, int change) {
        namedBytes += change * (name.length() + BYTES_PER_NAME);
    }

    public void countSubscription(Bytes topic, int change) {
        session.subscriptions += change;
        countName(topic, change);
    }

    /** Closes at once, or after its reply if the client's own command is running. */
    public void close() {
        if (running && connection != null && kind != Kind.PRIMARY) {
            finish();
        } else {
            clients.close(this);
        }
    }
}
