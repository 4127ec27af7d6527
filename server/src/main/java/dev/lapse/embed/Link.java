package dev.lapse.embed;

import dev.lapse.host.Threads;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;

/**
 * A loopback relay that can be slowed, held or cut. Point a replica at {@link #port()} in place of its primary.
 *
 * <p>Each direction of a connection has a thread that stamps bytes as they arrive and one that sends them when they are
 * due, so a delay adds latency without limiting throughput. Any thread may call any method.
 */
public final class Link implements AutoCloseable {
    private static final int CHUNK_BYTES = 64 * 1024;
    private static final int MAX_QUEUED_BYTES = 16 * 1024 * 1024;
    private static final int CONNECT_TIMEOUT_MILLIS = 5000;

    private final InetSocketAddress target;
    private final ServerSocket listener;
    private final Object lock = new Object();
    private final Set<Socket> sockets = new HashSet<>();
    private final Queue<Thread> threads = new ConcurrentLinkedQueue<>();
    private long delayNanos;
    private boolean held;
    private boolean severed;

    private Link(InetSocketAddress target, ServerSocket listener) {
        this.target = target;
        this.listener = listener;
    }

    /** Opens a relay to a port of this machine. */
    public static Link to(int port) {
        return to(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
    }

    public static Link to(InetSocketAddress target) {
        return between(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), target);
    }

    public static Link between(InetSocketAddress entrance, InetSocketAddress target) {
        try {
            Link link = new Link(target, new ServerSocket(entrance.getPort(), 0, entrance.getAddress()));
            link.spawn(link::acceptAll);
            return link;
        } catch (IOException e) {
            throw new UncheckedIOException("cannot open a relay on loopback", e);
        }
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** Makes bytes wait this long in each direction, including those already on their way. */
    public void delay(Duration oneWay) {
        if (oneWay.isNegative()) {
            throw new IllegalArgumentException("a delay cannot be negative: " + oneWay);
        }
        synchronized (lock) {
            delayNanos = oneWay.toNanos();
            lock.notifyAll();
        }
    }

    /** Delivers nothing until {@link #release()}. Connections stay open and no byte is lost. */
    public void hold() {
        synchronized (lock) {
            held = true;
        }
    }

    /** Drops every connection with its undelivered bytes, and turns new ones away until {@link #release()}. */
    public void cut() {
        synchronized (lock) {
            severed = true;
            drop(List.copyOf(sockets));
        }
    }

    /** Ends a hold or a cut. The delay stays. */
    public void release() {
        synchronized (lock) {
            held = false;
            severed = false;
            lock.notifyAll();
        }
    }

    /** Returns once its threads have ended. */
    @Override
    public void close() {
        shut();
        // The first is the one that starts the others, so the queue is complete once that has ended.
        Threads.join(threads.stream().limit(1).toList());
        Threads.join(threads);
    }

    private void shut() {
        closeQuietly(listener);
        cut();
    }

    private void acceptAll() {
        while (!listener.isClosed()) {
            try {
                join(listener.accept());
            } catch (IOException closed) {
                shut();
            }
        }
    }

    private void join(Socket near) {
        Socket far = new Socket();
        List<Socket> ends = List.of(near, far);
        synchronized (lock) {
            if (severed) {
                drop(ends);
                return;
            }
            sockets.addAll(ends);
        }
        try {
            far.connect(target, CONNECT_TIMEOUT_MILLIS);
            for (Lane lane : List.of(new Lane(near, far), new Lane(far, near))) {
                lane.to.setTcpNoDelay(true);
                spawn(lane::receive);
                spawn(lane::deliver);
            }
        } catch (IOException targetIsDown) {
            drop(ends);
        }
    }

    private void drop(List<Socket> ends) {
        synchronized (lock) {
            for (Socket end : ends) {
                sockets.remove(end);
                closeQuietly(end);
            }
            lock.notifyAll();
        }
    }

    private static void closeQuietly(Closeable socket) {
        try {
            socket.close();
        } catch (IOException ignored) {
            // The socket is unusable either way, which is all that the caller wants.
        }
    }

    private void spawn(Runnable work) {
        Thread thread = new Thread(work, "lapse-link");
        thread.setDaemon(true);
        threads.removeIf(earlier -> earlier.getState() == Thread.State.TERMINATED);
        threads.add(thread);
        thread.start();
    }

    /** Bytes that arrived together. An empty chunk stands for the sender's hang-up, which is delayed like data. */
    private static final class Chunk {
        final long arrivalNanos = System.nanoTime();
        final byte[] bytes;

        Chunk(byte[] bytes) {
            this.bytes = bytes;
        }
    }

    /** One direction of one connection. */
    private final class Lane {
        private final Socket from;
        private final Socket to;
        private final Queue<Chunk> queue = new ArrayDeque<>();
        private int queuedBytes;

        Lane(Socket from, Socket to) {
            this.from = from;
            this.to = to;
        }

        void receive() {
            byte[] buffer = new byte[CHUNK_BYTES];
            try {
                InputStream in = from.getInputStream();
                for (int length = in.read(buffer); length > 0; length = in.read(buffer)) {
                    add(new Chunk(Arrays.copyOf(buffer, length)));
                    awaitRoom();
                }
            } catch (IOException | InterruptedException ignored) {
                // A reset is passed on as a hang-up, after the bytes that came before it.
            }
            add(new Chunk(new byte[0]));
        }

        void deliver() {
            try {
                for (byte[] bytes = takeDue(); bytes.length > 0; bytes = takeDue()) {
                    to.getOutputStream().write(bytes);
                }
            } catch (IOException | InterruptedException ignored) {
                // The receiver is gone, so the connection ends as it does on a hang-up.
            }
            drop(List.of(from, to));
        }

        private void add(Chunk chunk) {
            synchronized (lock) {
                queue.add(chunk);
                queuedBytes += chunk.bytes.length;
                lock.notifyAll();
            }
        }

        private void awaitRoom() throws InterruptedException {
            synchronized (lock) {
                while (queuedBytes >= MAX_QUEUED_BYTES && !from.isClosed()) {
                    lock.wait();
                }
            }
        }

        private byte[] takeDue() throws InterruptedException {
            synchronized (lock) {
                while (!to.isClosed()) {
                    Chunk next = queue.peek();
                    if (next == null || held) {
                        lock.wait();
                        continue;
                    }
                    long earlyNanos = next.arrivalNanos + delayNanos - System.nanoTime();
                    if (earlyNanos <= 0) {
                        queuedBytes -= next.bytes.length;
                        lock.notifyAll();
                        return queue.remove().bytes;
                    }
                    TimeUnit.NANOSECONDS.timedWait(lock, earlyNanos);
                }
                return new byte[0];
            }
        }
    }
}
