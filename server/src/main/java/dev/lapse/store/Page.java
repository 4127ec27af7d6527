package dev.lapse.store;

import dev.lapse.store.PageSource.Block;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A block of equal slots. A free slot starts with four zero bytes, followed by the number of the next free slot. */
final class Page {
    private static final int NO_SLOT = -1;

    final int id;
    final Block block;
    final ByteBuffer bytes;
    final int slotBytes;
    final int slots;
    int used;

    /** Neighbours among the pages of this size that have room. */
    @Nullable
    Page previous;

    @Nullable
    Page next;

    private int firstFree = NO_SLOT;
    private int firstUntouched;

    Page(int id, Block block, int slotBytes) {
        this.id = id;
        this.block = block;
        this.bytes = block.bytes();
        this.slotBytes = slotBytes;
        this.slots = bytes.capacity() / slotBytes;
    }

    int take() {
        used++;
        if (firstFree == NO_SLOT) {
            return firstUntouched++;
        }
        int slot = firstFree;
        firstFree = bytes.getInt(slot * slotBytes + Integer.BYTES);
        return slot;
    }

    void give(int slot) {
        used--;
        bytes.putLong(slot * slotBytes, (long) firstFree << Integer.SIZE);
        firstFree = slot;
    }

    boolean isTaken(int slot) {
        return bytes.get(slot * slotBytes) != 0;
    }

    boolean isFull() {
        return used == slots;
    }
}
