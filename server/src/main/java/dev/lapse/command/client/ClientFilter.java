package dev.lapse.command.client;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Numbers;
import dev.lapse.command.Options;
import dev.lapse.engine.client.Client;
import dev.lapse.engine.client.Session;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.host.Connection;
import dev.lapse.resp.ErrorReply;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads the filters of {@code CLIENT LIST} and {@code CLIENT KILL}. A connection has to pass them all. */
final class ClientFilter {
    private static final String NOT = "NOT-";
    private static final List<String> NEGATABLE = List.of(
            "ID id [id ...]",
            "TYPE type",
            "USER name",
            "ADDR ip:port",
            "LADDR ip:port",
            "IP ip",
            "NAME name",
            "LIB-NAME name",
            "LIB-VER version",
            "DB db",
            "FLAGS flags",
            "CAPA letters");
    static final String USAGE = NEGATABLE.stream()
                    .map(filter -> "[" + filter.replaceFirst("\\S+", "$0|" + NOT + "$0") + "] ")
                    .collect(Collectors.joining())
            + "[MAXAGE seconds] [IDLE seconds] [SKIPME YES|NO]";

    /** Valkey's. No connection to Lapse has those that {@link ClientLine} leaves out. */
    private static final String FLAG_LETTERS = "OSMPxbtRBdcuAUreTIiEN";

    private final Call call;
    private final Options words;

    /** By keyword, since a filter that is given again replaces the earlier one. */
    private final Map<String, Predicate<Client>> tests = new HashMap<>();

    private final Map<String, Set<Long>> ids = new HashMap<>();

    private ClientFilter(Call call) {
        this.call = call;
        this.words = new Options(call, 2);
    }

    static Predicate<Client> read(Call call, boolean skipsCaller) {
        ClientFilter filter = new ClientFilter(call);
        filter.tests.put("SKIPME", filter.skipping(skipsCaller));
        while (filter.words.hasMore()) {
            filter.readOne();
        }
        return client -> filter.tests.values().stream().allMatch(test -> test.test(client));
    }

    private void readOne() {
        String keyword = call.arg(words.value()).toString().toUpperCase(Locale.ROOT);
        int index = words.value();
        tests.put(
                keyword,
                switch (keyword) {
                    case "SKIPME" -> skipping(Options.either(call.arg(index), "YES", "NO"));
                    case "MAXAGE" -> forAtLeast("maxage", index, session -> session.connectedNanos);
                    case "IDLE" -> forAtLeast("idle", index, session -> session.activeNanos);
                    default ->
                        keyword.startsWith(NOT)
                                ? having(keyword, keyword.substring(NOT.length()), index)
                                        .negate()
                                : having(keyword, keyword, index);
                });
    }

    private Predicate<Client> having(String keyword, String trait, int index) {
        Bytes value = call.arg(index);
        String text = value.toString();
        String place = trait.equals(keyword) ? "provided" : keyword;
        return switch (trait) {
            case "ID" -> withId(ids.computeIfAbsent(keyword, absent -> new HashSet<>()), index);
            case "TYPE" -> ofType(value);
            case "USER" -> ofUser(text);
            case "ADDR" -> client -> ClientLine.address(client).equals(text);
            case "LADDR" -> client -> ClientLine.localAddress(client).equals(text);
            case "IP" -> client -> comesFrom(client.connection(), text);
            case "NAME" -> client -> value.equals(client.session().name);
            case "LIB-NAME" -> client -> !value.isEmpty() && value.equals(client.session().libraryName);
            case "LIB-VER" -> client -> !value.isEmpty() && value.equals(client.session().libraryVersion);
            case "DB" -> inDatabase(keyword, index);
            case "FLAGS" ->
                withLetters(
                        text,
                        FLAG_LETTERS,
                        "flags found in the " + place,
                        client -> ClientLine.flags(call.engine(), client));
            case "CAPA" ->
                withLetters(
                        text,
                        "r",
                        "capa found in the " + place,
                        client -> client.session().followsRedirects ? "r" : "");
            default -> throw ErrorReply.syntax();
        };
    }

    private Predicate<Client> skipping(boolean skipsCaller) {
        return client -> !skipsCaller || !client.equals(call.client());
    }

    private Predicate<Client> forAtLeast(String name, int index, ToLongFunction<Session> sinceNanos) {
        long seconds = call.integer(
                index, Long.MIN_VALUE, Long.MAX_VALUE, "ERR " + name + " is not an integer or out of range");
        if (seconds <= 0) {
            throw new ErrorReply("ERR " + name + " should be greater than 0");
        }
        return client -> ClientLine.secondsSince(call.engine(), sinceNanos.applyAsLong(client.session())) >= seconds;
    }

    private Predicate<Client> withId(Set<Long> wanted, int first) {
        wanted.add(id(first));
        while (words.hasMore() && Numbers.isLong(call.arg(words.position()))) {
            wanted.add(id(words.value()));
        }
        return client -> wanted.contains(client.id());
    }

    private long id(int index) {
        return call.integer(index, 1, Long.MAX_VALUE, "ERR client-id should be greater than 0");
    }

    private static Predicate<Client> ofType(Bytes type) {
        if (type.is("NORMAL") || type.is("PUBSUB")) {
            return client -> client.kind() == Client.Kind.NORMAL && client.isSubscribed() == type.is("PUBSUB");
        }
        if (type.is("REPLICA") || type.is("SLAVE")) {
            return client -> client.kind() == Client.Kind.REPLICA;
        }
        if (type.is("MASTER") || type.is("PRIMARY")) {
            return client -> client.kind() == Client.Kind.PRIMARY;
        }
        throw new ErrorReply("ERR Unknown client type '" + type + "'");
    }

    private Predicate<Client> ofUser(String name) {
        if (!call.engine().clients().access().hasUser(name)) {
            throw new ErrorReply("ERR No such user '" + name + "'");
        }
        return client -> client.principal().name().equals(name);
    }

    private static boolean comesFrom(@Nullable Connection connection, String ip) {
        return connection != null
                && !connection.remote().isUnixSocket()
                && connection.remote().host().equals(ip);
    }

    private Predicate<Client> inDatabase(String keyword, int index) {
        long number = call.integer(
                index, Integer.MIN_VALUE, Integer.MAX_VALUE, "ERR " + keyword + " is not an integer or out of range");
        int last = call.keyspace().databaseCount() - 1;
        if (number < 0 || number > last) {
            throw new ErrorReply("ERR " + keyword + " number should be between 0 and " + last);
        }
        return client -> client.database().index() == number;
    }

    private static Predicate<Client> withLetters(
            String wanted, String known, String complaint, Function<Client, String> lettersOf) {
        if (!containsAll(known, wanted)) {
            throw new ErrorReply("ERR Unknown " + complaint + " filter: " + wanted);
        }
        return client -> containsAll(lettersOf.apply(client), wanted);
    }

    private static boolean containsAll(String letters, String wanted) {
        return wanted.chars().allMatch(letter -> letters.indexOf(letter) >= 0);
    }
}
