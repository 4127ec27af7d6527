package dev.lapse.console;

import dev.lapse.host.Clock;
import dev.lapse.host.Endpoint;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.util.NetUtil;
import java.net.InetSocketAddress;
import java.util.function.BiConsumer;
import org.slf4j.LoggerFactory;

/** One browser or scraper. It notes one request at a time, and belongs to the engine's thread. */
@SuppressWarnings("FutureReturnValueIgnored") // A close has no outcome to act on.
final class HttpConnection extends SimpleChannelInboundHandler<HttpObject> {
    private final Channel channel;
    private final Clock clock;
    private final BiConsumer<HttpConnection, Visit> listener;
    private long idleSinceNanos;
    private boolean answering;
    private boolean keepAlive;

    HttpConnection(Channel channel, Clock clock, BiConsumer<HttpConnection, Visit> listener) {
        this.channel = channel;
        this.clock = clock;
        this.listener = listener;
        this.idleSinceNanos = clock.nanos();
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, HttpObject message) {
        if (!(message instanceof HttpRequest request)) {
            return;
        }
        if (answering) {
            // A client that pipelines has to ask again for what a closed connection leaves unanswered.
            keepAlive = false;
            channel.config().setAutoRead(false);
            return;
        }
        InetSocketAddress remote = (InetSocketAddress) channel.remoteAddress();
        Visit visit = new Visit(request, new Endpoint(NetUtil.toAddressString(remote.getAddress()), remote.getPort()));
        answering = true;
        keepAlive = request.decoderResult().isSuccess() && !visit.hasBody() && HttpUtil.isKeepAlive(request);
        idleSinceNanos = clock.nanos();
        listener.accept(this, visit);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        LoggerFactory.getLogger(HttpConnection.class).debug("Closing an HTTP connection: {}", cause.toString());
        close();
    }

    void send(FullHttpResponse response) {
        HttpUtil.setKeepAlive(response, keepAlive);
        channel.writeAndFlush(response).addListener(written -> {
            if (written.isSuccess() && keepAlive) {
                answering = false;
            } else {
                close();
            }
        });
    }

    /** Since its last whole request, so a peer that sends or reads a byte at a time counts as idle. */
    long idleNanos() {
        return clock.nanos() - idleSinceNanos;
    }

    boolean isOpen() {
        return channel.isOpen();
    }

    void close() {
        channel.close();
    }
}
