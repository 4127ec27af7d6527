package dev.lapse.net;

import dev.lapse.store.PageSource;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.UnpooledByteBufAllocator;

/** Pages outside the Java heap. They come from Netty because it can free them at once, on every Java version. */
public final class DirectPages implements PageSource {
    private final UnpooledByteBufAllocator allocator = new UnpooledByteBufAllocator(true, true, false);

    @Override
    public Block allocate(int size) {
        ByteBuf memory = allocator.directBuffer(size, size).setZero(0, size);
        return new Block(memory.nioBuffer(0, size), memory::release);
    }
}
