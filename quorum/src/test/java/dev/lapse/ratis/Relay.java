package dev.lapse.ratis;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.apache.ratis.util.function.CheckedRunnable;

/** A proxy in front of a peer port. */
final class Relay implements AutoCloseable {
    private final ServerSocket listener;
    private final int target;
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();
    private final AtomicInteger epoch = new AtomicInteger();
    private volatile boolean silent;
    private volatile boolean deaf;
    private volatile long budget = Long.MAX_VALUE;

    Relay(Server server) throws IOException {
        listener = new ServerSocket(server.address.peerPort(), 50, InetAddress.getLoopbackAddress());
        target = FreePorts.next();
        server.listenPort = target;
        inBackground(this::accept);
    }

    /** As a partition that outlasts TCP's patience: no connection closes, and those that it has seen never carry a byte again. */
    void swallow() {
        silent = true;
        epoch.incrementAndGet();
    }

    /** Until {@link #mend}, requests arrive and their answers do not. */
    void loseAnswers() {
        deaf = true;
    }

    /** Holds each connection up once it has carried so much, until {@link #mend}. */
    void stallAfter(long bytes) {
        budget = bytes;
    }

    /** Those who have lost answers see their connections break. */
    void mend() throws IOException {
        for (Socket socket : deaf ? sockets : List.<Socket>of()) {
            socket.close();
        }
        deaf = false;
        silent = false;
        budget = Long.MAX_VALUE;
    }

    @Override
    public void close() throws IOException {
        mend();
        listener.close();
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    private void accept() throws IOException {
        while (true) {
            Socket near = listener.accept();
            int born = silent ? -1 : epoch.get();
            sockets.add(near);
            inBackground(() -> {
                try (near;
                        Socket far = new Socket(InetAddress.getLoopbackAddress(), target)) {
                    inBackground(() -> copy(far, near, born));
                    copy(near, far, born);
                }
            });
        }
    }

    private void copy(Socket from, Socket to, int born) throws IOException {
        try (from;
                to) {
            to.setTcpNoDelay(true);
            byte[] buffer = new byte[1 << 16];
            long carried = 0;
            for (int count; (count = from.getInputStream().read(buffer)) > 0; carried += count) {
                while (carried > budget) {
                    LockSupport.parkNanos(5_000_000);
                }
                if (born == epoch.get() && !(deaf && from.getPort() == target)) {
                    to.getOutputStream().write(buffer, 0, count);
                }
            }
        }
    }

    private static void inBackground(CheckedRunnable<IOException> task) {
        Thread thread = new Thread(() -> {
            try {
                task.run();
            } catch (IOException closed) {
                // That is how each of them ends.
            }
        });
        thread.setDaemon(true);
        thread.start();
    }
}
