package dev.lapse.command.client;

import static java.util.stream.Collectors.joining;

import dev.lapse.bytes.Bytes;
import dev.lapse.command.Options;
import dev.lapse.engine.Call;
import dev.lapse.engine.Client;
import dev.lapse.resp.ErrorReply;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** {@code CLIENT LIST} and {@code CLIENT KILL}, which pick connections by their traits. */
final class ClientSelection {
    private ClientSelection() {}

    static void list(Call call) {
        Stream<Client> clients = connected(call);
        if (call.count() == 4 && call.arg(2).is("TYPE")) {
            clients = clients.filter(ofType(call.arg(3)));
        } else if (call.count() > 3 && call.arg(2).is("ID")) {
            clients = IntStream.range(3, call.count())
                    .mapToLong(index -> call.integer(index, Long.MIN_VALUE, Long.MAX_VALUE, "ERR Invalid client ID"))
                    .mapToObj(call.engine().clients()::withId)
                    .filter(Objects::nonNull);
        } else if (call.count() != 2) {
            throw ErrorReply.syntax();
        }
        call.reply()
                .verbatim(clients.map(client -> ClientLine.of(call.engine(), client) + "\n")
                        .collect(joining()));
    }

    static void kill(Call call) {
        if (call.count() == 3) {
            String address = call.arg(2).toString();
            if (close(call, client -> ClientLine.address(client).equals(address)) == 0) {
                throw new ErrorReply("ERR No such client");
            }
            call.reply().ok();
            return;
        }
        Predicate<Client> wanted = client -> true;
        boolean skipSelf = true;
        for (Options options = new Options(call, 2); options.hasMore(); ) {
            if (options.take("SKIPME", 1)) {
                Bytes answer = call.arg(options.value());
                skipSelf = answer.is("YES");
                if (!skipSelf && !answer.is("NO")) {
                    throw ErrorReply.syntax();
                }
            } else {
                wanted = wanted.and(filter(call, call.arg(options.value()), options.value()));
            }
        }
        call.reply().integer(close(call, skipSelf ? wanted.and(Predicate.not(call.client()::equals)) : wanted));
    }

    private static Predicate<Client> filter(Call call, Bytes trait, int index) {
        String text = call.arg(index).toString();
        if (trait.is("ID")) {
            long id = call.integer(index, 1, Long.MAX_VALUE, "ERR client-id should be greater than 0");
            return client -> client.id() == id;
        }
        if (trait.is("MAXAGE")) {
            long seconds =
                    call.integer(index, Long.MIN_VALUE, Long.MAX_VALUE, "ERR maxage is not an integer or out of range");
            if (seconds <= 0) {
                throw new ErrorReply("ERR maxage should be greater than 0");
            }
            return client -> ClientLine.secondsSince(call.engine(), client.profile().connectedNanos) >= seconds;
        }
        if (trait.is("USER")) {
            if (!call.engine().access().hasUser(text)) {
                throw new ErrorReply("ERR No such user '" + text + "'");
            }
            return client -> client.principal().name().equals(text);
        }
        if (trait.is("ADDR")) {
            return client -> ClientLine.address(client).equals(text);
        }
        if (trait.is("LADDR")) {
            return client -> ClientLine.localAddress(client).equals(text);
        }
        if (trait.is("TYPE")) {
            return ofType(call.arg(index));
        }
        throw ErrorReply.syntax();
    }

    private static Predicate<Client> ofType(Bytes type) {
        if (type.is("NORMAL") || type.is("PUBSUB")) {
            return client -> client.kind() == Client.Kind.NORMAL && client.isSubscribed() == type.is("PUBSUB");
        }
        if (type.is("REPLICA") || type.is("SLAVE")) {
            return client -> client.kind() == Client.Kind.REPLICA;
        }
        if (type.is("MASTER")) {
            return client -> client.kind() == Client.Kind.PRIMARY;
        }
        throw new ErrorReply("ERR Unknown client type '" + type + "'");
    }

    private static Stream<Client> connected(Call call) {
        return call.engine().clients().all().stream().filter(client -> !client.isClosed());
    }

    private static int close(Call call, Predicate<Client> wanted) {
        List<Client> doomed = connected(call).filter(wanted).toList();
        doomed.forEach(Client::close);
        return doomed.size();
    }
}
