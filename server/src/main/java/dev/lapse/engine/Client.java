package dev.lapse.engine;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.NoRoomException;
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

/** Whoever sends commands: a connection, or a stand-in for a script, the primary or the log. */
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

    /** What a client says about itself or switches on, and what {@code CLIENT LIST} shows. */
    public static final class Profile {
        public @Nullable Bytes name;
        public Bytes libraryName = Bytes.EMPTY;
        public Bytes libraryVersion = Bytes.EMPTY;
        public boolean noEvict;
        public boolean noTouch;
        public boolean monitoring;

        /** It has said that it goes to the primary when a replica tells it to. */
        public boolean followsRedirects;

        /** Such a client wants a replica to serve its reads all the same. */
        public boolean readsFromReplica;

        public boolean repliesOff;

        /** How many commands, the running one included, go unanswered. */
        public int repliesToSkip;

        public long connectedNanos;
        public long activeNanos;
        public @Nullable Command lastCommand;

        /** Where the two effect streams stood after this client's last command, for {@code WAIT} and its kin. */
        public long replicasPosition;

        public long logPosition;

        /** How much more of the stream the backlog holds because this replica is behind. */
        public long heldStreamBytes;

        /** Whether the running command goes unanswered. */
        boolean isMuted() {
            return repliesOff || repliesToSkip > 0;
        }
    }

    private static final int IDLE_REPLY_BYTES = 1024;
    private static final long BYTES_PER_NAME = 320;

    final RequestReader input = new RequestReader();
    final List<Runnable> closeActions = new ArrayList<>(0);
    boolean ready;
    boolean unflushed;
    boolean running;

    /** A message that it did not ask for is being written. */
    boolean pushing;

    /** Its input is being taken or run, so it is the one that asks for memory. */
    boolean attended;

    boolean finishing;
    boolean closed;
    boolean authenticated;
    /** Nothing more will come, and the connection ends once what has come is answered. */
    boolean inputEnded;

    /** The input ended in the middle of a request for which there was no memory. */
    boolean inputRefused;

    /** The requests that have run since it last read its replies. That many bytes of replies may take their place. */
    long unansweredBytes;

    int subscriptions;

    /** What its subscriptions and watched keys hold. */
    long namedBytes;

    long countedBytes;

    /** Its unread and unsent bytes at the last patrol. A change shows that a slow transfer is going on. */
    long inTransitBytes;

    long overSoftLimitSinceNanos;
    boolean overSoftLimit;

    @Nullable
    Suspension suspension;

    /** The engine reads the field, since the compiler inlines no getter of a class that has yet to be loaded. */
    @Nullable
    Transaction transaction;

    @Nullable
    Reply deferredPushes;

    @Nullable
    String failure;

    private final Clients clients;
    private final long id;
    private final @Nullable Connection connection;
    private final Reply reply = new Reply();
    private final Profile profile = new Profile();
    private final Map<Class<?>, Object> attachments = new HashMap<>(0);
    private Kind kind;
    private Database database;
    private Access.Principal principal = Access.UNRESTRICTED;

    Client(Clients clients, long id, Kind kind, @Nullable Connection connection, Database database) {
        this.clients = clients;
        this.id = id;
        this.kind = kind;
        this.connection = connection;
        this.database = database;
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

    public Profile profile() {
        return profile;
    }

    public RequestReader input() {
        return input;
    }

    /** Where the running command's reply goes. For anything else, {@link #push}. */
    public Reply reply() {
        return reply;
    }

    public Database database() {
        return database;
    }

    public void select(Database database) {
        this.database = database;
    }

    public Access.Principal principal() {
        return principal;
    }

    public void runAs(Access.Principal principal, boolean authenticated) {
        this.principal = principal;
        this.authenticated = authenticated;
    }

    public @Nullable Transaction transaction() {
        return transaction;
    }

    public void setTransaction(@Nullable Transaction transaction) {
        this.transaction = transaction;
    }

    /** What the client is waiting for, if it is. */
    public @Nullable Suspension suspension() {
        return suspension;
    }

    public boolean isSubscribed() {
        return subscriptions > 0;
    }

    public boolean isClosed() {
        return closed;
    }

    /** The replies that the network has not taken yet. */
    public long outputBytes() {
        return reply.buffer().length()
                + profile.heldStreamBytes
                + (deferredPushes == null ? 0L : deferredPushes.buffer().length())
                + (connection == null ? 0 : connection.pendingBytes());
    }

    /** What its buffers and its queued commands hold. */
    public long memoryBytes() {
        return input.capacity()
                + reply.buffer().array().length
                - reply.buffer().length()
                + outputBytes()
                + namedBytes
                - profile.heldStreamBytes
                + (transaction == null ? 0 : transaction.bytes());
    }

    /** Sends something that was not asked for. If the client's own command is running, it follows that reply. */
    public void push(Consumer<Reply> message) {
        if (closed) {
            return;
        }
        if (running && deferredPushes == null) {
            deferredPushes = new Reply();
            deferredPushes.useResp3(reply.isResp3());
        }
        pushing = true;
        try {
            message.accept(deferredPushes == null ? reply : deferredPushes);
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
        input.trim();
        if (!running && reply.buffer().isEmpty()) {
            reply.buffer().clear(IDLE_REPLY_BYTES);
        }
    }

    /** The heap that a channel, pattern or key takes in the tables that lead to and from a client. */
    static long weightOfName(Bytes name) {
        return name.length() + BYTES_PER_NAME;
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
