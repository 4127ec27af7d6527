package dev.lapse.net;

import dev.lapse.Lapse;
import dev.lapse.ServerThread;
import dev.lapse.config.Config;
import dev.lapse.testing.SocketClient;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.junit.jupiter.api.AfterEach;

/** The base of a test that talks to embedded servers over real sockets. */
abstract class SocketTest {
    static final int MIB = 1 << 20;

    private final Deque<AutoCloseable> opened = new ArrayDeque<>();

    @AfterEach
    final void closeAll() throws Exception {
        for (AutoCloseable resource : opened) {
            resource.close();
        }
    }

    /** Takes directives and their values, in pairs. */
    Lapse start(Object... settings) {
        return start(Lapse.builder(), settings);
    }

    Lapse start(Lapse.Builder builder, Object... settings) {
        for (int i = 0; i < settings.length; i += 2) {
            builder.set(settings[i].toString(), settings[i + 1].toString());
        }
        return closedLater(builder.start());
    }

    SocketClient connect(Lapse server) throws IOException {
        return connect(server.port());
    }

    SocketClient connect(int port) throws IOException {
        return closedLater(new SocketClient(port));
    }

    /** As {@code lapse serve} runs it, which is on the native transport where there is one. */
    ServerThread startStandalone(Path folder, String directives) {
        List<String> arguments = new ArrayList<>(List.of("--dir", folder.toString(), "--appendonly", "no"));
        arguments.addAll(List.of(directives.split(" ")));
        return closedLater(ServerThread.standalone(Config.fromArguments(arguments)));
    }

    <T extends AutoCloseable> T closedLater(T resource) {
        opened.push(resource);
        return resource;
    }
}
