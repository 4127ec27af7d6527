package dev.lapse.lua;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;

/** A string under construction, whose memory counts until it is closed. */
public final class TextBuilder implements AutoCloseable {
    private final Heap heap;
    private final Buffer buffer = new Buffer();
    private int heldBytes;

    public TextBuilder(Heap heap) {
        this.heap = heap;
        buffer.checkGrowthWith(capacity -> {
            // The old array lasts until it has been copied.
            heap.reserve(capacity);
            heap.holdScratch((long) capacity - heldBytes);
            heldBytes = capacity;
        });
    }

    public Buffer buffer() {
        return buffer;
    }

    /** Adds a string or a number. */
    public void add(Object text) {
        buffer.put(text instanceof Double number ? Bytes.of(NumberText.of(number)) : ((LuaString) text).bytes());
    }

    public LuaString build() {
        return heap.string(buffer.view());
    }

    @Override
    public void close() {
        heap.releaseScratch(heldBytes);
    }
}
