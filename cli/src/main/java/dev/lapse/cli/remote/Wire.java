package dev.lapse.cli.remote;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Connection;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.DefaultJedisSocketFactory;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.exceptions.JedisException;

/**
 * One RESP2 connection that sends only what it is told to, so that it suits servers as old as Redis 3.0. Every failure
 * is a {@link WireException}. One thread uses it at a time.
 */
public final class Wire implements AutoCloseable {
    private static final int CONNECT_TIMEOUT_MILLIS = 5_000;
    private static final int REPLY_TIMEOUT_MILLIS = 20_000;

    private final Address address;
    private final Socket socket;
    private final Connection connection;

    private Wire(Address address, Socket socket) {
        this.address = address;
        this.socket = socket;
        this.connection = new Connection(() -> socket);
    }

    public static Wire open(Address address) {
        return open(address, REPLY_TIMEOUT_MILLIS);
    }

    /** With this long for each reply, where 0 is for ever. */
    public static Wire open(Address address, int replyMillis) {
        Wire wire;
        try {
            HostAndPort endpoint = new HostAndPort(address.host(), address.port());
            wire = new Wire(
                    address, new DefaultJedisSocketFactory(endpoint, settings(address, replyMillis)).createSocket());
        } catch (JedisException e) {
            throw new WireException("cannot connect to " + address + ": " + rootCause(e), false);
        }
        wire.logIn();
        return wire;
    }

    @SuppressWarnings("deprecation") // The successor of these setters reads key stores only, and Redis users have PEM.
    private static JedisClientConfig settings(Address address, int replyMillis) {
        SSLParameters checkHostName = new SSLParameters();
        checkHostName.setEndpointIdentificationAlgorithm("HTTPS");
        return DefaultJedisClientConfig.builder()
                .connectionTimeoutMillis(CONNECT_TIMEOUT_MILLIS)
                .socketTimeoutMillis(replyMillis)
                .ssl(address.tls() != null)
                .sslSocketFactory(address.tls())
                .sslParameters(checkHostName)
                .build();
    }

    private void logIn() {
        String user = address.user();
        String password = address.password();
        if (user == null && password == null) {
            return;
        }
        String secret = Objects.requireNonNullElse(password, "");
        try {
            call(user == null ? List.of("AUTH", secret) : List.of("AUTH", user, secret));
        } catch (WireException e) {
            close();
            // An error reply can quote the arguments of the command.
            String reply = e.getMessage();
            throw e.isRefusal() ? new WireException(reply.replaceFirst(",? with args.*", ""), false) : e;
        }
    }

    public Address address() {
        return address;
    }

    /** Returns a byte array, a Long, a list of replies, or null. Words are byte arrays or are sent as their text. */
    public @Nullable Object call(Object... words) {
        return call(List.of(words));
    }

    private @Nullable Object call(List<?> words) {
        return translating(words.get(0), () -> connection.executeCommand(arguments(words)));
    }

    /** As {@link #call}, but empty if the reply is nil or an error. */
    public Optional<Object> attempt(Object... words) {
        try {
            return Optional.ofNullable(call(words));
        } catch (WireException e) {
            if (!e.isRefusal()) {
                throw e;
            }
            return Optional.empty();
        }
    }

    public long number(Object... words) {
        return (Long) Objects.requireNonNull(call(words));
    }

    public List<?> list(Object... words) {
        return (List<?>) Objects.requireNonNull(call(words));
    }

    /** Sends the commands in one go and returns their replies. An error is thrown once all have been read. */
    public List<?> pipeline(List<? extends List<?>> commands) {
        if (commands.isEmpty()) {
            return List.of();
        }
        List<?> replies = translating("a pipeline", () -> {
            commands.forEach(words -> connection.sendCommand(arguments(words)));
            return connection.getMany(commands.size());
        });
        for (int i = 0; i < replies.size(); i++) {
            if (replies.get(i) instanceof JedisDataException error) {
                throw refusal(commands.get(i).get(0), error);
            }
        }
        return replies;
    }

    /** Waits for the next message of a subscription. */
    public List<?> receive() {
        return (List<?>) translating("a subscription", connection::getOne);
    }

    /** How long a reply may take from now on. One that takes longer ends the connection. */
    public void limitWait(long millis) {
        translating("a timeout", () -> {
            connection.setSoTimeout(Math.toIntExact(Math.max(1, millis)));
            return millis;
        });
    }

    /** Sends a command whose answer is not RESP, and gives up the connection's input to the caller. */
    public InputStream stream(String command) throws IOException {
        socket.getOutputStream().write((command + "\r\n").getBytes(UTF_8));
        return socket.getInputStream();
    }

    public Info info() {
        return new Info(text(call("INFO", "all")));
    }

    /** A reply of names and values in turn. */
    public static Map<String, String> fields(@Nullable Object reply) {
        List<?> words = (List<?>) Objects.requireNonNull(reply);
        Map<String, String> fields = new HashMap<>();
        for (int i = 0; i + 1 < words.size(); i += 2) {
            fields.put(text(words.get(i)), text(words.get(i + 1)));
        }
        return fields;
    }

    public long timeMicros() {
        List<?> time = list("TIME");
        return Long.parseLong(text(time.get(0))) * 1_000_000 + Long.parseLong(text(time.get(1)));
    }

    /** A string or integer reply as redis-cli would word it. */
    public static String text(@Nullable Object reply) {
        return reply instanceof byte[] bytes ? new String(bytes, UTF_8) : Objects.toString(reply, "nil");
    }

    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException ignored) {
            // Every reply that matters has been read.
        }
    }

    private static CommandArguments arguments(List<?> words) {
        CommandArguments arguments = new CommandArguments(() -> bytes(words.get(0)));
        words.subList(1, words.size()).forEach(word -> arguments.add(bytes(word)));
        return arguments;
    }

    private static byte[] bytes(Object word) {
        return word instanceof byte[] bytes ? bytes : word.toString().getBytes(UTF_8);
    }

    private <T> T translating(Object command, Supplier<T> exchange) {
        try {
            return exchange.get();
        } catch (JedisDataException e) {
            throw refusal(command, e);
        } catch (JedisException e) {
            throw new WireException("lost the connection to " + address + ": " + rootCause(e), false);
        }
    }

    private WireException refusal(Object command, JedisDataException error) {
        return new WireException(address + " refused " + command + ": " + error.getMessage(), true);
    }

    /** Jedis files the failure of each address that it tried as a suppressed exception. */
    private static String rootCause(Throwable failure) {
        Throwable deeper = failure.getSuppressed().length > 0 ? failure.getSuppressed()[0] : failure.getCause();
        return deeper == null ? String.valueOf(failure.getMessage()) : rootCause(deeper);
    }
}
