package dev.lapse.engine.client;

import dev.lapse.journal.Journal;
import dev.lapse.journal.JournalReader;
import java.util.ArrayList;
import java.util.List;

/**
 * Where changes are made safe and output leaves, at the end of each turn.
 *
 * <p>The <em>watermark</em> is the lowest position that the journal's readers have reached. Each client's {@link Outbox}
 * sends what depends on nothing beyond it. Readers do not depend on each other, and nor do senders, so the order in which
 * they are added means nothing.
 */
public final class CommitPoint {
    private final Journal journal;
    private final Clients clients;
    private final Waits waits;
    private final List<JournalReader> readers = new ArrayList<>();
    private final List<Runnable> senders = new ArrayList<>();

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

    public void commit() {
        long watermark = journal.position();
        for (int i = 0; i < readers.size(); i++) {
            watermark = Math.min(watermark, readers.get(i).catchUp());
            String refusal = readers.get(i).refusal();
            if (refusal != null) {
                clients.outboxes().withdrawAcknowledgements(refusal);
            }
        }
        senders.forEach(Runnable::run);
        waits.endThoseOver();
        clients.outboxes().release(watermark);
    }

    /** Whether a commit now would cost logged writes the sync that they could share with later ones. */
    boolean isCostly() {
        return !journal.log().pending().isEmpty();
    }
}
