package dev.lapse.net;

import dev.lapse.config.Config;
import dev.lapse.config.ServerSettings;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelConfig;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.ServerChannel;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks after a listening socket. When accepting fails, as it does without a free descriptor, it rests a while. */
final class Acceptor extends ChannelInboundHandlerAdapter {
    private static final Logger LOG = LoggerFactory.getLogger(Acceptor.class);
    private static final long REST_MILLIS = 1000;

    private final EventLoop loop;

    private Acceptor(EventLoop loop) {
        this.loop = loop;
    }

    static ServerBootstrap bootstrap(
            EventLoop loop, Config config, ChannelFactory<ServerChannel> sockets, Consumer<Channel> initializer) {
        return new ServerBootstrap()
                .group(loop.io)
                .channelFactory(sockets)
                .option(ChannelOption.SO_BACKLOG, config.get(ServerSettings.TCP_BACKLOG))
                .option(ChannelOption.AUTO_READ, false)
                .handler(new Acceptor(loop))
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        loop.configure(channel);
                        initializer.accept(channel);
                    }
                });
    }

    /** The system's words, without the name of the call that Netty puts first. */
    static String reasonOf(Throwable fault) {
        String message = String.valueOf(fault.getMessage());
        return message.substring(message.lastIndexOf(':') + 1).strip();
    }

    /** Opening a socket drives Netty too, before the server has its users. Clients wait in the backlog until the loop runs. */
    @Override
    public void channelActive(ChannelHandlerContext context) {
        Channel socket = context.channel();
        loop.post(() -> socket.config().setAutoRead(socket.isOpen()));
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The task cannot fail.
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        ChannelConfig socket = context.channel().config();
        if (socket.isAutoRead()) {
            LOG.warn("Cannot accept connections for now: {}", reasonOf(cause));
            socket.setAutoRead(false);
            context.executor().schedule(() -> socket.setAutoRead(true), REST_MILLIS, TimeUnit.MILLISECONDS);
        }
    }
}
