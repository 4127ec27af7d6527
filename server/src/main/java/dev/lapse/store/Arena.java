package dev.lapse.store;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Hands out slots in pages, by size class.
 *
 * <p>A slot is known by a 32-bit <em>ref</em>: 20 bits of page and 12 of slot. Numbering slots rather than bytes lets
 * 32 bits reach about 200 GB. The first pages of a class are small, so a nearly empty database costs nearly nothing.
 */
final class Arena {
    static final int NONE = 0;

    private static final int SLOT_BITS = 12;
    private static final int MAX_SLOTS = 1 << SLOT_BITS;
    private static final int MAX_PAGES = (1 << (Integer.SIZE - SLOT_BITS)) - 1;
    private static final int MIN_PAGE_BYTES = 2048;
    private static final int MAX_PAGE_BYTES = 256 * 1024;
    private static final int MAX_SHARED_SLOT_BYTES = 32 * 1024;
    private static final int FINE_CLASS_BYTES = 128;
    private static final int CLASSES = classOf(MAX_SHARED_SLOT_BYTES) + 1;

    private final Pages source;
    private final BitSet pageIds = new BitSet();
    private final @Nullable Page[] roomy = new Page[CLASSES];
    private final long[] slotsByClass = new long[CLASSES];
    private final long[] usedByClass = new long[CLASSES];
    private @Nullable Page[] pages = new Page[8];

    /** What leads from a ref to its record, by page. These stay in the cache, where the pages' objects would not. */
    private @Nullable ByteBuffer[] buffers = new ByteBuffer[pages.length];

    private int[] slotSizes = new int[pages.length];
    private long[] addresses = new long[pages.length];

    /** The page that compaction is emptying. It takes no new records. */
    private @Nullable Page draining;

    Arena(Pages source) {
        this.source = source;
    }

    /** Sizes go up by 8 bytes to 128, then by an eighth, which bounds the waste in a slot. */
    static int slotBytesFor(int size) {
        if (size > MAX_SHARED_SLOT_BYTES) {
            return size;
        }
        int step = size <= FINE_CLASS_BYTES ? 8 : Integer.highestOneBit(size - 1) / 8;
        return (size + step - 1) & -step;
    }

    private static int classOf(int slotBytes) {
        if (slotBytes <= FINE_CLASS_BYTES) {
            return slotBytes / 8;
        }
        int doublings = Integer.numberOfLeadingZeros(FINE_CLASS_BYTES) - Integer.numberOfLeadingZeros(slotBytes - 1);
        return 8 + 8 * doublings + (slotBytes >> (4 + doublings));
    }

    static int pageOf(int ref) {
        return ref >>> SLOT_BITS;
    }

    ByteBuffer bytes(int ref) {
        return Objects.requireNonNull(buffers[ref >>> SLOT_BITS]);
    }

    /** Where the slot starts in its {@link #bytes}. */
    int offset(int ref) {
        return (ref & (MAX_SLOTS - 1)) * slotBytes(ref);
    }

    int slotBytes(int ref) {
        return slotSizes[ref >>> SLOT_BITS];
    }

    /** For prefetching a slot that is taken. */
    long address(int ref) {
        return addresses[ref >>> SLOT_BITS] + offset(ref);
    }

    boolean isTaken(int ref) {
        Page page = ref >>> SLOT_BITS < pages.length ? pages[ref >>> SLOT_BITS] : null;
        return page != null && (ref & (MAX_SLOTS - 1)) < page.slots && page.isTaken(ref & (MAX_SLOTS - 1));
    }

    int allocate(int size) {
        int slotBytes = slotBytesFor(size);
        Page page = slotBytes > MAX_SHARED_SLOT_BYTES ? addPage(slotBytes, 1) : pageWithRoom(slotBytes);
        int slot = page.take();
        source.addSlack(-slotBytes);
        if (isShared(page)) {
            usedByClass[classOf(slotBytes)]++;
            if (page.isFull()) {
                unlist(page);
            }
        }
        return page.id << SLOT_BITS | slot;
    }

    /** Copies a slot to another of its size. */
    void copy(int from, int to) {
        bytes(to).put(offset(to), bytes(from), offset(from), slotBytes(from));
    }

    void free(int ref) {
        Page page = Objects.requireNonNull(pages[ref >>> SLOT_BITS]);
        boolean wasFull = page.isFull();
        page.give(ref & (MAX_SLOTS - 1));
        source.addSlack(page.slotBytes);
        if (!isShared(page)) {
            dropPage(page);
            return;
        }
        int sizeClass = classOf(page.slotBytes);
        usedByClass[sizeClass]--;
        if (wasFull) {
            list(page);
        }
        // The only page with room stays, or one key that comes and goes would allocate a page each time.
        if (page.used == 0 && (page.equals(draining) || page.previous != null || page.next != null)) {
            dropShared(page);
        }
    }

    boolean hasPages() {
        return !pageIds.isEmpty();
    }

    /** Gives back the empty pages that are otherwise kept for the next record. Returns whether there was one. */
    boolean releaseEmptyPages() {
        boolean any = false;
        for (Page page : roomy) {
            if (page != null && page.used == 0) {
                dropShared(page);
                any = true;
            }
        }
        return any;
    }

    /** For a page that has one. */
    int firstRecordOf(int page) {
        int first = page << SLOT_BITS;
        return isTaken(first) ? first : nextRecord(first);
    }

    /** The first record after {@code ref} in memory order, which is the fastest order to read them all in. */
    int nextRecord(int ref) {
        int slot = (ref & (MAX_SLOTS - 1)) + 1;
        for (int id = ref >>> SLOT_BITS; id < pages.length; id++, slot = 0) {
            Page page = pages[id];
            for (; page != null && slot < page.slots; slot++) {
                if (page.isTaken(slot)) {
                    return id << SLOT_BITS | slot;
                }
            }
        }
        return NONE;
    }

    /** A record that should move so that its sparse page can be given back, or {@link #NONE}. */
    int nextToMove(int lastMoved, boolean urgent) {
        if (draining == null) {
            draining = sparsePage(urgent);
            if (draining == null) {
                return NONE;
            }
            unlist(draining);
        } else if (lastMoved >>> SLOT_BITS == draining.id) {
            return nextRecord(lastMoved);
        }
        return firstRecordOf(draining.id);
    }

    /** Looks at a few pages of a class that wastes an eighth of its slots and two pages or, if urgent, one page. */
    private @Nullable Page sparsePage(boolean urgent) {
        for (int sizeClass = 0; sizeClass < CLASSES; sizeClass++) {
            Page page = roomy[sizeClass];
            long free = slotsByClass[sizeClass] - usedByClass[sizeClass];
            if (page == null || free < page.slots) {
                continue;
            }
            if (!urgent && (free < slotsByClass[sizeClass] / 8 || free * page.slotBytes < 2L * MAX_PAGE_BYTES)) {
                continue;
            }
            Page sparsest = null;
            for (int looked = 0; page != null && looked < 32; page = page.next, looked++) {
                if (page.used > 0 && (sparsest == null || page.used * sparsest.slots < sparsest.used * page.slots)) {
                    sparsest = page;
                }
            }
            if (sparsest != null && free >= sparsest.slots) {
                return sparsest;
            }
        }
        return null;
    }

    /** The bytes of the slots that are taken. */
    long usedBytes() {
        return Arrays.stream(pages)
                .filter(Objects::nonNull)
                .mapToLong(page -> (long) page.used * page.slotBytes)
                .sum();
    }

    void release() {
        for (Page page : pages) {
            if (page != null) {
                dropPage(page);
            }
        }
    }

    private static boolean isShared(Page page) {
        return page.slotBytes <= MAX_SHARED_SLOT_BYTES;
    }

    private Page pageWithRoom(int slotBytes) {
        int sizeClass = classOf(slotBytes);
        Page page = roomy[sizeClass];
        if (page == null) {
            long wanted = Math.max(slotsByClass[sizeClass], Math.max(2, MIN_PAGE_BYTES / slotBytes));
            page = addPage(slotBytes, (int) Math.min(wanted, Math.min(MAX_SLOTS, MAX_PAGE_BYTES / slotBytes)));
            slotsByClass[sizeClass] += page.slots;
            list(page);
        }
        return page;
    }

    private Page addPage(int slotBytes, int slots) {
        int id = pageIds.nextClearBit(1);
        if (id > MAX_PAGES) {
            throw new OutOfMemoryError("an arena holds at most " + MAX_PAGES + " pages");
        }
        if (id == pages.length) {
            buffers = Arrays.copyOf(buffers, 2 * id);
            slotSizes = Arrays.copyOf(slotSizes, 2 * id);
            addresses = Arrays.copyOf(addresses, 2 * id);
            pages = Arrays.copyOf(pages, 2 * id);
        }
        Page page = new Page(id, source.allocate(slotBytes * slots), slotBytes);
        pageIds.set(id);
        pages[id] = page;
        buffers[id] = page.bytes;
        slotSizes[id] = slotBytes;
        addresses[id] = page.block.address();
        source.addSlack((long) slotBytes * slots);
        return page;
    }

    private void dropShared(Page page) {
        unlist(page);
        slotsByClass[classOf(page.slotBytes)] -= page.slots;
        dropPage(page);
    }

    private void dropPage(Page page) {
        if (page.equals(draining)) {
            draining = null;
        }
        pages[page.id] = null;
        buffers[page.id] = null;
        pageIds.clear(page.id);
        source.addSlack(-(long) page.slotBytes * (page.slots - page.used));
        source.release(page.block);
    }

    private void list(Page page) {
        int sizeClass = classOf(page.slotBytes);
        page.next = roomy[sizeClass];
        if (page.next != null) {
            page.next.previous = page;
        }
        roomy[sizeClass] = page;
    }

    private void unlist(Page page) {
        int sizeClass = classOf(page.slotBytes);
        if (page.previous != null) {
            page.previous.next = page.next;
        } else if (page.equals(roomy[sizeClass])) {
            roomy[sizeClass] = page.next;
        }
        if (page.next != null) {
            page.next.previous = page.previous;
        }
        page.previous = null;
        page.next = null;
    }
}
