package dev.lapse.cluster;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import dev.lapse.config.AccessSettings;
import dev.lapse.config.Config;
import dev.lapse.config.MemberAddress;
import dev.lapse.config.ReplicationSettings;
import dev.lapse.host.Clock;
import dev.lapse.host.Connection;
import dev.lapse.host.Endpoint;
import dev.lapse.loop.Host;
import dev.lapse.resp.ProtocolException;
import dev.lapse.resp.Reply;
import dev.lapse.resp.Request;
import dev.lapse.resp.RequestReader;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A client's connection to a member of a shard. Answers come in order, between commands, and each question gets one. */
final class ShardLink implements Connection.Listener {
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(3);
    private static final int MAX_LINE_BYTES = 4096;
    private static final String NOT_REDIS = "it does not speak the Redis protocol";

    /** An error or a lost connection, or else the strings of an array. Any other reply has none. */
    record Answer(@Nullable String error, List<String> words) {}

    final MemberAddress member;
    private final Clock clock;
    private final Connection connection;
    private final RequestReader input = new RequestReader();
    private final Queue<Consumer<Answer>> awaited = new ArrayDeque<>();
    private @Nullable String loss;
    private long heardNanos;

    /** Shards log in to each other as replicas do, or else with their own password. */
    ShardLink(Host host, Config config, MemberAddress member) {
        this.member = member;
        this.clock = host.clock();
        boolean withTls = config.get(AccessSettings.TLS_CLUSTER) || config.get(AccessSettings.TLS_REPLICATION);
        connection = host.network().connect(new Endpoint(member.host(), member.port()), withTls, this);
        Bytes given = config.get(ReplicationSettings.MASTERAUTH);
        Bytes password = given.isEmpty() ? config.get(AccessSettings.REQUIREPASS) : given;
        String user = config.get(ReplicationSettings.MASTERUSER);
        if (!password.isEmpty()) {
            ask(
                    answer -> loss = answer.error() == null ? loss : answer.error(),
                    "AUTH",
                    user.isEmpty() ? "default" : user,
                    password);
        }
    }

    boolean isLost() {
        return loss != null;
    }

    long unsentBytes() {
        return connection.pendingBytes();
    }

    void ask(Consumer<Answer> answer, Object... words) {
        heardNanos = awaited.isEmpty() ? clock.nanos() : heardNanos;
        awaited.add(answer);
        Buffer encoded = new Reply()
                .bulks(Stream.of(words)
                        .map(word -> word instanceof Bytes bytes ? bytes : Bytes.of(word.toString()))
                        .toList())
                .buffer();
        connection.write(encoded.array(), 0, encoded.length());
    }

    /** Hands over the answers that have come. */
    void poll() {
        for (Answer answer = next(); answer != null; answer = next()) {
            awaited.remove().accept(answer);
        }
        if (loss == null && !awaited.isEmpty() && clock.nanos() - heardNanos > PATIENCE_NANOS) {
            loss = "it does not answer";
        }
        if (loss != null) {
            connection.close();
            while (!awaited.isEmpty()) {
                awaited.remove().accept(new Answer(member.name() + ": " + loss, List.of()));
            }
        }
    }

    /** No more answers come. */
    void close() {
        loss = "it was closed";
        awaited.clear();
        connection.close();
    }

    @Override
    public void received(ByteBuffer data) {
        heardNanos = clock.nanos();
        input.append(data);
    }

    @Override
    public void closed(String reason) {
        loss = loss == null ? reason : loss;
    }

    private @Nullable Answer next() {
        input.compact();
        Bytes unread = input.bytes(input.position(), input.position() + input.unreadBytes());
        if (awaited.isEmpty() || unread.isEmpty()) {
            return null;
        }
        try {
            return unread.at(0) == '*' ? nextArray() : nextLine(unread);
        } catch (ProtocolException e) {
            loss = NOT_REDIS;
            return null;
        }
    }

    private @Nullable Answer nextArray() throws ProtocolException {
        Request words = new Request();
        return input.next(words, RequestReader.Limits.NONE)
                ? new Answer(null, words.words().stream().map(Bytes::toString).toList())
                : null;
    }

    private @Nullable Answer nextLine(Bytes unread) {
        int end = unread.find('\n', 0);
        if (end > MAX_LINE_BYTES) {
            loss = NOT_REDIS;
            return null;
        }
        if (end == unread.length()) {
            return null;
        }
        input.seek(input.position() + end + 1);
        return new Answer(unread.at(0) == '-' ? unread.slice(1, end).toString().strip() : null, List.of());
    }
}
