package dev.lapse.engine.client;

import static java.util.Objects.requireNonNull;

import dev.lapse.engine.report.Stats;
import dev.lapse.journal.Journal;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;

/** The clients that have output, whether it is new or held until the watermark moves. */
final class Outboxes {
    private final Journal journal;
    private final Stats stats;
    private final Consumer<Client> afterSending;
    private final Queue<Client> fresh = new ArrayDeque<>();
    private final Set<Client> holding = new LinkedHashSet<>();
    private long lastWatermark;

    Outboxes(Journal journal, Stats stats, Consumer<Client> afterSending) {
        this.journal = journal;
        this.stats = stats;
        this.afterSending = afterSending;
    }

    void add(Client client) {
        if (!client.hasFreshOutput && client.connection() != null) {
            client.hasFreshOutput = true;
            fresh.add(client);
        }
    }

    void forget(Client client) {
        holding.remove(client);
    }

    boolean hasFreshOutput() {
        return !fresh.isEmpty();
    }

    /** A client whose command is still running has its turn at a later commit, here and in {@link #release}. */
    void withdrawAcknowledgements(String error) {
        reconsiderHeld();
        for (Client client : fresh) {
            for (int left = client.running ? 0 : client.outbox().withdrawAcknowledgements(journal, error);
                    left > 0;
                    left--) {
                stats.countError(error);
            }
        }
    }

    void release(long watermark) {
        if (watermark != lastWatermark) {
            reconsiderHeld();
        }
        lastWatermark = watermark;
        for (int left = fresh.size(); left > 0; left--) {
            Client client = fresh.remove();
            if (client.running) {
                fresh.add(client);
            } else if (!client.closed) {
                client.hasFreshOutput = false;
                send(client, watermark);
            }
        }
    }

    private void reconsiderHeld() {
        if (!holding.isEmpty()) {
            holding.forEach(this::add);
            holding.clear();
        }
    }

    private void send(Client client, long watermark) {
        long sentBytes = client.outbox().release(requireNonNull(client.connection()), journal, watermark);
        stats.outputBytes += sentBytes;
        stats.writes += sentBytes > 0 ? 1 : 0;
        if (client.outbox().isHolding()) {
            holding.add(client);
        }
        afterSending.accept(client);
    }
}
