package dev.lapse.keyspace;

import static dev.lapse.store.RecordStore.NONE;

import dev.lapse.bytes.Bytes;
import dev.lapse.config.EventClass;
import dev.lapse.keyspace.contents.DatabaseContents;
import dev.lapse.keyspace.contents.Entry;
import dev.lapse.keyspace.eviction.Recency;
import dev.lapse.keyspace.expiry.Gate;
import dev.lapse.keyspace.query.Listing;
import dev.lapse.keyspace.query.ReportedCounts;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Reply;
import dev.lapse.resp.Request;
import dev.lapse.store.KeyCounters;
import dev.lapse.store.RecordStore;
import dev.lapse.value.Value;
import dev.lapse.value.ValueType;
import dev.lapse.value.hash.HashValue;
import dev.lapse.value.string.StringValue;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One numbered database, as commands use it. Every lookup passes the {@link Gate}, so a command never meets a dead key
 * and never compares a deadline.
 *
 * <p>To change a value, {@link #edit} it and then {@link #save} it: a small value is a copy until it is saved. Two
 * lookups of one key may give two copies, so a command whose source is also its destination opens it once.
 */
public final class Database {
    public static final long NEVER = RecordStore.NEVER;

    /** In place of a deadline: the key keeps the one that it has. */
    public static final long KEEP_DEADLINE = -1;

    public DatabaseContents contents;

    /** Only while slots move. */
    public @Nullable Annex annex;

    private final Keyspace keyspace;
    private final Gate gate;
    private final int index;
    private Entry cursor;

    Database(Keyspace keyspace, int index, DatabaseContents contents) {
        this.keyspace = keyspace;
        this.gate = keyspace.gate;
        this.index = index;
        this.contents = contents;
        this.cursor = new Entry(contents, index);
    }

    public int index() {
        return index;
    }

    public ReportedCounts counts() {
        return new ReportedCounts(keyspace, this);
    }

    public Listing listing() {
        return new Listing(keyspace, this);
    }

    // Reading. These count as a hit or a miss.

    /** The value, to read only. Throws WRONGTYPE if the key holds another type. */
    public <V extends Value> @Nullable V read(Bytes key, ValueType<V> type) {
        int ref = findToRead(key, true);
        return ref == NONE ? null : open(ref, type);
    }

    /** As {@link #read}, with an empty value for an absent key. */
    public <V extends Value> V readOrEmpty(Bytes key, ValueType<V> type) {
        V value = read(key, type);
        return value == null ? create(type) : value;
    }

    /** The value whatever its type, to read only. */
    public @Nullable Value readAny(Bytes key) {
        int ref = findToRead(key, true);
        return ref == NONE ? null : gate.open(this, ref);
    }

    /** A string's bytes, borrowed until this database is next used. Throws WRONGTYPE. */
    public @Nullable Bytes readString(Bytes key) {
        return string(findToRead(key, true));
    }

    /** Replies with a string or nil, and returns whether there was one. Throws WRONGTYPE. */
    public boolean replyWithString(Bytes key, Reply reply) {
        int ref = findToRead(key, true);
        if (ref == NONE) {
            reply.nil();
            return false;
        }
        requireType(ref, ValueType.STRING);
        if (contents.store.isLarge(ref)) {
            StringValue string = (StringValue) contents.value(ref);
            string.replyWith(0, string.length(), reply);
        } else {
            int at = reply.reserveBulk(contents.store.payloadLength(ref));
            contents.store.copyPayload(ref, reply.buffer().array(), at);
        }
        return true;
    }

    /** The facts about a key, until this database is next used. It does not count as an access for eviction. */
    public @Nullable Entry inspect(Bytes key) {
        int ref = findToRead(key, false);
        return ref == NONE ? null : entry(ref);
    }

    /** The type of a live key. It removes nothing and counts as nothing, so observers may ask. */
    public @Nullable ValueType<?> peekType(Bytes key) {
        int ref = locate(key);
        return ref == NONE || isDead(ref) ? null : contents.type(ref);
    }

    /** As {@link #peekType}, for the value, to read only. */
    public @Nullable Value peek(Bytes key) {
        return peekType(key) == null ? null : gate.open(this, contents.store.find(key));
    }

    /** Whether the key is stored, dead or alive, and no client of this replica has written it. */
    public boolean isAsReplicated(Bytes key) {
        int ref = contents.store.find(key);
        return ref != NONE && !contents.isLocal(ref);
    }

    // Looking before a write.

    public boolean existsForWrite(Bytes key) {
        return findToWrite(key) != NONE;
    }

    /** As {@link #inspect}, for a key that the command may go on to write. */
    public @Nullable Entry inspectForWrite(Bytes key) {
        int ref = findToWrite(key);
        return ref == NONE ? null : entry(ref);
    }

    /** As {@link #readString}, for a key that the command may go on to write. */
    public @Nullable Bytes readStringForWrite(Bytes key) {
        return string(findToWrite(key));
    }

    /** The value, to change and then {@link #save}. Throws WRONGTYPE. */
    public <V extends Value> @Nullable V edit(Bytes key, ValueType<V> type) {
        int ref = findToWrite(key);
        if (ref == NONE) {
            return null;
        }
        contents.beforeWrite(ref, key);
        return open(ref, type);
    }

    /** As {@link #edit}, with a new empty value for an absent key. The key exists only once it is saved. */
    public <V extends Value> V editOrCreate(Bytes key, ValueType<V> type) {
        V value = edit(key, type);
        return value == null ? create(type) : value;
    }

    /** An empty value that belongs to no key. It is freed when the command ends, unless it has been stored. */
    public <V extends Value> V create(ValueType<V> type) {
        return type.create(keyspace.memory().chunks());
    }

    /** As {@link #editOrCreate}, for a hash of which the command uses only fields that its request names. */
    public HashValue editFields(Bytes key, Request request) {
        int found = findToWrite(key);
        if (found == NONE) {
            return create(ValueType.HASH);
        }
        int ref = gate.withoutDeadFieldsNamed(this, found, key, request);
        contents.beforeWrite(ref, key);
        return open(ref, ValueType.HASH);
    }

    // Writing. Each tells the watchers and marks the command as one that changed something.

    /** Stores an edited value and announces the event. If the value is exhausted the key goes, with a {@code del}. */
    public void save(Bytes key, Value value, EventClass eventClass, String event) {
        boolean removed = store(key, value);
        announce(eventClass, event, key);
        if (removed) {
            announce(EventClass.GENERIC, "del", key);
        }
    }

    /** As {@link #save}, announcing nothing but a {@code new} key. Returns whether the key was removed. */
    public boolean store(Bytes key, Value value) {
        int opened = contents.store.refOfOpened(value);
        int old = opened == NONE ? contents.store.find(key) : opened;
        if (value.isExhausted()) {
            if (old != NONE) {
                remove(old, key);
                keyspace.countChange();
            }
            return old != NONE;
        }
        if (old == NONE || !contents.noteEdit(old, value, keyspace.marksOfWriter())) {
            contents.put(old, key, value, deadlineFor(old, key, KEEP_DEADLINE), marksAfterEdit(old), recencyOf(old));
        }
        written(old, key);
        return false;
    }

    /** Stores a change to the bookkeeping of an existing value, which wakes no one and disturbs no watch or cache. */
    public void storeUnnoticed(Bytes key, Value value) {
        int old = contents.store.find(key);
        contents.put(old, key, value, contents.ownDeadline(old, key), marksAfterEdit(old), recencyOf(old));
        keyspace.countChange();
    }

    /** Replaces whatever the key holds with a string. */
    public void putString(Bytes key, Bytes value, long deadline) {
        int old = gate.find(this, key, true);
        int recency = old == NONE ? keyspace.recency().ofNewKey() : recencyAfterUse(old);
        int marks = deadline == KEEP_DEADLINE ? marksAfterEdit(old) : keyspace.marksOfWriter();
        contents.putString(old, key, value, deadlineFor(old, key, deadline), marks, recency);
        written(old, key);
    }

    /** Replaces whatever the key holds with a value that is not exhausted, which it takes over. */
    public void put(Bytes key, Value value, long deadline) {
        int old = findToWrite(key);
        contents.put(old, key, value, deadlineFor(old, key, deadline), keyspace.marksOfWriter(), recencyOf(old));
        written(old, key);
    }

    /** Gives a key that the command has found a deadline, or with {@link #NEVER} takes it away. */
    public void setDeadline(Bytes key, long deadline) {
        int ref = contents.store.find(key);
        contents.setDeadline(ref, key, deadline, marksAfterEdit(ref));
        written(ref, key);
    }

    /** Sets the {@link Recency} of a key that the command has just written. */
    public void setRecency(Bytes key, int recency) {
        contents.store.setRecency(contents.store.find(key), recency);
    }

    /** Deletes a key and announces that, as {@code expired} if this is the primary's delete for a dead key. */
    public boolean delete(Bytes key) {
        int ref = gate.find(this, key, true);
        if (ref == NONE) {
            return false;
        }
        if (keyspace.isExpiryByPrimary(contents.store.deadline(ref))) {
            keyspace.reaper.removeDead(this, ref, key);
        } else {
            remove(ref, key);
            announce(EventClass.GENERIC, "del", key);
        }
        keyspace.countChange();
        return true;
    }

    /** Deletes a key without an event, and returns its value for the caller to put elsewhere. */
    public @Nullable Value take(Bytes key) {
        int ref = gate.find(this, key, true);
        if (ref == NONE) {
            return null;
        }
        Value value = contents.value(ref);
        remove(ref, key);
        keyspace.countChange();
        return value;
    }

    /** Sends a keyspace notification. */
    public void announce(EventClass eventClass, String event, Bytes key) {
        if (keyspace.observer().wants(eventClass)) {
            keyspace.observer().happened(this, event, key);
        }
    }

    /** See {@link RecordStore#prefetch}. It overwrites the hashes. */
    public void prefetch(int[] keyHashes, int count, boolean toRemove) {
        contents.store.prefetch(keyHashes, count, toRemove);
    }

    /** See {@link Value#prefetch}. It passes no gate, since it shows and changes nothing. */
    public void prefetchElements(Bytes key, int[] elementHashes, int count) {
        int ref = contents.store.find(key);
        if (ref != NONE && contents.store.isLarge(ref)) {
            contents.store.largeValue(ref).prefetch(elementHashes, count);
        }
    }

    /** The record of a stored key, dead or alive, or {@code NONE}. */
    public int locate(Bytes key) {
        int ref = contents.store.find(key);
        return ref == NONE && annex != null ? annex.takeOver(key) : ref;
    }

    /** Its contents, and those of its annex. */
    public List<DatabaseContents> allContents() {
        return annex == null ? List.of(contents) : List.of(contents, annex.contents);
    }

    public KeyCounters counters() {
        return contents.store.counters();
    }

    public boolean isDead(int ref) {
        return contents.store.deadline(ref) < keyspace.now();
    }

    public Entry entry(int ref) {
        return cursor.at(ref);
    }

    public void remove(int ref, Bytes key) {
        contents.remove(ref, key);
        keyspace.observer().changed(this, key);
    }

    /** Stores a value that lost dead fields. */
    public int rewrite(int old, Bytes key, Value value) {
        int marks = contents.store.kind(old) & RecordStore.LOCAL;
        int ref = contents.put(old, key, value, contents.ownDeadline(old, key), marks, contents.store.recency(old));
        keyspace.observer().changed(this, key);
        return ref;
    }

    DatabaseContents replaceContents(DatabaseContents replacement) {
        DatabaseContents old = contents;
        contents = replacement;
        cursor = new Entry(replacement, index);
        return old;
    }

    private int findToRead(Bytes key, boolean isAccess) {
        int ref = gate.find(this, key, false);
        if (ref == NONE) {
            keyspace.stats().misses++;
            announce(EventClass.KEY_MISS, "keymiss", key);
            return NONE;
        }
        keyspace.stats().hits++;
        if (isAccess
                && keyspace.actor() != Actor.QUIET_READER
                && keyspace.recency().countsReads()) {
            touch(ref);
        }
        return ref;
    }

    private int findToWrite(Bytes key) {
        int ref = gate.find(this, key, true);
        if (ref != NONE) {
            touch(ref);
        }
        return ref;
    }

    private void touch(int ref) {
        contents.store.setRecency(ref, recencyAfterUse(ref));
    }

    private int recencyAfterUse(int ref) {
        Recency recency = keyspace.recency();
        return recency.isByFrequency()
                ? recency.afterCountedUse(contents.store.recency(ref))
                : recency.ofIdleSeconds(0);
    }

    private <V extends Value> V open(int ref, ValueType<V> type) {
        requireType(ref, type);
        return type.cast(gate.open(this, ref));
    }

    private @Nullable Bytes string(int ref) {
        if (ref == NONE) {
            return null;
        }
        requireType(ref, ValueType.STRING);
        return contents.string(ref);
    }

    private void requireType(int ref, ValueType<?> type) {
        if (contents.store.type(ref) != type.code()) {
            throw ErrorReply.wrongType();
        }
    }

    private long deadlineFor(int old, Bytes key, long wanted) {
        if (wanted != KEEP_DEADLINE) {
            return wanted;
        }
        return old == NONE ? NEVER : contents.ownDeadline(old, key);
    }

    private int recencyOf(int old) {
        return old == NONE ? keyspace.recency().ofNewKey() : contents.store.recency(old);
    }

    /** A key that a replica's client has taken over stays its own until the primary replaces it whole. */
    private int marksAfterEdit(int old) {
        return keyspace.marksOfWriter() | (old == NONE ? 0 : contents.store.kind(old) & RecordStore.LOCAL);
    }

    private void written(int old, Bytes key) {
        keyspace.countChange();
        keyspace.observer().changed(this, key);
        if (old == NONE) {
            announce(EventClass.NEW, "new", key);
        }
    }
}
