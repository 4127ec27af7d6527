package dev.lapse.command.client;

import static java.util.stream.Collectors.joining;

import dev.lapse.bytes.Numbers;
import dev.lapse.engine.client.Client;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.resp.ErrorReply;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** {@code CLIENT LIST} and {@code CLIENT KILL}. */
final class ClientSelection {
    private ClientSelection() {}

    static void list(Call call) {
        Stream<Client> clients = isListOfIds(call)
                ? IntStream.range(3, call.count())
                        .mapToLong(
                                index -> call.integer(index, Long.MIN_VALUE, Long.MAX_VALUE, "ERR Invalid client ID"))
                        .mapToObj(call.engine().clients()::withId)
                        .filter(Objects::nonNull)
                : connected(call).filter(ClientFilter.read(call, false));
        call.reply()
                .verbatim(clients.map(client -> ClientLine.of(call.engine(), client) + "\n")
                        .collect(joining()));
    }

    /** Redis's form, which answers in the order of the ids. Another filter would add a keyword and a value to an id. */
    private static boolean isListOfIds(Call call) {
        return call.count() > 3
                && call.arg(2).is("ID")
                && (call.count() < 6 || call.args(3).stream().allMatch(Numbers::isLong));
    }

    static void kill(Call call) {
        if (call.count() > 3) {
            call.reply().integer(close(call, ClientFilter.read(call, true)));
            return;
        }
        String address = call.arg(2).toString();
        if (close(call, client -> ClientLine.address(client).equals(address)) == 0) {
            throw new ErrorReply("ERR No such client");
        }
        call.reply().ok();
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
