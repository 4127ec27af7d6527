package dev.lapse.net;

import dev.lapse.config.Config;
import dev.lapse.config.ServerSettings;
import dev.lapse.engine.Engine;
import dev.lapse.host.Connection;
import dev.lapse.host.Endpoint;
import dev.lapse.host.Network;
import dev.lapse.host.Threads;
import dev.lapse.host.Workers;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelOption;
import io.netty.channel.FixedRecvByteBufAllocator;
import io.netty.channel.ManualIoEventLoop;
import io.netty.channel.PreferHeapByteBufAllocator;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The real network and threads for one engine, owned by the thread that creates it.
 *
 * <p>That thread drives Netty by hand, and handlers only note what arrived. Commands run between polls, outside any
 * Netty call, so a script that overruns can poll again without re-entering anything.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Outcomes are taken from listeners.
public final class EventLoop implements Network, Workers, AutoCloseable {
    static final int READ_BYTES = 64 * 1024;

    /**
     * How long chores wait for more input after a reply. A client's next request then finds no slice in its way, and a
     * client on this machine finds a free core, where it would otherwise wait out the scheduler's milliseconds.
     * Only native sockets can wait so briefly.
     */
    private static final long COURTESY_NANOS = 100_000;

    private static final int KEEPALIVE_PROBES = 3;
    private static final int MAX_KEEPALIVE_SECONDS = 32_767;

    final Transport transport;
    final ManualIoEventLoop io;
    final Tls tls;
    final @Nullable DirectSocketIo directIo;

    private final ByteBufAllocator allocator;
    private final Queue<Thread> laneThreads = new ConcurrentLinkedQueue<>();
    private final Queue<Runnable> posted = new ConcurrentLinkedQueue<>();
    private final List<ExecutorService> lanes = new ArrayList<>();
    private final Config config;
    private @Nullable Executor resolver;

    /** An embedded loop uses no native code and no direct buffers, since a pool of those cannot be freed on demand. */
    public EventLoop(Config config, boolean embedded) {
        this.config = config;
        this.transport = embedded ? Transport.NIO : Transport.best();
        this.io = new ManualIoEventLoop(Thread.currentThread(), transport.handlers());
        // One thread needs one arena, and chunks of 1 MiB keep an idle server small.
        this.allocator = embedded
                ? new PreferHeapByteBufAllocator(new PooledByteBufAllocator(false, 1, 0, 8192, 7, 0, 0, false))
                : new PooledByteBufAllocator(true, 1, 1, 8192, 7, 256, 64, true);
        this.tls = new Tls(config, this);
        this.directIo = transport == Transport.EPOLL ? new DirectSocketIo() : null;
    }

    /** Turns the engine until it stops. */
    public void run(Engine engine) {
        while (!engine.lifecycle().isStopped()) {
            for (Runnable task = posted.poll(); task != null; task = posted.poll()) {
                task.run();
            }
            long idleNanos = engine.turn();
            if (engine.hasJustAnswered()) {
                idleNanos = Math.max(idleNanos, COURTESY_NANOS);
            }
            poll(engine.lifecycle().isStopped() || !posted.isEmpty() ? 0 : idleNanos);
        }
    }

    @Override
    public void poll(long timeoutNanos) {
        if (timeoutNanos <= 0) {
            io.runNow();
        } else {
            io.run(Math.min(timeoutNanos, TimeUnit.SECONDS.toNanos(1)));
        }
    }

    @Override
    public Connection connect(Endpoint peer, boolean withTls, Connection.Listener listener) {
        Channel channel = transport.newSocket();
        ChannelConnection connection = new ChannelConnection(channel, directIo, peer, listener);
        configure(channel);
        keepAlive(channel);
        channel.pipeline().addLast(connection);
        if (withTls) {
            tls.connect(channel);
        }
        channel.unsafe().register(io, channel.newPromise());
        if (resolver == null) {
            resolver = lane("resolver");
        }
        String sourceHost = config.get(ServerSettings.BIND_SOURCE_ADDR);
        // Looking a name up can take seconds.
        resolver.execute(() -> {
            InetSocketAddress address = new InetSocketAddress(peer.host(), peer.port());
            InetSocketAddress source = sourceHost.isEmpty() ? null : new InetSocketAddress(sourceHost, 0);
            io.execute(() -> channel.connect(address, source).addListener(attempt -> {
                if (!attempt.isSuccess()) {
                    connection.fail(
                            address.isUnresolved()
                                    ? new UnknownHostException("unknown host " + peer.host())
                                    : attempt.cause());
                }
            }));
        });
        return connection;
    }

    @Override
    public Executor lane(String name) {
        String threadName = Thread.currentThread().getName() + "-" + name;
        ExecutorService lane = Executors.newSingleThreadExecutor(task -> {
            Thread thread = new Thread(task, threadName);
            thread.setDaemon(true);
            laneThreads.add(thread);
            return thread;
        });
        lanes.add(lane);
        return lane;
    }

    @Override
    public void post(Runnable task) {
        posted.add(task);
        try {
            io.execute(() -> {});
        } catch (RejectedExecutionException closed) {
            posted.clear();
        }
    }

    /** Waits for the lanes to finish their work, and closes every socket. */
    @Override
    public void close() {
        lanes.forEach(ExecutorService::shutdown);
        io.shutdownGracefully(0, 0, TimeUnit.SECONDS);
        while (!io.isTerminated()) {
            io.runNow();
        }
        Threads.join(laneThreads);
    }

    void configure(Channel channel) {
        // One read for each poll: a second would nearly always find nothing, and a busy peer cannot crowd others out.
        channel.config().setRecvByteBufAllocator(new FixedRecvByteBufAllocator(READ_BYTES).maxMessagesPerRead(1));
        channel.config().setAllocator(allocator);
    }

    /** A dead peer is found after twice {@code tcp-keepalive}, as in Redis. */
    void keepAlive(Channel channel) {
        int seconds = Math.min(config.get(ServerSettings.TCP_KEEPALIVE), MAX_KEEPALIVE_SECONDS);
        if (seconds > 0) {
            List<ChannelOption<Integer>> options = transport.keepAliveOptions();
            channel.config().setOption(ChannelOption.SO_KEEPALIVE, true);
            channel.config().setOption(options.get(0), seconds);
            channel.config().setOption(options.get(1), Math.max(1, seconds / KEEPALIVE_PROBES));
            channel.config().setOption(options.get(2), KEEPALIVE_PROBES);
        }
    }

    /** Drives Netty until an operation of its own is over. */
    ChannelFuture await(ChannelFuture operation) {
        while (!operation.isDone()) {
            io.runNow();
        }
        return operation;
    }
}
