package dev.lapse.net;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.DefaultMaxMessagesRecvByteBufAllocator;
import io.netty.channel.unix.Socket;
import io.netty.channel.unix.UnixChannel;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Takes the bytes of native sockets without TLS past Netty's pool, queue and promises, which cost a short request more
 * than its command does. One buffer each way serves them all: listeners copy what arrives, and the kernel what is sent.
 */
final class DirectSocketIo extends DefaultMaxMessagesRecvByteBufAllocator {
    private final ByteBuf incoming =
            Unpooled.unreleasableBuffer(Unpooled.wrappedBuffer(ByteBuffer.allocateDirect(EventLoop.READ_BYTES)));
    private final ByteBuffer outgoing = ByteBuffer.allocateDirect(ChannelConnection.MAX_WRITE_BYTES);

    /** Reads the channel through the shared buffer and returns its socket, unless a handler needs to see its bytes. */
    @Nullable
    Socket take(Channel channel) {
        boolean hasOneHandler =
                channel.pipeline().first().equals(channel.pipeline().last());
        if (hasOneHandler && channel instanceof UnixChannel unix && unix.fd() instanceof Socket socket) {
            channel.config().setRecvByteBufAllocator(this);
            return socket;
        }
        return null;
    }

    /** Returns how many of the bytes the kernel has taken. */
    int send(Socket socket, byte[] data, int offset, int length) throws IOException {
        int done = 0;
        for (boolean hasRoom = true; hasRoom && done < length; ) {
            int size = Math.min(length - done, outgoing.capacity());
            int sent = socket.send(outgoing.put(0, data, offset + done, size), 0, size);
            hasRoom = sent == size;
            done += sent;
        }
        return done;
    }

    @Override
    public ExtendedHandle newHandle() {
        return new MaxMessageHandle() {
            @Override
            public ByteBuf allocate(ByteBufAllocator unused) {
                return incoming.clear();
            }

            @Override
            public int guess() {
                return incoming.capacity();
            }
        };
    }
}
