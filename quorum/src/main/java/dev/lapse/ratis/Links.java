package dev.lapse.ratis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.lapse.config.MemberAddress;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.ratis.thirdparty.io.grpc.Channel;
import org.apache.ratis.thirdparty.io.grpc.ManagedChannel;
import org.apache.ratis.thirdparty.io.grpc.netty.NettyChannelBuilder;
import org.apache.ratis.thirdparty.io.grpc.netty.NettyServerBuilder;
import org.apache.ratis.thirdparty.io.netty.channel.EventLoopGroup;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.SslContext;
import org.apache.ratis.util.NettyUtils;
import org.jspecify.annotations.Nullable;

/** A member's connections to the others, for everything but entries. */
final class Links implements AutoCloseable {
    private final @Nullable SslContext tls;
    private final EventLoopGroup thread;
    private final Map<MemberAddress, ManagedChannel> channels = new ConcurrentHashMap<>();
    private final Set<ManagedChannel> unfinished = ConcurrentHashMap.newKeySet();

    Links(String member, @Nullable SslContext tls) {
        this.tls = tls;
        this.thread = NettyUtils.newEventLoopGroup("lapse-quorum-links-" + member, 1, true);
    }

    boolean hasKey() {
        return tls != null;
    }

    /** The peer port is served by the same thread. */
    NettyServerBuilder share(NettyServerBuilder server) {
        return server.bossEventLoopGroup(thread)
                .workerEventLoopGroup(thread)
                .channelType(NettyUtils.getServerChannelClass(thread));
    }

    Channel to(MemberAddress member) {
        return channels.computeIfAbsent(member, this::open);
    }

    /** The next call connects at once, and looks the name up again. Calls under way go on to their deadlines. */
    void drop(MemberAddress member) {
        ManagedChannel channel = channels.remove(member);
        if (channel != null) {
            channel.shutdown();
        }
    }

    /** A connection that the caller shuts down. Answers come on the network's thread. */
    ManagedChannel open(MemberAddress member) {
        NettyChannelBuilder builder = NettyChannelBuilder.forTarget(HostNames.targetOf(member))
                .proxyDetector(address -> null)
                .eventLoopGroup(thread)
                .channelType(NettyUtils.getSocketChannelClass(thread))
                .directExecutor()
                .disableRetry();
        ManagedChannel channel = (tls == null ? builder.usePlaintext() : builder.sslContext(tls)).build();
        unfinished.removeIf(ManagedChannel::isTerminated);
        unfinished.add(channel);
        return channel;
    }

    @Override
    public void close() {
        unfinished.forEach(ManagedChannel::shutdownNow);
        try {
            // A channel needs the thread to end, and until then it keeps gRPC's shared threads alive.
            for (ManagedChannel channel : unfinished) {
                channel.awaitTermination(Timing.ANSWER, MILLISECONDS);
            }
        } catch (InterruptedException impatient) {
            Thread.currentThread().interrupt();
        }
        // The quiet period is for a connection that was accepted just as the port closed.
        thread.shutdownGracefully(Timing.TICK, Timing.ANSWER, MILLISECONDS).awaitUninterruptibly(Timing.ANSWER);
    }
}
