package dev.lapse.net;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.lapse.config.Config;
import dev.lapse.config.ConfigException;
import dev.lapse.config.ServerSettings;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import java.io.IOException;
import java.net.ConnectException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.UserPrincipalNotFoundException;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/** Listens at the path of {@code unixsocket}. */
final class UnixSocket {
    private final Path path;

    UnixSocket(EventLoop loop, Config config, Consumer<Channel> initializer) {
        path = config.resolve(config.get(ServerSettings.UNIXSOCKET));
        try {
            removeAbandoned();
            ChannelFuture binding =
                    loop.await(Acceptor.bootstrap(loop, config, loop.transport::newUnixListener, initializer)
                            .bind(loop.transport.unixAddress(path)));
            if (!binding.isSuccess()) {
                throw new IOException(Acceptor.reasonOf(binding.cause()), binding.cause());
            }
            setRights(config.get(ServerSettings.UNIXSOCKETPERM), config.get(ServerSettings.UNIXSOCKETGROUP));
        } catch (IOException e) {
            String reason = e instanceof UserPrincipalNotFoundException ? "unixsocketgroup is unknown" : e.getMessage();
            throw new ConfigException("cannot listen on " + path + ": " + reason, e);
        }
    }

    void remove() {
        try {
            Files.deleteIfExists(path);
        } catch (IOException e) {
            LoggerFactory.getLogger(UnixSocket.class).warn("Could not remove {}: {}", path, e.toString());
        }
    }

    /** What a crash left behind goes, but never an ordinary file or the socket of a running server. */
    private void removeAbandoned() throws IOException {
        if (!Files.exists(path, NOFOLLOW_LINKS)) {
            return;
        }
        if (!Files.readAttributes(path, BasicFileAttributes.class, NOFOLLOW_LINKS)
                .isOther()) {
            throw new IOException("it exists and is not a socket");
        }
        try {
            SocketChannel.open(UnixDomainSocketAddress.of(path)).close();
        } catch (ConnectException abandoned) {
            Files.delete(path);
            return;
        }
        throw new IOException("Address already in use");
    }

    private void setRights(int mode, String group) throws IOException {
        if (!group.isEmpty()) {
            Files.setAttribute(
                    path,
                    "posix:group",
                    path.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByGroupName(group));
        }
        if (mode != 0) {
            Files.setAttribute(path, "unix:mode", mode);
        }
    }
}
