package dev.lapse.net;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.UnpooledByteBufAllocator;
import org.junit.jupiter.api.Test;

class HeapCumulatorTest {
    private final ByteBufAllocator allocator = new UnpooledByteBufAllocator(true);

    private ByteBuf direct(String text) {
        return allocator.directBuffer().writeBytes(text.getBytes(US_ASCII));
    }

    @Test
    void joinsWhatIsUnreadOnTheHeapAndFreesBothParts() {
        ByteBuf unread = direct("read,half").skipBytes("read,".length());
        ByteBuf arrived = direct(" a record");

        ByteBuf joined = new HeapCumulator().cumulate(allocator, unread, arrived);

        assertThat(joined.hasArray()).isTrue();
        assertThat(joined.toString(US_ASCII)).isEqualTo("half a record");
        assertThat(unread.refCnt() + arrived.refCnt()).isZero();
        joined.release();
    }

    @Test
    void addsToAPileWithoutCopyingIt() {
        ByteBuf pile = allocator.heapBuffer(4 * EventLoop.READ_BYTES).writeZero(2 * EventLoop.READ_BYTES);

        assertThat((Object) new HeapCumulator().cumulate(allocator, pile, direct("more")))
                .isSameAs(pile);
        assertThat(pile.readableBytes()).isEqualTo(2 * EventLoop.READ_BYTES + "more".length());
        pile.release();
    }
}
