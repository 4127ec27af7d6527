package dev.lapse.ratis;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;

/** Ports for members in this JVM, which have to know each other's before they start. */
final class FreePorts {
    /** Below those that the kernel gives to connections, so that none takes a member's port while it is down. */
    private static final int FIRST = 20_000;

    private static final int COUNT = 12_000;
    private static final AtomicInteger NEXT = new AtomicInteger(new SplittableRandom().nextInt(COUNT));

    private FreePorts() {}

    static int next() {
        for (int tried = 1; ; tried++) {
            int port = FIRST + NEXT.getAndIncrement() % COUNT;
            try (ServerSocket probe = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
                return probe.getLocalPort();
            } catch (IOException taken) {
                if (tried == COUNT) {
                    throw new UncheckedIOException(taken);
                }
            }
        }
    }
}
