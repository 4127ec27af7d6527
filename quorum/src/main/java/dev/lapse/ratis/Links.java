package dev.lapse.ratis;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.lapse.config.MemberAddress;
import java.util.Map;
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
        NettyChannelBuilder builder = NettyChannelBuilder.forTarget(MemberId.targetOf(member))
                .proxyDetector(address -> null)
                .eventLoopGroup(thread)
                .channelType(NettyUtils.getSocketChannelClass(thread))
                .directExecutor()
                .disableRetry();
        return (tls == null ? builder.usePlaintext() : builder.sslContext(tls)).build();
    }

    @Override
    public void close() {
        channels.values().forEach(ManagedChannel::shutdownNow);
        thread.shutdownGracefully(0, 1, SECONDS).awaitUninterruptibly(Timing.ANSWER);
    }
}
