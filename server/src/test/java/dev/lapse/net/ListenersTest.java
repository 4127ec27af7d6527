package dev.lapse.net;

import static dev.lapse.testing.Patience.await;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lapse.Lapse;
import dev.lapse.ServerThread;
import dev.lapse.config.Config;
import dev.lapse.testing.Programs;
import dev.lapse.testing.Resp;
import dev.lapse.testing.SocketClient;
import io.netty.channel.Channel;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ListenersTest extends SocketTest {
    @TempDir
    Path folder;

    @Test
    void aClientWaitsInTheBacklogUntilTheServerHasStarted() throws IOException {
        Config config = new Config();
        List<Channel> accepted = new ArrayList<>();
        try (EventLoop loop = new EventLoop(config, true)) {
            Listeners listeners = new Listeners(loop, config);
            try (Socket early = new Socket(InetAddress.getLoopbackAddress(), listeners.listen(0, accepted::add))) {
                listeners.listen(0, accepted::add);
                loop.poll(0);

                assertThat(early.isConnected()).isTrue();
                assertThat(accepted).isEmpty();
            }
        }
    }

    @Test
    void aUnixSocketAloneIsEnoughAndReplacesAnAbandonedOne() throws IOException {
        Path path = folder.resolve("s");
        ServerSocketChannel.open(StandardProtocolFamily.UNIX)
                .bind(UnixDomainSocketAddress.of(path))
                .close();
        String group = Files.getAttribute(folder, "posix:group").toString();
        String directives = "--port 0 --unixsocket s --unixsocketperm 660 --unixsocketgroup " + group;

        try (ServerThread server = startStandalone(folder, directives);
                SocketChannel socket = SocketChannel.open(UnixDomainSocketAddress.of(path))) {
            socket.write(US_ASCII.encode("CLIENT INFO\r\n"));
            socket.shutdownOutput();

            assertThat((String) Resp.read(Channels.newInputStream(socket))).contains("addr=" + path + ":0", "flags=U");
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(path)))
                    .isEqualTo("rw-rw----");
            assertThat(server.port()).isZero();
        }
        assertThat(path).doesNotExist();
    }

    @Test
    void aUnixSocketNeverReplacesAFileOrALiveSocket() throws IOException {
        Path file = Files.writeString(folder.resolve("file"), "kept");
        Path live = folder.resolve("live");
        start("unixsocket", live);

        assertThatThrownBy(() -> start("unixsocket", file)).hasMessageEndingWith("it exists and is not a socket");
        assertThatThrownBy(() -> start("unixsocket", live)).hasMessageEndingWith("already in use");
        assertThat(file).hasContent("kept");
        assertThat(live).exists();
    }

    @Test
    void thePortMovesUnlessTheNewOneIsTaken() throws IOException {
        Lapse server = start();
        SocketClient admin = connect(server);
        int oldPort = server.port();
        int newPort = Programs.freePort();

        assertThat(admin.errorOf("CONFIG", "SET", "port", start().port())).contains("already in use");
        assertThat(connect(server).call("PING")).isEqualTo("PONG");

        assertThat(admin.call("CONFIG", "SET", "port", newPort)).isEqualTo("OK");
        assertThat(connect(newPort).info("tcp_port")).isEqualTo(newPort);
        assertThatIOException().isThrownBy(() -> new SocketClient(oldPort));
    }

    @Test
    @EnabledOnOs(value = OS.LINUX, disabledReason = "other systems have only one loopback address")
    void bindAndTheSourceAddressApply() throws IOException {
        Lapse server = start();
        SocketClient admin = connect(server);

        assertThat(admin.call("CONFIG", "SET", "bind", "127.0.0.2")).isEqualTo("OK");
        assertThat(closedLater(new SocketClient(new Socket("127.0.0.2", server.port())))
                        .call("PING"))
                .isEqualTo("PONG");
        assertThatIOException().isThrownBy(() -> connect(server));

        connect(start("bind-source-addr", "127.0.0.3")).call("REPLICAOF", "127.0.0.2", server.port());
        await().until(() -> ((String) admin.call("CLIENT", "LIST")).contains(" addr=127.0.0.3:"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void keepAliveHasItsInterval(boolean embedded) {
        try (EventLoop loop = new EventLoop(Config.fromArguments(List.of("--tcp-keepalive", "60")), embedded)) {
            Channel socket = loop.transport.newSocket();
            socket.unsafe().register(loop.io, socket.newPromise());
            loop.keepAlive(socket);

            assertThat(loop.transport.keepAliveOptions())
                    .map(option -> socket.config().getOption(option))
                    .containsExactly(60, 20, 3);
        }
    }
}
