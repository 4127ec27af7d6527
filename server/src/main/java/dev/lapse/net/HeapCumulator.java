package dev.lapse.net;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.codec.ByteToMessageDecoder;

/**
 * Collects TLS records on the heap. Java's ciphers work on arrays, and would copy a direct buffer out twice and back once
 * for each record.
 */
final class HeapCumulator implements ByteToMessageDecoder.Cumulator {
    @Override
    public ByteBuf cumulate(ByteBufAllocator allocator, ByteBuf unread, ByteBuf arrived) {
        // Input piles up while a handshake waits for its thread, and must not all be copied again for each read.
        if (!arrived.isDirect() || unread.readableBytes() > EventLoop.READ_BYTES) {
            return ByteToMessageDecoder.MERGE_CUMULATOR.cumulate(allocator, unread, arrived);
        }
        try {
            ByteBuf joined = allocator.heapBuffer(unread.readableBytes() + arrived.readableBytes());
            joined.writeBytes(unread).writeBytes(arrived);
            unread.release();
            return joined;
        } finally {
            arrived.release();
        }
    }
}
