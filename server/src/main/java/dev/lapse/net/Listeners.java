package dev.lapse.net;

import dev.lapse.config.AccessSettings;
import dev.lapse.config.Config;
import dev.lapse.config.ConfigException;
import dev.lapse.config.ServerSettings;
import dev.lapse.config.Setting;
import dev.lapse.engine.client.Clients;
import dev.lapse.host.ProcessFacts;
import dev.lapse.loop.Lifecycle;
import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** Opens the sockets that the configuration asks for, and follows its changes. */
public final class Listeners {
    /** For the server's own files and sockets, and for connections that are being refused. */
    private static final int RESERVED_FILES = 128;

    private final EventLoop loop;
    private final Config config;

    public Listeners(EventLoop loop, Config config) {
        this.loop = loop;
        this.config = config;
    }

    /** Takes the engine's clients. With {@code anyPort}, port 0 takes a free one, which becomes the setting. */
    public void serve(Clients clients, Lifecycle lifecycle, boolean anyPort) {
        boolean hasUnixSocket = !config.get(ServerSettings.UNIXSOCKET).isEmpty();
        if (config.get(ServerSettings.PORT) == 0 && !anyPort && !hasUnixSocket && !tls().isServing()) {
            throw new ConfigException("port is 0 and there is no tls-port or unixsocket, so nothing to listen on");
        }
        fitClientsToOpenFiles();
        tls().start();
        Consumer<Channel> plain = channel -> {
            channel.config().setOption(ChannelOption.ALLOW_HALF_CLOSURE, true);
            channel.pipeline().addLast(new ChannelConnection(channel, loop.directIo, clients::accept));
        };
        follow(ServerSettings.PORT, anyPort, plain);
        follow(AccessSettings.TLS_PORT, false, plain.andThen(tls()::accept));
        if (hasUnixSocket) {
            lifecycle.onClose(new UnixSocket(loop, config, plain)::remove);
        }
    }

    /** Listens on every address of {@code bind}, also when that changes, and returns the port. Port 0 takes a free one. */
    public int listen(int wantedPort, Consumer<Channel> initializer) {
        TcpPort listener = new TcpPort(loop, config, initializer);
        int port = listener.open(wantedPort);
        config.beforeChange(ServerSettings.BIND, addresses -> listener.open(port));
        return port;
    }

    /** Such as {@code port 6379, tls-port 6380}. */
    public static String describe(Config config) {
        return Stream.of(ServerSettings.PORT, AccessSettings.TLS_PORT, ServerSettings.UNIXSOCKET)
                .filter(setting ->
                        !config.get(setting).equals(0) && !config.get(setting).equals(""))
                .map(setting -> setting + " " + config.get(setting))
                .collect(Collectors.joining(", "));
    }

    public Tls tls() {
        return loop.tls;
    }

    private void follow(Setting<Integer> port, boolean anyPort, Consumer<Channel> initializer) {
        TcpPort listener = new TcpPort(loop, config, initializer);
        if (anyPort || config.get(port) != 0) {
            config.set(port, listener.open(config.get(port)));
        }
        Consumer<Object> reopen = changed -> {
            if (config.get(port) == 0) {
                listener.close();
            } else {
                listener.open(config.get(port));
            }
        };
        config.beforeChange(port, reopen::accept);
        config.beforeChange(ServerSettings.BIND, reopen::accept);
    }

    /** Clients must never take the descriptors that the log and the snapshots need. */
    private void fitClientsToOpenFiles() {
        long openFiles = ProcessFacts.maxOpenFiles();
        if (openFiles == 0) {
            return;
        }
        long most = Math.max(1, openFiles - RESERVED_FILES);
        String reason = "the limit of " + openFiles + " open files (ulimit -n) leaves room for " + most + " clients";
        if (config.get(ServerSettings.MAXCLIENTS) > most) {
            LoggerFactory.getLogger(Listeners.class).warn("Lowering maxclients: {}", reason);
            config.set(ServerSettings.MAXCLIENTS, (int) most);
        }
        config.beforeChange(ServerSettings.MAXCLIENTS, clients -> {
            if (clients > most) {
                throw new ConfigException(reason);
            }
        });
    }
}
