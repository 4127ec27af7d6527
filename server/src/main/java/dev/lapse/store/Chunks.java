package dev.lapse.store;

import dev.lapse.bytes.Bytes;
import java.nio.ByteBuffer;

/**
 * Numbered pieces of memory, each of a few KiB, that belong to one part of one value. A structure links its chunks by
 * their numbers, which never change, so a chunk can move without the structure's knowledge.
 *
 * <p>That makes copying on write simple. {@link #share()} copies only the {@link Directory}, and the two are then
 * <em>relatives</em>. A chunk is shared while a relative has the same slot under the same number: whoever edits it
 * first moves to a copy, and whoever drops it last frees it.
 *
 * <p>A chunk lies at {@link #start} in its {@link #page}. Those hold until it is edited, replaced or removed, or the
 * command ends.
 */
public final class Chunks {
    public static final int NONE = -1;

    /** Leads from a slot back to its directory, for compaction: the number of the relatives, and of the chunk. */
    public static final int HEADER_BYTES = 8;

    private static final int OBJECT_BYTES = 72;

    /** Who answers for freeing it. */
    enum Keeper {
        /** No one: it is freed when the running command ends. */
        NOBODY,
        STORE,
        /** A snapshot, a savepoint or a loader. */
        HOLDER,
        POOL
    }

    Keeper keeper = Keeper.NOBODY;

    private final ChunkPool pool;
    private final Arena arena;
    private final int family;
    private final boolean frozen;
    private Chunks nextRelative = this;
    private Directory refs;
    private int end;
    private int count;
    private int searchFrom;
    private long slotBytes;

    public Chunks(ChunkPool pool) {
        this.pool = pool;
        this.arena = pool.arena;
        this.frozen = false;
        this.refs = new Directory();
        this.family = pool.register(this);
    }

    private Chunks(Chunks original, boolean frozen) {
        this.pool = original.pool;
        this.arena = original.arena;
        this.frozen = frozen;
        this.family = original.family;
        this.refs = original.refs.copy();
        this.end = original.end;
        this.count = original.count;
        this.slotBytes = original.slotBytes;
        this.keeper = Keeper.HOLDER;
        this.nextRelative = original.nextRelative;
        original.nextRelative = this;
    }

    /** How many bytes a chunk gets if it is added with this size. */
    public static int capacityFor(int bytes) {
        return Arena.slotBytesFor(bytes + HEADER_BYTES) - HEADER_BYTES;
    }

    /** A copy that costs nothing until one of the two changes. It is {@linkplain #hold held}. */
    public Chunks share() {
        return new Chunks(this, false);
    }

    /** As {@link #share}, for a copy that is read once, and which lets go of each chunk as it is {@link #pass}ed. */
    public Chunks freeze() {
        return new Chunks(this, true);
    }

    /** A copy that shares nothing. */
    public Chunks duplicate() {
        Chunks copy = new Chunks(pool);
        copy.end = end;
        for (int id = 0; id < end; id++) {
            if (refs.get(id) != Arena.NONE) {
                copy.place(id, capacity(id));
                copy.count++;
                copy.page(id).put(copy.start(id), page(id), start(id), capacity(id));
            }
        }
        return copy;
    }

    /** Keeps it from being freed until it is stored or {@linkplain #release released}. */
    public void hold() {
        handTo(Keeper.HOLDER);
    }

    /** It is freed when the running command ends, unless it has been stored or held again by then. */
    public void release() {
        if (keeper != Keeper.NOBODY && keeper != Keeper.POOL) {
            handTo(Keeper.NOBODY);
            pool.noteUnkept(this);
        }
    }

    public long memoryBytes() {
        return OBJECT_BYTES + refs.memoryBytes() + slotBytes;
    }

    /** Adds a chunk with any contents. While none is missing below it, each gets the next number, from 0. */
    public int add(int bytes) {
        int id = freeId();
        place(id, bytes);
        end = Math.max(end, id + 1);
        count++;
        return id;
    }

    public void remove(int id) {
        int ref = refs.get(id);
        refs.set(id, Arena.NONE);
        count--;
        drop(id, ref);
        while (end > 0 && refs.get(end - 1) == Arena.NONE) {
            end--;
        }
        if (end < refs.length() / 4) {
            refs.resize(refs.length() / 2);
        }
    }

    /** Gives the chunk a new slot, which {@code fill} writes while the old one can still be read. */
    public void replace(int id, int bytes, Runnable fill) {
        int old = refs.get(id);
        place(id, bytes);
        fill.run();
        drop(id, old);
    }

    /** Gives the chunk another size. As many of its first bytes as fit stay the same. */
    public void resize(int id, int bytes) {
        ByteBuffer oldPage = page(id);
        int oldStart = start(id);
        int kept = Math.min(capacity(id), bytes);
        replace(id, bytes, () -> page(id).put(start(id), oldPage, oldStart, kept));
    }

    /** Tells a {@linkplain #freeze frozen} copy that its reader is through with a chunk. Others take no notice. */
    public void pass(int id) {
        if (frozen) {
            remove(id);
        }
    }

    /** As {@link #pass}, for all of them. */
    public void passAll() {
        if (frozen) {
            release();
        }
    }

    public int capacity(int id) {
        return arena.slotBytes(refs.get(id)) - HEADER_BYTES;
    }

    /** The page of a chunk, to read only. */
    public ByteBuffer page(int id) {
        return arena.bytes(refs.get(id));
    }

    /** The page of a chunk that is to change. It may move the chunk, so ask for its {@link #start} afterwards. */
    public ByteBuffer edit(int id) {
        noteChange();
        if (hasRelatives() && isShared(id, refs.get(id))) {
            resize(id, capacity(id));
        }
        return page(id);
    }

    public boolean hasRelatives() {
        return !nextRelative.equals(this);
    }

    public int start(int id) {
        return arena.offset(refs.get(id)) + HEADER_BYTES;
    }

    /** Copies part of a page to the heap. A long copy may be refused: see {@link ChunkPool.Guard}. */
    public Bytes copyOut(ByteBuffer page, int at, int length) {
        return Bytes.copyFrom(page, at, pool.newArray(length));
    }

    /** As {@link #copyOut}, but the copy holds only until the next, which spares a short read a new array. */
    public Bytes lendOut(ByteBuffer page, int at, int length) {
        byte[] array = pool.lendArray(length);
        page.get(at, array, 0, length);
        return Bytes.wrap(array, 0, length);
    }

    /** Notes a place in a chunk for the next {@link #prefetch()}. */
    public void want(int id, int offset) {
        pool.want(arena.address(refs.get(id)) + HEADER_BYTES + offset);
    }

    /** Pulls the wanted places into the cache, so that their misses overlap. Nothing may change in between. */
    public void prefetch() {
        pool.prefetch();
    }

    void handTo(Keeper next) {
        if (keeper == Keeper.POOL) {
            throw new IllegalStateException("these chunks have been freed");
        }
        pool.addStoredBytes((next == Keeper.STORE ? slotBytes : 0) - (keeper == Keeper.STORE ? slotBytes : 0));
        keeper = next;
    }

    /** Leaves the shared chunks to the relatives. What remains is for {@link #freeSome}. */
    void leaveFamily() {
        handTo(Keeper.POOL);
        Chunks previous = this;
        while (!previous.nextRelative.equals(this)) {
            previous = previous.nextRelative;
        }
        if (!previous.equals(this)) {
            keepOnlyUnshared(previous);
        }
        previous.nextRelative = nextRelative;
        nextRelative = this;
        pool.setMember(family, previous.equals(this) ? null : previous);
    }

    /** Returns whether all are freed. */
    boolean freeSome(int limit) {
        for (int left = limit; end > 0 && left > 0; end--) {
            if (refs.get(end - 1) != Arena.NONE) {
                arena.free(refs.get(end - 1));
                left--;
            }
        }
        return end == 0;
    }

    /** Compaction has moved a chunk of this family. */
    void moved(int id, int from, int to) {
        Chunks member = this;
        do {
            if (member.has(id, from)) {
                member.refs.set(id, to);
            }
            member = member.nextRelative;
        } while (!member.equals(this));
    }

    static int familyOf(long header) {
        return (int) header >>> 1;
    }

    static int idOf(long header) {
        return (int) (header >>> Integer.SIZE);
    }

    /** Their numbers no longer matter. Any relative will do, and a copy's original differs least. */
    private void keepOnlyUnshared(Chunks relative) {
        Directory all = refs;
        refs = new Directory();
        end = 0;
        all.forEachSuspect(relative.refs, id -> {
            if (all.peek(id) != Arena.NONE && !isShared(id, all.peek(id))) {
                refs.set(end++, all.peek(id));
            }
        });
    }

    /** Reuses numbers once half of them are free, so that the search is short and the directory can shrink. */
    private int freeId() {
        int id = count == end ? end : searchFrom > 2 * count ? 0 : Math.min(searchFrom, end);
        while (id < end && refs.get(id) != Arena.NONE) {
            id++;
        }
        searchFrom = id + 1;
        return id;
    }

    private void place(int id, int bytes) {
        if (keeper == Keeper.NOBODY) {
            pool.beforeUnkeptGrowth(bytes);
        }
        int ref = arena.allocate(bytes + HEADER_BYTES);
        // The lowest bit is set because the arena takes a slot that starts with zero for a free one.
        arena.bytes(ref).putLong(arena.offset(ref), (long) id << Integer.SIZE | (long) family << 1 | 1);
        refs.set(id, ref);
        count(arena.slotBytes(ref));
    }

    private void drop(int id, int ref) {
        count(-arena.slotBytes(ref));
        if (!isShared(id, ref)) {
            arena.free(ref);
        }
    }

    private void count(int bytes) {
        slotBytes += bytes;
        pool.addStoredBytes(keeper == Keeper.STORE ? bytes : 0);
        noteChange();
    }

    private void noteChange() {
        if (keeper == Keeper.STORE) {
            pool.noteEdit();
        }
    }

    private boolean isShared(int id, int ref) {
        for (Chunks relative = nextRelative; !relative.equals(this); relative = relative.nextRelative) {
            if (relative.has(id, ref)) {
                return true;
            }
        }
        return false;
    }

    private boolean has(int id, int ref) {
        return id < end && refs.peek(id) == ref;
    }
}
