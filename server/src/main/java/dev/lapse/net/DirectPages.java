package dev.lapse.net;

import dev.lapse.store.PageSource;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.util.internal.PlatformDependent;

/** Pages outside the Java heap. They come from Netty because it can free them at once, on every Java version. */
public final class DirectPages implements PageSource {
    private static final boolean HAS_ADDRESSES = PlatformDependent.hasUnsafe();

    private final UnpooledByteBufAllocator allocator = new UnpooledByteBufAllocator(true, true, false);

    @SuppressWarnings("UnusedVariable") // Stored only so that the compiler cannot drop the reads.
    private int prefetched;

    @Override
    public Block allocate(int size) {
        ByteBuf memory = allocator.directBuffer(size, size).setZero(0, size);
        return new Block(memory.nioBuffer(0, size), HAS_ADDRESSES ? memory.memoryAddress() : 0, memory::release);
    }

    /**
     * Java has no prefetch instruction, so it reads. The processor looks only some 150 instructions ahead, and a
     * buffer's checks would fill those with a few reads. No value that is read here is used.
     */
    @Override
    public void prefetch(long[] addresses, int count) {
        int sum = 0;
        for (int i = 0; HAS_ADDRESSES && i < count; i++) {
            sum += PlatformDependent.getByte(addresses[i]);
        }
        prefetched = sum;
    }
}
