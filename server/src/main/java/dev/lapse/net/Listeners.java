package dev.lapse.net;

import dev.lapse.config.Config;
import dev.lapse.config.ConfigException;
import dev.lapse.config.ServerSettings;
import dev.lapse.engine.Engine;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.ServerChannel;
import io.netty.channel.socket.SocketProtocolFamily;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens the sockets that the configuration asks for. */
public final class Listeners {
    private static final Logger LOG = LoggerFactory.getLogger(Listeners.class);

    private final EventLoop loop;
    private final Config config;

    public Listeners(EventLoop loop, Config config) {
        this.loop = loop;
        this.config = config;
    }

    /** Takes the engine's clients on {@code port}, or with {@code anyPort} on a free one, which becomes the setting. */
    public void serve(Engine engine, boolean anyPort) {
        int port = config.get(ServerSettings.PORT);
        if (port == 0 && !anyPort) {
            throw new ConfigException("port is 0, so there is nothing to listen on");
        }
        int bound = listen(
                port, channel -> channel.pipeline().addLast(new ChannelConnection(channel, engine.clients()::accept)));
        config.set(ServerSettings.PORT, bound);
    }

    /** Listens on every address of {@code bind}, and returns the port. Port 0 takes a free one. */
    public int listen(int wantedPort, Consumer<Channel> initializer) {
        int port = wantedPort;
        for (String entry : config.get(ServerSettings.BIND)) {
            boolean optional = entry.startsWith("-");
            String host = optional ? entry.substring(1) : entry;
            InetSocketAddress address =
                    new InetSocketAddress(host.equals("*") ? "0.0.0.0" : host.equals("::*") ? "::" : host, port);
            ChannelFuture binding = loop.await(bootstrap(address, initializer).bind(address));
            if (binding.isSuccess()) {
                port = ((InetSocketAddress) binding.channel().localAddress()).getPort();
            } else if (optional) {
                LOG.debug("Not listening on the optional address {}: {}", host, reasonOf(binding, address));
            } else {
                throw new ConfigException("cannot listen on " + host + ":" + port + ": " + reasonOf(binding, address));
            }
        }
        return port;
    }

    private ServerBootstrap bootstrap(InetSocketAddress address, Consumer<Channel> initializer) {
        SocketProtocolFamily family =
                address.getAddress() instanceof Inet6Address ? SocketProtocolFamily.INET6 : SocketProtocolFamily.INET;
        ChannelFactory<ServerChannel> listeners = () -> loop.transport.newListener(family);
        return new ServerBootstrap()
                .group(loop.io)
                .channelFactory(listeners)
                .option(ChannelOption.SO_BACKLOG, config.get(ServerSettings.TCP_BACKLOG))
                .option(ChannelOption.SO_REUSEADDR, true)
                .childOption(ChannelOption.SO_KEEPALIVE, config.get(ServerSettings.TCP_KEEPALIVE) > 0)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        loop.configure(channel);
                        initializer.accept(channel);
                    }
                });
    }

    private static String reasonOf(ChannelFuture binding, InetSocketAddress address) {
        String message = String.valueOf(binding.cause().getMessage());
        return address.isUnresolved()
                ? "unknown host"
                : message.substring(message.lastIndexOf(':') + 1).strip();
    }
}
