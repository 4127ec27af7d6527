package dev.lapse.store;

import static dev.lapse.store.Arena.NONE;
import static dev.lapse.store.Segment.EMPTY;

import dev.lapse.bytes.Bytes;
import java.util.Arrays;
import java.util.function.IntConsumer;
import java.util.random.RandomGenerator;

/**
 * Finds records by key: extendible hashing over {@link Segment}s.
 *
 * <p>The first bits of a hash pick a segment through the directory. A full segment splits in two and two sparse ones
 * merge, so resizing never moves more than one segment's worth at a time. A cursor is a hash value: every key with a
 * smaller hash has been visited, whatever has split or merged since.
 */
final class Table {
    static final long END_OF_HASHES = 1L << Integer.SIZE;

    private static final int MIN_SLOTS = 16;
    private static final int FULL_SLOTS = 8192;
    private static final int SLOTS_PER_RECENT = 16;

    private final Pages pages;
    private final Records records;

    /** Entries that were found a moment ago, by the end of their hash. A command often looks its key up again. */
    private long[] recent = new long[MIN_SLOTS / SLOTS_PER_RECENT];

    private Segment[] directory;
    private int depth;
    private long size;

    Table(Pages pages, Records records) {
        this.pages = pages;
        this.records = records;
        this.directory = new Segment[] {new Segment(pages, 0, MIN_SLOTS)};
    }

    long size() {
        return size;
    }

    int find(Bytes key) {
        int hash = key.hashCode();
        long entry = recent[placeInRecent(hash)];
        return entry != EMPTY && isFor(entry, hash, key) ? Segment.refOf(entry) : probe(hash, key);
    }

    void wantSlot(int hash, Prefetcher prefetcher) {
        prefetcher.want(segmentOf(hash).addressOfHome(hash));
    }

    /** The first record with this hash, without a look at its key. */
    int candidate(int hash) {
        Segment segment = segmentOf(hash);
        int position = segment.home(hash);
        long entry = segment.at(position);
        while (entry != EMPTY && Segment.hashOf(entry) != hash) {
            entry = segment.at(++position);
        }
        recent[placeInRecent(hash)] = entry;
        return Segment.refOf(entry);
    }

    private void makeRoom(int hash) {
        Segment segment = segmentOf(hash);
        if (segment.size * 5 < segment.capacity * 4) {
            return;
        }
        if (segment.capacity < FULL_SLOTS) {
            recent = new long[segment.capacity * 2 / SLOTS_PER_RECENT];
            rebuild(hash, new Segment(pages, 0, segment.capacity * 2), segment);
        } else {
            split(segment, hash);
        }
    }

    void add(int hash, int ref) {
        makeRoom(hash);
        segmentOf(hash).add(Segment.entry(hash, ref));
        size++;
    }

    void replace(int hash, int oldRef, int newRef) {
        Segment segment = segmentOf(hash);
        segment.set(segment.positionOf(Segment.entry(hash, oldRef)), Segment.entry(hash, newRef));
        recent[placeInRecent(hash)] = EMPTY;
    }

    void remove(int hash, int ref) {
        Segment segment = segmentOf(hash);
        segment.remove(Segment.entry(hash, ref));
        recent[placeInRecent(hash)] = EMPTY;
        size--;
        if (segment.size * 8 < segment.capacity) {
            shrink(segment, hash);
        }
    }

    /**
     * Visits about {@code wanted} records from the cursor on, and returns the next cursor, which is even. The visitor must leave the
     * table as it is.
     */
    long scan(long cursor, int wanted, IntConsumer visitor) {
        Segment segment = segmentOf((int) cursor);
        long span = END_OF_HASHES >>> segment.depth;
        long segmentEnd = (cursor & -span) + span;
        long end = wanted >= segment.size
                ? segmentEnd
                : Math.min(segmentEnd, (cursor + 2 + span * wanted / segment.size) & -2);
        int first = segment.home((int) cursor);
        int last = segment.home((int) (end - 1));
        for (int position = first; position < first + segment.capacity; position++) {
            long entry = segment.at(position);
            long hash = entry >>> Integer.SIZE;
            if (entry == EMPTY && position >= last) {
                break;
            }
            if (entry != EMPTY && hash >= cursor && hash < end) {
                visitor.accept(Segment.refOf(entry));
            }
        }
        return end;
    }

    int random(RandomGenerator random) {
        while (size > 0) {
            int hash = random.nextInt();
            Segment segment = segmentOf(hash);
            long entry = segment.at(segment.home(hash));
            if (entry != EMPTY) {
                return Segment.refOf(entry);
            }
        }
        return NONE;
    }

    long bytes() {
        long slots = 0;
        for (int index = 0; index < directory.length; index += 1 << (depth - directory[index].depth)) {
            slots += directory[index].capacity;
        }
        return slots * Long.BYTES;
    }

    void release() {
        for (int index = 0; index < directory.length; index += 1 << (depth - directory[index].depth)) {
            pages.release(directory[index].block);
        }
    }

    private int probe(int hash, Bytes key) {
        Segment segment = segmentOf(hash);
        for (int position = segment.home(hash); ; position++) {
            long entry = segment.at(position);
            if (entry == EMPTY || isFor(entry, hash, key)) {
                recent[placeInRecent(hash)] = entry;
                return Segment.refOf(entry);
            }
        }
    }

    private boolean isFor(long entry, int hash, Bytes key) {
        return Segment.hashOf(entry) == hash && records.hasKey(Segment.refOf(entry), key);
    }

    private int placeInRecent(int hash) {
        return hash & (recent.length - 1);
    }

    private Segment segmentOf(int hash) {
        return directory[indexOf(hash)];
    }

    private int indexOf(int hash) {
        return (int) (Integer.toUnsignedLong(hash) >>> (Integer.SIZE - depth));
    }

    private void split(Segment full, int hash) {
        Segment near = new Segment(pages, full.depth + 1, FULL_SLOTS);
        Segment far = new Segment(pages, full.depth + 1, FULL_SLOTS);
        if (full.depth == depth) {
            Segment[] halved = directory;
            Segment[] doubled = new Segment[2 * halved.length];
            Arrays.setAll(doubled, index -> halved[index / 2]);
            directory = doubled;
            depth++;
        }
        install(hash ^ (Integer.MIN_VALUE >>> full.depth), far);
        rebuild(hash, near, full);
    }

    private void shrink(Segment sparse, int hash) {
        if (sparse.depth == 0) {
            if (sparse.capacity > MIN_SLOTS) {
                rebuild(hash, new Segment(pages, 0, sparse.capacity / 2), sparse);
            }
            return;
        }
        Segment buddy = segmentOf(hash ^ (Integer.MIN_VALUE >>> (sparse.depth - 1)));
        if (buddy.depth == sparse.depth && (sparse.size + buddy.size) * 2 < FULL_SLOTS) {
            rebuild(hash, new Segment(pages, sparse.depth - 1, FULL_SLOTS), sparse, buddy);
        }
    }

    /** Installs a segment, and moves the retired segments' entries to wherever the directory now sends them. */
    private void rebuild(int hash, Segment replacement, Segment... retired) {
        install(hash, replacement);
        for (Segment old : retired) {
            for (int position = 0; position < old.capacity; position++) {
                long entry = old.at(position);
                if (entry != EMPTY) {
                    segmentOf(Segment.hashOf(entry)).add(entry);
                }
            }
            pages.release(old.block);
        }
    }

    private void install(int hash, Segment segment) {
        int entries = 1 << (depth - segment.depth);
        int first = indexOf(hash) & -entries;
        Arrays.fill(directory, first, first + entries, segment);
    }
}
