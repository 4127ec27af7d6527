package dev.lapse.engine.client;

import static java.util.Objects.requireNonNull;

import dev.lapse.journal.Journal;
import dev.lapse.journal.JournalReader;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;

/**
 * Where changes are made safe and output leaves, at the end of each turn.
 *
 * <p>The <em>watermark</em> is the lowest position that the journal's readers have reached. Each client's {@link Outbox}
 * sends what depends on nothing beyond it. Readers do not depend on each other, and nor do senders, so the order in which
 * they are added means nothing.
 */
public final class CommitPoint {
    private record Dependant(long position, Consumer<Boolean> outcome) {}

    private final Journal journal;
    private final Clients clients;
    private final Waits waits;
    private final List<JournalReader> readers = new ArrayList<>();
    private final List<Runnable> senders = new ArrayList<>();

    private final Queue<Dependant> dependants = new ArrayDeque<>();
    private long watermark;

    public CommitPoint(Journal journal, Clients clients, Waits waits) {
        this.journal = journal;
        this.clients = clients;
        this.waits = waits;
    }

    public void addReader(JournalReader reader) {
        readers.add(reader);
    }

    /** A sender runs once the readers have taken the new units, and tells others of them. It runs no command. */
    public void addSender(Runnable sender) {
        senders.add(sender);
    }

    /** Whether nothing that has happened so far can be undone. */
    public boolean isSafe() {
        return isSafeAt(journal.position());
    }

    public boolean isSafeAt(long position) {
        return watermark >= position;
    }

    /**
     * For output that has no outbox, or something else to say: a commit tells it true once all that has happened so far is
     * safe, or {@link #giveUp} tells it false.
     */
    public void whenSafe(Consumer<Boolean> outcome) {
        dependants.add(new Dependant(journal.runningPosition(), outcome));
    }

    /** The units beyond the watermark may be undone, so no client will hear of them. */
    public void giveUp() {
        clients.all().stream().filter(client -> client.outbox().isHolding()).forEach(clients::close);
        while (!dependants.isEmpty()) {
            dependants.remove().outcome().accept(false);
        }
    }

    /** For a sender that writes to the client's connection itself. Returns whether all that was ahead of it has left. */
    public boolean flush(Client client) {
        clients.stats.outputBytes += client.outbox().release(requireNonNull(client.connection()), journal, watermark);
        if (client.outbox().isHolding()) {
            clients.outboxes().add(client);
        }
        return !client.outbox().isHolding();
    }

    public void commit() {
        watermark = journal.position();
        for (int i = 0; i < readers.size(); i++) {
            watermark = Math.min(watermark, readers.get(i).catchUp());
            String refusal = readers.get(i).refusal();
            if (refusal != null) {
                clients.outboxes().withdrawAcknowledgements(refusal);
            }
        }
        senders.forEach(Runnable::run);
        waits.endThoseOver();
        while (!dependants.isEmpty() && isSafeAt(dependants.element().position())) {
            dependants.remove().outcome().accept(true);
        }
        clients.outboxes().release(watermark);
    }

    /** Whether a commit now would cost logged writes the sync that they could share with later ones. */
    boolean isCostly() {
        return !journal.log().pending().isEmpty();
    }
}
