package dev.lapse.command.insight;

import dev.lapse.command.client.ClientLine;
import dev.lapse.engine.Engine;
import dev.lapse.engine.client.Client;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.dispatch.CallObserver;
import dev.lapse.engine.table.Flag;
import dev.lapse.engine.table.Group;
import dev.lapse.resp.ErrorReply;
import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Set;

/** Shows every command to the clients that sent {@code MONITOR}. It listens only while there are any. */
public final class Monitors implements CallObserver {
    private final Engine engine;
    private final Set<Client> watching = new LinkedHashSet<>();

    private Monitors(Engine engine) {
        this.engine = engine;
    }

    public static void install(Engine engine) {
        Monitors monitors = new Monitors(engine);
        engine.clients().onReset(monitors::remove);
        engine.commands()
                .family(Group.SERVER)
                .administers("monitor", "Streams the commands that the server runs.", monitors::add)
                .anyTime();
    }

    /** A script is shown before the commands that it calls, and a blocking command before it waits. */
    @Override
    public void starting(Call call) {
        show(call);
    }

    /** Any other command is shown afterwards, once it has said which of its words are secret. */
    @Override
    public void completed(Call call, long elapsedNanos) {
        if (!CallObserver.hearsStartOf(call.command()) && !call.command().has(Flag.ADMIN)) {
            show(call);
        }
    }

    private void add(Call call) {
        if (!call.mayWait()) {
            throw new ErrorReply("ERR MONITOR isn't allowed for DENY BLOCKING client");
        }
        Client client = call.client();
        if (watching.isEmpty()) {
            engine.runner().observe(this);
        }
        if (watching.add(client)) {
            client.session().monitoring = true;
            // Once for each client, however often it starts again.
            client.attachment(Monitors.class, () -> {
                client.onClose(() -> remove(client));
                return this;
            });
            call.reply().ok();
        }
    }

    private void remove(Client client) {
        client.session().monitoring = false;
        if (watching.remove(client) && watching.isEmpty()) {
            engine.runner().stopObserving(this);
        }
    }

    private void show(Call call) {
        long micros = engine.keyspace().timeline().micros();
        String source = call.client().kind() == Client.Kind.SCRIPT ? "lua" : ClientLine.address(call.client());
        StringBuilder line = new StringBuilder(String.format(
                Locale.ROOT,
                "%d.%06d [%d %s]",
                micros / 1_000_000,
                micros % 1_000_000,
                call.db().index(),
                source));
        for (int i = 0; i < call.count(); i++) {
            line.append(' ').append(call.shownArg(i).quoted());
        }
        String text = line.toString();
        watching.forEach(client -> client.push(out -> out.status(text)));
    }
}
