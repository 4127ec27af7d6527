package dev.lapse.engine.client;

import dev.lapse.engine.table.Command;
import dev.lapse.engine.table.Flag;
import dev.lapse.loop.Timers;
import dev.lapse.resp.Reply;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A command that has returned without its reply. Its client runs nothing else until it is resumed. */
public final class Suspension {
    private final Clients clients;
    private final Client client;
    private final @Nullable Consumer<Reply> timeoutReply;
    private final Runnable cleanUp;
    private final Timers.@Nullable Timer timer;
    private final boolean muted;
    private Runnable onFailure = () -> {};
    private boolean over;

    Suspension(
            Client client,
            Clients clients,
            long timeoutMillis,
            @Nullable Consumer<Reply> timeoutReply,
            Runnable cleanUp) {
        this.client = client;
        this.clients = clients;
        this.muted = client.session().isMuted();
        this.timeoutReply = timeoutReply;
        this.cleanUp = cleanUp;
        this.timer = timeoutMillis == 0 ? null : clients.timers.timeout(timeoutMillis, this::timeOut);
    }

    public boolean hasTimeout() {
        return timer != null;
    }

    /** Whether it may be ended early, by {@link #timeOut} or {@link #fail}. */
    public boolean isInterruptible() {
        return timeoutReply != null;
    }

    /** Sends the reply and lets the client go on. It does nothing if the wait is already over. */
    public void resume(Consumer<Reply> reply) {
        if (!over) {
            abandon();
            int mark = client.outbox().mark();
            reply.accept(client.reply());
            takeBackIfMuted(mark);
            Command command = client.session().lastCommand;
            if (command == null || Flag.tellOfData(command.flags())) {
                client.outbox().noteDependence();
            }
            clients.hasOutput(client);
            client.wake();
        }
    }

    public void fail(String error) {
        resume(reply -> {
            onFailure.run();
            client.replyWithError(error);
        });
    }

    /** For a node that has become a replica. It hangs up, since that is what makes a client look for the new primary. */
    public void failAsDemoted() {
        fail("UNBLOCKED force unblock from blocking operation, instance state changed (master -> replica?)");
        client.finish();
    }

    public void onFailure(Runnable action) {
        onFailure = action;
    }

    public void timeOut() {
        if (timeoutReply != null) {
            resume(timeoutReply);
        }
    }

    /** Takes back the command's reply, which starts at this mark, if the client had asked for none. */
    public void takeBackIfMuted(int mark) {
        if (muted) {
            client.outbox().takeBack(mark);
        }
    }

    void abandon() {
        over = true;
        client.suspension = null;
        if (timer != null) {
            timer.cancel();
        }
        cleanUp.run();
    }
}
