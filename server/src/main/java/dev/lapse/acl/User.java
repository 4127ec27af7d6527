package dev.lapse.acl;

import dev.lapse.bytes.Bytes;
import dev.lapse.engine.client.Access;
import dev.lapse.engine.client.Client;
import dev.lapse.engine.pubsub.PubSub;
import dev.lapse.engine.table.Command;
import dev.lapse.engine.table.CommandTable;
import dev.lapse.resp.Reply;
import dev.lapse.resp.Request;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A user. Clients hold on to it, so a change of its rights reaches them at once. */
public final class User implements Access.Principal {
    private final Bytes name;
    private final Refusals refusals;
    private Rights rights;

    /** Spares such a user every check but this one. */
    private boolean unrestricted;

    User(Bytes name, Rights rights, Refusals refusals) {
        this.name = name;
        this.refusals = refusals;
        this.rights = rights;
        grant(rights);
    }

    Rights rights() {
        return rights;
    }

    void grant(Rights granted) {
        rights = granted;
        unrestricted = granted.anySelector(Selector::allowsEverything);
    }

    @Override
    public String name() {
        return name.toString();
    }

    @Override
    public void authorize(Client client, Command command, Request request) {
        if (!unrestricted) {
            Denial denial = checkAndRecord(client, Selection.of(client), Refusals.Context.of(client), command, request);
            if (denial != null) {
                throw denial.error(name(), command, request);
            }
            Selection.note(client, command, request);
        }
    }

    @Override
    public void authorizeQueued(Client client, Command command, Request request) {
        Denial denial = unrestricted
                ? null
                : checkAndRecord(client, client.database().index(), Refusals.Context.MULTI, command, request);
        if (denial != null) {
            throw denial.errorAtExec();
        }
    }

    private @Nullable Denial checkAndRecord(
            Client client, int database, Refusals.Context context, Command command, Request request) {
        Denial denial = rights.check(database, command, request);
        if (denial != null) {
            refusals.record(client, denial.reason(), context, denial.object(command, request), name);
        }
        return denial;
    }

    @Override
    public boolean permits(int database, Command command, Request request) {
        return unrestricted || rights.check(database, command, request) == null;
    }

    @Override
    public boolean mayReadEveryKey(int database, Command command, Request request) {
        return rights.anySelector(selector ->
                selector.keys.allowsReadingEverything() && selector.check(database, command, request) == null);
    }

    /** What {@code ACL DRYRUN} says against the request, or null if it is allowed. */
    public @Nullable String objection(int database, Command command, Request request) {
        Denial denial = rights.check(database, command, request);
        return denial == null ? null : denial.explain(name(), command, request);
    }

    /** Writes the reply of {@code ACL GETUSER}. */
    public void report(Reply reply) {
        rights.report(reply);
    }

    /** The user as a line of {@code ACL LIST} and of the ACL file. */
    public Bytes describe() {
        return Rules.bytes("user " + Rules.text(name) + " " + String.join(" ", rights.describe()));
    }

    /** The arguments of a {@code user} directive. */
    List<Bytes> declaration() {
        return Stream.concat(Stream.of(name), rights.describe().stream().map(Rules::bytes))
                .toList();
    }

    /** Whether it may still receive all that the client has signed up for. */
    boolean mayKeepListening(Client client, PubSub pubSub, CommandTable commands) {

        Command monitor = client.session().monitoring ? commands.named("monitor") : null;
        return (monitor == null
                        || permits(client.database().index(), monitor, Request.of(List.of(Bytes.of("monitor")))))
                && Stream.concat(pubSub.channels().of(client).stream(), pubSub.shardChannels().of(client).stream())
                        .allMatch(channel -> rights.anySelector(selector -> selector.channels.allowsChannel(channel)))
                && pubSub.patterns().of(client).stream()
                        .allMatch(pattern -> rights.anySelector(selector -> selector.channels.allowsPattern(pattern)));
    }
}
