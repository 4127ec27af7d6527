package dev.lapse.ratis;

import dev.lapse.config.MemberAddress;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.awaitility.Awaitility;

/** One server's log, on loopback. */
final class Node {
    /** Below the ports that the kernel hands out, so that no connection takes one while its member is down. */
    private static final AtomicInteger PORTS =
            new AtomicInteger(20_000 + (int) (ProcessHandle.current().pid() % 20) * 500);

    static MemberAddress newAddress() {
        int port = freePort();
        return new MemberAddress("127.0.0.1", port - 10_000, port);
    }

    static int freePort() {
        while (true) {
            try (ServerSocket socket = new ServerSocket(PORTS.incrementAndGet(), 1, InetAddress.getLoopbackAddress())) {
                return socket.getLocalPort();
            } catch (IOException taken) {
                // The next may be free.
            }
        }
    }

    static void await(String what, BooleanSupplier condition) {
        Awaitility.await(what)
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(5))
                .dontCatchUncaughtExceptions()
                .atMost(Duration.ofSeconds(30))
                .until(condition::getAsBoolean);
    }
}
