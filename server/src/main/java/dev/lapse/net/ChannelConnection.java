package dev.lapse.net;

import dev.lapse.host.Connection;
import dev.lapse.host.Endpoint;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.unix.Socket;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A Netty channel as the engine sees it. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write or close ends the channel, and that is reported.
final class ChannelConnection extends ChannelInboundHandlerAdapter implements Connection {
    static final int MAX_WRITE_BYTES = 256 * 1024;

    /** Netty's objects for a write that waits, which outweigh a short reply. */
    private static final int BYTES_PER_WRITE = 256;

    /** How long a closing connection waits for a peer that does not take its last bytes. */
    private static final long LINGER_SECONDS = 30;

    private final Channel channel;
    private final @Nullable DirectSocketIo directIo;
    private final Function<Connection, Listener> listenerSource;
    private final List<ByteBuf> writtenEarly = new ArrayList<>(0);
    private @Nullable Listener listener;
    private @Nullable Socket socket;
    private Endpoint local = new Endpoint("", 0);
    private Endpoint remote = local;
    private String closeReason = "the connection was closed";
    private long pendingBytes;

    /** Gathers what is written while earlier bytes wait, so that many short replies cost no more than their bytes. */
    private @Nullable ByteBuf gathered;

    /** The peer takes no more. What it had sent before that is still read. */
    private boolean outputFailed;

    private boolean inputEnded;
    private boolean active;

    /** For an accepted channel, which gets its listener once it is open. */
    ChannelConnection(
            Channel channel, @Nullable DirectSocketIo directIo, Function<Connection, Listener> listenerSource) {
        this.channel = channel;
        this.directIo = directIo;
        this.listenerSource = listenerSource;
        channel.closeFuture().addListener(closed -> channel.eventLoop().execute(this::reportClose));
    }

    /** For a channel that is yet to connect. */
    ChannelConnection(Channel channel, @Nullable DirectSocketIo directIo, Endpoint peer, Listener listener) {
        this(channel, directIo, connection -> listener);
        this.listener = listener;
        this.remote = peer;
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        active = true;
        channel.config().setAutoClose(false);
        socket = directIo == null ? null : directIo.take(channel);
        local = endpointOf(channel.localAddress());
        remote = channel.remoteAddress() instanceof InetSocketAddress address ? endpointOf(address) : local;
        listener = listenerSource.apply(this);
        writtenEarly.forEach(this::send);
        writtenEarly.clear();
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf data = (ByteBuf) message;
        try {
            if (listener != null) {
                listener.received(data.internalNioBuffer(data.readerIndex(), data.readableBytes()));
            }
        } finally {
            data.release();
        }
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof ChannelInputShutdownEvent) {
            inputEnded = true;
            if (listener == null || !listener.inputEnded() || outputFailed) {
                close();
            }
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        fail(cause);
    }

    void fail(Throwable cause) {
        closeReason = cause.getMessage() == null ? cause.toString() : cause.getMessage();
        channel.close();
    }

    @Override
    public void write(byte[] data, int offset, int length) {
        try {
            for (int done = sendAtOnce(data, offset, length); done < length && isWritable(); ) {
                done += queue(data, offset + done, Math.min(MAX_WRITE_BYTES, length - done));
            }
        } catch (IOException e) {
            failOutput(e);
        }
    }

    @Override
    public long pendingBytes() {
        return isWritable() ? pendingBytes + (gathered == null ? 0 : gathered.readableBytes()) : 0;
    }

    @Override
    public void setReading(boolean reading) {
        channel.config().setAutoRead(reading);
    }

    @Override
    public void finish() {
        sendGathered();
        channel.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
        lingerWhileDraining(Long.MAX_VALUE);
    }

    @Override
    public void close() {
        channel.close();
    }

    @Override
    public Endpoint local() {
        return local;
    }

    @Override
    public Endpoint remote() {
        return remote;
    }

    private void lingerWhileDraining(long pendingBefore) {
        long pending = pendingBytes;
        if (pending >= pendingBefore) {
            close();
        } else if (channel.isOpen()) {
            Future<?> check =
                    channel.eventLoop().schedule(() -> lingerWhileDraining(pending), LINGER_SECONDS, TimeUnit.SECONDS);
            // Or the timer would keep the client and its buffers.
            channel.closeFuture().addListener(closed -> check.cancel(false));
        }
    }

    /** Returns how many bytes went. None may overtake those that wait in Netty's queue. */
    private int sendAtOnce(byte[] data, int offset, int length) throws IOException {
        return directIo != null && socket != null && pendingBytes == 0 && isWritable()
                ? directIo.send(socket, data, offset, length)
                : 0;
    }

    /** Returns how many of the bytes it has taken. */
    private int queue(byte[] data, int offset, int length) {
        if (active && pendingBytes > 0) {
            if (gathered == null) {
                gathered = channel.alloc().ioBuffer(length, MAX_WRITE_BYTES);
            }
            int taken = Math.min(length, gathered.maxWritableBytes());
            if (gathered.writeBytes(data, offset, taken).maxWritableBytes() == 0) {
                sendGathered();
            }
            return taken;
        }
        pendingBytes += length + BYTES_PER_WRITE;
        if (active) {
            send(channel.alloc().ioBuffer(length).writeBytes(data, offset, length));
        } else {
            writtenEarly.add(Unpooled.copiedBuffer(data, offset, length));
        }
        return length;
    }

    private void sendGathered() {
        ByteBuf data = gathered;
        gathered = null;
        if (data != null) {
            pendingBytes += data.readableBytes() + BYTES_PER_WRITE;
            send(data);
        }
    }

    private void send(ByteBuf data) {
        int size = data.readableBytes();
        channel.writeAndFlush(data).addListener(written -> {
            pendingBytes -= size + BYTES_PER_WRITE;
            if (!written.isSuccess()) {
                failOutput(written.cause());
            }
            if (pendingBytes == 0) {
                sendGathered();
            }
        });
    }

    private boolean isWritable() {
        return channel.isOpen() && !outputFailed;
    }

    /** A peer that closes with replies unread resets the connection, while its last requests may still be in the kernel. */
    private void failOutput(Throwable cause) {
        outputFailed = true;
        if (inputEnded || !channel.config().isAutoRead() || !(cause instanceof IOException)) {
            fail(cause);
        }
    }

    private void reportClose() {
        if (listener != null) {
            listener.closed(closeReason);
        }
    }

    private static Endpoint endpointOf(SocketAddress address) {
        return address instanceof InetSocketAddress inet
                ? new Endpoint(NetUtil.toAddressString(inet.getAddress()), inet.getPort())
                : new Endpoint(address.toString(), 0);
    }
}
