package dev.lapse.engine.dispatch;

import dev.lapse.engine.client.Client;
import dev.lapse.engine.table.Command;
import dev.lapse.engine.table.Flag;

/** Hears of each command once it has run, also inside transactions and scripts. */
public interface CallObserver {
    /** Whether {@link #starting} is called for it: it runs other commands, or it may wait. */
    static boolean hearsStartOf(Command command) {
        return command.has(Flag.SKIP_MONITOR) || command.has(Flag.BLOCKING);
    }

    /** Not called again when a blocked command is tried anew. */
    default void starting(Call call) {}

    void completed(Call call, long elapsedNanos);

    /** In place of {@link #completed}: the client's request was refused, or its wait for keys ended with nothing. */
    default void gaveUp(Client client) {}
}
