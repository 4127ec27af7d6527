package dev.lapse.replication.stream;

import dev.lapse.bytes.Bytes;
import dev.lapse.config.Config;
import dev.lapse.config.ReplicationSettings;
import dev.lapse.engine.report.Info;
import dev.lapse.journal.EffectStream;
import dev.lapse.keyspace.Keyspace;
import dev.lapse.loop.Host;
import dev.lapse.persistence.ReplicationPosition;
import org.jspecify.annotations.Nullable;

/**
 * Which stream the data is the result of, and how much of it.
 *
 * <p>An id and an offset name one state of the data, on every node. So whenever this node could write other bytes than
 * another node has under the same id, it takes a new id, and remembers the former one with the offset up to which the
 * two agree. On a primary the stream's bytes are its effects. On a replica they are its primary's, untouched.
 * In a quorum they join the backlog once they are committed, so all members have the same under the quorum's id.
 */
public final class History {
    private static final String NO_ID = "0".repeat(40);

    private final Host host;
    private final Config config;
    private final EffectStream effects;
    private final Backlog backlog = new Backlog();
    private Runnable onNewId = () -> {};
    private String id;
    private String formerId = NO_ID;
    private long forkOffset = -1;
    private long brokenAt = -1;
    private int database;

    /** False while changes are not being recorded, and so no one can resume from here. */
    private boolean kept;

    History(Keyspace keyspace, Host host, Config config) {
        this.host = host;
        this.config = config;
        this.effects = keyspace.journal().replicas();
        this.id = host.randomId();
    }

    public void onNewId(Runnable action) {
        onNewId = action;
    }

    public String id() {
        return id;
    }

    public long offset() {
        return effects.isOpen()
                ? effects.position()
                : backlog.end() + effects.pending().length();
    }

    public Backlog backlog() {
        return backlog;
    }

    public boolean isKept() {
        return kept;
    }

    public @Nullable ReplicationPosition position() {
        return kept ? new ReplicationPosition(id, offset(), effects.isOpen() ? effects.selected() : database) : null;
    }

    /** Whether a replica that has this much of that stream can be sent just the rest. */
    public boolean canResume(String streamId, long offset) {
        boolean shared = streamId.equalsIgnoreCase(id) || (streamId.equalsIgnoreCase(formerId) && offset <= forkOffset);
        return kept && shared && offset > brokenAt && offset >= backlog.start() && offset <= offset();
    }

    /** Records this node's own effects from here on. The next one names its database, for a reader that starts here. */
    public void recordEffects() {
        kept = true;
        effects.open(offset());
    }

    /** From here on the stream's bytes come from a primary. */
    public void stopRecordingEffects() {
        if (effects.isOpen()) {
            database = Math.max(0, effects.selected());
            effects.close();
        }
    }

    /** Adds a command that is no effect, such as a ping. A replica adds nothing of its own. */
    public void addOwn(Bytes command) {
        if (effects.isOpen()) {
            effects.pending().put(command);
        }
    }

    /** Moves the effects so far into the backlog. */
    public void collectEffects() {
        if (!effects.pending().isEmpty()) {
            backlog.append(effects.pending().view());
            effects.drained();
        }
    }

    /** Adds whole commands that came from the primary and have been applied. */
    public void addApplied(Bytes commands, int selectedDatabase) {
        backlog.append(commands);
        database = selectedDatabase;
    }

    /** The data has been replaced with that of this position. */
    public void restartAt(ReplicationPosition position) {
        discardBefore(position.offset());
        database = position.database();
        kept = true;
        rename(position.id());
    }

    /** The stream goes on under another id. Those who know only the present one can resume up to here. */
    public void forkAs(String newId) {
        formerId = id;
        forkOffset = offset();
        rename(newId);
    }

    /** The data has changed at this offset in a way that the stream does not tell, so no one who is short of it can go on. */
    public void breakAt(long offset) {
        brokenAt = offset;
        onNewId.run();
    }

    /** The data is, or is about to be, no stream's result. */
    public void forget() {
        stopRecordingEffects();
        discardBefore(offset());
        kept = false;
        rename(host.randomId());
    }

    public void describe(Info.Fields fields) {
        fields.add("master_replid", id)
                .add("master_replid2", formerId)
                .add("master_repl_offset", offset())
                .add("second_repl_offset", forkOffset < 0 ? -1 : forkOffset + 1)
                .add("repl_backlog_active", kept)
                .add("repl_backlog_size", config.get(ReplicationSettings.REPL_BACKLOG_SIZE))
                .add("repl_backlog_first_byte_offset", kept ? backlog.start() + 1 : 0)
                .add("repl_backlog_histlen", offset() - backlog.start());
    }

    private void discardBefore(long offset) {
        effects.drained();
        backlog.restartAt(offset);
        formerId = NO_ID;
        forkOffset = -1;
    }

    private void rename(String newId) {
        id = newId;
        onNewId.run();
    }
}
