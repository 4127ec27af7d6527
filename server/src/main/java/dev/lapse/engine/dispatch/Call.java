package dev.lapse.engine.dispatch;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Glob;
import dev.lapse.bytes.NoRoomException;
import dev.lapse.bytes.Numbers;
import dev.lapse.config.ServerSettings;
import dev.lapse.engine.Engine;
import dev.lapse.engine.client.Client;
import dev.lapse.engine.client.Suspension;
import dev.lapse.engine.memory.MemoryBudget;
import dev.lapse.engine.table.Command;
import dev.lapse.engine.table.Flag;
import dev.lapse.journal.Effect;
import dev.lapse.keyspace.Actor;
import dev.lapse.keyspace.Database;
import dev.lapse.keyspace.Keyspace;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Reply;
import dev.lapse.resp.Request;
import dev.lapse.value.Value;
import dev.lapse.value.string.StringValue;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * One run of a command: all that its handler needs. The engine reuses it, so neither it nor its arguments may be kept.
 *
 * <p>A handler checks everything, then changes the data, then replies. To fail it throws {@link ErrorReply}, which also
 * takes back whatever it had replied. If it changed data, the request itself goes to the log and the replicas, unless
 * it gave an {@link #effect} in its place.
 */
@SuppressWarnings("NullAway.Init") // The runner fills it in before each use.
public final class Call {
    /** What a copy of an element takes on the heap beyond its bytes, in a list or a map. */
    private static final int BYTES_PER_COPY = 160;

    private final Engine engine;

    Client client;
    Command command;
    Request request;
    boolean nested;
    boolean handling;
    long changesBefore;
    long editsBefore;
    boolean gaveEffects;
    boolean failed;
    int replyStart;
    boolean awaitsKeys;

    Blocking.@Nullable Waiter waiter;

    /** One bit for each of the first 64 words that must not be shown, the last bit standing for all the rest. */
    long secretWords;

    public Call(Engine engine) {
        this.engine = engine;
    }

    public Engine engine() {
        return engine;
    }

    public Keyspace keyspace() {
        return engine.keyspace();
    }

    public Client client() {
        return client;
    }

    public Command command() {
        return command;
    }

    public Request request() {
        return request;
    }

    public Database db() {
        return client.database();
    }

    public Reply reply() {
        return client.reply();
    }

    /** The size of what it has replied so far. */
    public int replyBytes() {
        return reply().buffer().length() - replyStart;
    }

    public long now() {
        return engine.keyspace().now();
    }

    public RandomGenerator random() {
        return engine.host().random();
    }

    /** The number of words, the command's name included. */
    public int count() {
        return request.count();
    }

    public Bytes arg(int index) {
        return request.word(index);
    }

    /** The first argument. */
    public Bytes key() {
        return request.word(1);
    }

    public List<Bytes> args(int from) {
        return args(from, count());
    }

    public List<Bytes> args(int from, int to) {
        return request.words().subList(from, to);
    }

    public long integer(int index) {
        long value = Numbers.parseLong(arg(index));
        if (value == Numbers.INVALID && !Numbers.isLong(arg(index))) {
            throw ErrorReply.notAnInteger();
        }
        return value;
    }

    /** An integer within bounds. Anything else gives this error. */
    public long integer(int index, long min, long max, String error) {
        long value = Numbers.parseLong(arg(index));
        if (value < min || value > max || !Numbers.isLong(arg(index))) {
            throw new ErrorReply(error);
        }
        return value;
    }

    /** An integer within bounds, with Redis's usual errors. */
    public long integer(int index, long min, long max) {
        long value = integer(index);
        if (value < min || value > max) {
            throw new ErrorReply("ERR value is out of range, value must between " + min + " and " + max);
        }
        return value;
    }

    /** An argument that is a glob pattern. */
    public Bytes pattern(int index) {
        if (Glob.isTooCostly(arg(index))) {
            throw new ErrorReply("ERR pattern too complex: between two stars, a part with wildcards may have at most "
                    + Glob.MAX_WILD_STRETCH + " characters");
        }
        return arg(index);
    }

    /** For a command that stores more than it is given: call it before any change. It may end the call with {@code -OOM}. */
    public void claimMemory(long bytes) {
        if (bytes >= MemoryBudget.NOTABLE_BYTES) {
            require(
                    wasAdmitted()
                            ? engine.reclaimer().mayGrowBy(bytes)
                            : engine.wholeUnits().hasRoomToGoOn(bytes, 0),
                    bytes);
        }
    }

    /** The same, before a string grows to this length. */
    public void claimLength(StringValue string, long length) {
        claimMemory(length - string.length());
    }

    /** The same, for a command that a full server runs although it adds a little, as setting a deadline does. */
    public void claimGrowth() {
        require(engine.wholeUnits().hasRoomToGoOn(0, 0), 1);
    }

    /** The same, for what a command holds on the heap while it runs. */
    public void claimWork(long bytes) {
        require(bytes < MemoryBudget.NOTABLE_BYTES || engine.budget().hasRoomToWork(bytes), bytes);
    }

    /** The same, before it copies up to so many of a collection's elements, and replies with them or passes them on. */
    public void claimWork(Value collection, long count) {
        claimWork(bytesToCopy(collection, count));
    }

    /** What that takes. A reply grows by copying, and is copied once more on its way out. */
    public static long bytesToCopy(Value collection, long count) {
        long copies = Math.min(count, collection.elementCount());
        long bytes = copies == 0 ? 0 : copies * (collection.memoryBytes() / collection.elementCount());
        require(bytes < Buffer.MAX_BYTES, bytes);
        return 4 * bytes + BYTES_PER_COPY * copies;
    }

    /** The longest string that it may make. What the primary or the log has decided is not for this node to limit. */
    public long maxStringBytes() {
        return keyspace().actor() == Actor.REPLAY
                ? Long.MAX_VALUE
                : engine.config().get(ServerSettings.PROTO_MAX_BULK_LEN);
    }

    /** A count, which may be zero. */
    public long positive(int index) {
        return integer(index, 0, Long.MAX_VALUE, "ERR value is out of range, must be positive");
    }

    /** A number that may be infinite, but is not NaN. */
    public double decimal(int index) {
        double value = Numbers.parseDouble(arg(index));
        if (Double.isNaN(value)) {
            throw ErrorReply.notAFloat();
        }
        return value;
    }

    /** As {@link #decimal(int)}, where anything else gives this error. */
    public double decimal(int index, String error) {
        double value = Numbers.parseDouble(arg(index));
        if (Double.isNaN(value)) {
            throw new ErrorReply(error);
        }
        return value;
    }

    /** Starts a command that goes to the log and the replicas in place of the request. There may be several. */
    public Effect effect(String name) {
        gaveEffects = true;
        return keyspace().journal().in(db().index()).add(name);
    }

    /** Keeps the request from the log and the replicas: the commands that it ran have spoken for themselves. */
    public void noEffect() {
        gaveEffects = true;
    }

    /** Replies with a push, which unlike a reply is sent under {@code CLIENT REPLY OFF} too. */
    public void confirm(Consumer<Reply> push) {
        if (client.session().isMuted()) {
            client.push(push);
        } else {
            push.accept(reply());
        }
    }

    /** Redis's error for a subcommand whose arguments make no sense. */
    public ErrorReply subcommandSyntaxError() {
        return new ErrorReply("ERR unknown subcommand or wrong number of arguments for '" + arg(1) + "'. Try "
                + arg(0).toString().toUpperCase(Locale.ROOT) + " HELP.");
    }

    /** Counts the call as failed, for a handler that has written its error itself. */
    public void markFailed() {
        failed = true;
    }

    /** Keeps a password out of {@code MONITOR} and the slow log. */
    public void keepSecret(int index) {
        secretWords |= 1L << Math.min(index, Long.SIZE - 1);
    }

    /** The same for this word and all that follow. */
    public void keepSecretFrom(int index) {
        secretWords |= -1L << Math.min(index, Long.SIZE - 1);
    }

    public boolean isSecret(int index) {
        return (secretWords >>> Math.min(index, Long.SIZE - 1) & 1) != 0;
    }

    /** An argument as it may be shown to others. */
    public Bytes shownArg(int index) {
        return isSecret(index) ? Bytes.of("(redacted)") : arg(index);
    }

    /** Whether it runs inside a transaction or a script. */
    public boolean isNested() {
        return nested;
    }

    /** False inside a transaction or a script, and for the primary's stream and the log. */
    public boolean mayWait() {
        return !nested && client.kind() == Client.Kind.NORMAL;
    }

    /** Whether it is being run again for a client that waits for keys. */
    public boolean isRetry() {
        return waiter != null;
    }

    /** For a call that {@linkplain #mayWait may wait}: leaves it without a reply until the suspension is resumed. */
    public Suspension suspend() {
        return client.suspend(0, null, () -> {});
    }

    /** Whether it comes straight from a client, and so has passed {@link Admission}. */
    boolean wasAdmitted() {
        return mayWait();
    }

    /** Whether its handler is running, and could still end with an error and leave no trace. */
    boolean mayBeRefused() {
        if (!handling || !(command.has(Flag.WRITE) || command.has(Flag.COMPOUND))) {
            return handling;
        }
        return keyspace().changes() == changesBefore
                && keyspace().memory().chunks().edits() == editsBefore
                && !(gaveEffects && command.has(Flag.WRITE));
    }

    private static void require(boolean fits, long bytes) {
        if (!fits) {
            throw new NoRoomException(bytes);
        }
    }
}
