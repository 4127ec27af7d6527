package dev.lapse.engine;

import dev.lapse.resp.Reply;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A command that has returned without its reply. Its client runs nothing else until it is resumed. */
public final class Suspension {
    private final Engine engine;
    private final Client client;
    private final @Nullable Consumer<Reply> timeoutReply;
    private final Runnable cleanUp;
    private final Timers.@Nullable Timer timer;
    private final boolean muted;
    private Runnable onFailure = () -> {};
    private boolean over;

    private Suspension(Call call, long timeoutMillis, @Nullable Consumer<Reply> timeoutReply, Runnable cleanUp) {
        this.engine = call.engine();
        this.client = call.client();
        this.muted = client.profile().isMuted();
        this.timeoutReply = timeoutReply;
        this.cleanUp = cleanUp;
        this.timer = timeoutMillis == 0 ? null : engine.timers().timeout(timeoutMillis, this::timeOut);
    }

    /** Suspends a call that {@linkplain Call#mayWait may wait} until its owner resumes it. */
    public static Suspension of(Call call) {
        return begin(new Suspension(call, 0, null, () -> {}));
    }

    /**
     * Suspends a call for at most a time, where 0 is for ever. {@code CLIENT UNBLOCK} can end it too. The clean-up runs
     * however it ends, also when the client goes away.
     */
    public static Suspension of(Call call, long timeoutMillis, Consumer<Reply> timeoutReply, Runnable cleanUp) {
        return begin(new Suspension(call, timeoutMillis, timeoutReply, cleanUp));
    }

    private static Suspension begin(Suspension suspension) {
        suspension.client.suspension = suspension;
        return suspension;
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
            answer(() -> reply.accept(client.reply()));
            engine.clients().hasOutput(client);
            engine.requests().wake(client);
        }
    }

    public void fail(String error) {
        resume(reply -> {
            onFailure.run();
            engine.dispatcher().replyWithError(client, error);
        });
    }

    /** For a node that has become a replica. It hangs up, since that is what makes a client look for the new primary. */
    public void failAsDemoted() {
        fail("UNBLOCKED force unblock from blocking operation, instance state changed (master -> replica?)");
        client.finish();
    }

    void onFailure(Runnable action) {
        onFailure = action;
    }

    public void timeOut() {
        if (timeoutReply != null) {
            resume(timeoutReply);
        }
    }

    /** Runs what writes the command's reply, and takes that back if the client had asked for none. */
    void answer(Runnable writing) {
        int mark = client.reply().buffer().length();
        writing.run();
        if (muted) {
            client.reply().buffer().truncate(mark);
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
