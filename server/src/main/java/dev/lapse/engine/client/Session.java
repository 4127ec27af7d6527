package dev.lapse.engine.client;

import dev.lapse.bytes.Bytes;
import dev.lapse.engine.table.Command;
import dev.lapse.keyspace.Database;
import org.jspecify.annotations.Nullable;

/** What a client has chosen or been given by its commands, as opposed to the bytes on its connection. */
public final class Session {
    public @Nullable Bytes name;
    public Bytes libraryName = Bytes.EMPTY;
    public Bytes libraryVersion = Bytes.EMPTY;
    public boolean noEvict;
    public boolean noTouch;
    public boolean monitoring;
    /** It has said that it goes to the primary when a replica tells it to. */
    public boolean followsRedirects;
    /** Such a client wants a replica to serve its reads all the same. */
    public boolean readsFromReplica;

    /** It asks a member about the quorum, as of a Sentinel, so it does not care whether that is the primary. */
    public boolean watchesQuorum;

    /** The running command has been let in though the server cannot vouch for its data. */
    public boolean dataIsUnknown;

    public boolean repliesOff;
    /** How many commands, the running one included, go unanswered. */
    public int repliesToSkip;

    public long connectedNanos;
    public long activeNanos;
    public @Nullable Command lastCommand;
    /** The first error since this was cleared, for a client whose replies no one reads. */
    public @Nullable String firstError;
    /** Where the journal stood after its last command, for {@code WAITAOF}. */
    public long journalPosition;
    /** The same place as replicas count it, for {@code WAIT}. */
    public long replicationOffset;

    Database database;
    Access.Principal principal = Access.UNRESTRICTED;
    boolean authenticated = true;

    @Nullable
    Transaction transaction;

    int subscriptions;

    Session(Database database, long nowNanos) {
        this.database = database;
        this.connectedNanos = nowNanos;
        this.activeNanos = nowNanos;
    }

    /** Whether the running command goes unanswered. */
    public boolean isMuted() {
        return repliesOff || repliesToSkip > 0;
    }

    void reset(Database first) {
        database = first;
        transaction = null;
        name = null;
        noEvict = false;
        noTouch = false;
        readsFromReplica = false;
        repliesOff = false;
        repliesToSkip = 0;
    }
}
