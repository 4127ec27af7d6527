package dev.lapse.net;

import dev.lapse.config.Config;
import dev.lapse.config.ConfigException;
import dev.lapse.config.ServerSettings;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.SocketProtocolFamily;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One port, on every address of {@code bind}. */
final class TcpPort {
    private static final Logger LOG = LoggerFactory.getLogger(TcpPort.class);

    private final EventLoop loop;
    private final Config config;
    private final Consumer<Channel> initializer;
    private final List<Channel> sockets = new ArrayList<>();

    TcpPort(EventLoop loop, Config config, Consumer<Channel> initializer) {
        this.loop = loop;
        this.config = config;
        this.initializer = initializer.andThen(loop::keepAlive);
    }

    /** Listens on this port in place of the last, and returns it. Port 0 takes a free one. */
    int open(int wantedPort) {
        close();
        int port = wantedPort;
        for (String entry : config.get(ServerSettings.BIND)) {
            boolean optional = entry.startsWith("-");
            String host = optional ? entry.substring(1) : entry;
            InetSocketAddress address =
                    new InetSocketAddress(host.equals("*") ? "0.0.0.0" : host.equals("::*") ? "::" : host, port);
            ChannelFuture binding = bind(address);
            if (binding.isSuccess()) {
                sockets.add(binding.channel());
                port = ((InetSocketAddress) binding.channel().localAddress()).getPort();
                continue;
            }
            String reason = address.isUnresolved() ? "unknown host" : Acceptor.reasonOf(binding.cause());
            if (!optional) {
                throw new ConfigException("cannot listen on " + host + ":" + port + ": " + reason);
            }
            LOG.debug("Not listening on the optional address {}: {}", host, reason);
        }
        return port;
    }

    /** The connections that it accepted stay open. */
    void close() {
        for (Channel socket : sockets) {
            var unused = loop.await(socket.close());
            // Java's own sockets give up their port at the next poll.
            loop.poll(0);
        }
        sockets.clear();
    }

    private ChannelFuture bind(InetSocketAddress address) {
        SocketProtocolFamily family =
                address.getAddress() instanceof Inet6Address ? SocketProtocolFamily.INET6 : SocketProtocolFamily.INET;
        return loop.await(Acceptor.bootstrap(loop, config, () -> loop.transport.newListener(family), initializer)
                .option(ChannelOption.SO_REUSEADDR, true)
                .bind(address));
    }
}
