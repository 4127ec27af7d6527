package dev.lapse.quorum;

import static java.util.Objects.requireNonNull;

import dev.lapse.engine.client.Client;
import dev.lapse.engine.client.Clients;
import dev.lapse.engine.client.Pause;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Closes a client whose waits add up to three seconds. Each wait has a limit of its own, but one request can meet several:
 * for a read index, then for a handover, and then for a commit if this member has become the primary meanwhile. On a
 * primary it can wait for the entry ahead, and then for its own.
 */
final class Latecomers {
    private static final int MAX_BEATS = 28;

    /** How long a client has gone without output since it was put off. */
    private static final class Silence {
        final long sentBytes;
        int beats;

        Silence(long sentBytes) {
            this.sentBytes = sentBytes;
        }
    }

    private final Clients clients;
    private final Pause pause;
    private final Map<Client, Silence> silences = new LinkedHashMap<>();

    Latecomers(Clients clients, Pause pause) {
        this.clients = clients;
        this.pause = pause;
    }

    /**
     * Call it in each beat.
     *
     * @param putsOff whether it is the quorum that holds requests back now, as a primary that serves does not
     * @param hasBulk whether more than one entry's worth is uncommitted, which may take as long as it makes progress
     */
    void beat(boolean putsOff, boolean hasBulk) {
        silences.entrySet().removeIf(silence -> isOver(silence.getKey(), silence.getValue()));
        if (pause.isFor(Pause.Reason.CLIENT_COMMAND)) {
            silences.clear();
        } else {
            for (Client client : clients.all()) {
                boolean waits = (putsOff && client.isHeld())
                        || (!hasBulk && client.outbox().isHolding());
                if (waits && client.kind() == Client.Kind.NORMAL) {
                    silences.computeIfAbsent(
                            client, held -> new Silence(held.outbox().sentBytes()));
                }
            }
        }
        for (Client client : List.copyOf(silences.keySet())) {
            if (isWaiting(client) && ++requireNonNull(silences.get(client)).beats >= MAX_BEATS) {
                clients.close(client);
            }
        }
    }

    private static boolean isOver(Client client, Silence silence) {
        return client.isClosed()
                || client.outbox().sentBytes() != silence.sentBytes
                || (!isWaiting(client) && client.suspension() == null);
    }

    /** The time that it spends in a blocking command is its own choice. */
    private static boolean isWaiting(Client client) {
        return client.isHeld() || client.outbox().isHolding();
    }
}
