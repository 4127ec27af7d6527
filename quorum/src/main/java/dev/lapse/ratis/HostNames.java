package dev.lapse.ratis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lapse.config.MemberAddress;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLEncoder;
import java.net.UnknownHostException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.ratis.thirdparty.io.grpc.EquivalentAddressGroup;
import org.apache.ratis.thirdparty.io.grpc.NameResolver;
import org.apache.ratis.thirdparty.io.grpc.NameResolverProvider;
import org.apache.ratis.thirdparty.io.grpc.NameResolverRegistry;
import org.apache.ratis.thirdparty.io.grpc.Status;
import org.apache.ratis.thirdparty.io.grpc.StatusOr;
import org.jspecify.annotations.Nullable;

/** Looks a member's host up for each new connection. gRPC's own resolver keeps an answer for 30 seconds, and refuses an underscore. */
final class HostNames extends NameResolverProvider {
    private static final String SCHEME = "lapse";

    static {
        NameResolverRegistry.getDefaultRegistry().register(new HostNames());
    }

    private HostNames() {}

    /** As gRPC names a server. */
    static String targetOf(MemberAddress member) {
        return SCHEME + ":///" + URLEncoder.encode(member.toString(), UTF_8);
    }

    @Override
    public String getDefaultScheme() {
        return SCHEME;
    }

    @Override
    protected boolean isAvailable() {
        return true;
    }

    /** The lowest, so that it is nobody's default. */
    @Override
    protected int priority() {
        return 0;
    }

    @Override
    public @Nullable NameResolver newNameResolver(URI target, NameResolver.Args arguments) {
        return SCHEME.equals(target.getScheme())
                ? new Lookup(MemberAddress.parse(target.getPath().substring(1)), arguments)
                : null;
    }

    private static final class Lookup extends NameResolver {
        private final MemberAddress member;
        private final Args arguments;

        /** Null once it is shut down, after which gRPC may still ask for a retry. */
        private @Nullable Listener2 listener;

        Lookup(MemberAddress member, Args arguments) {
            this.member = member;
            this.arguments = arguments;
        }

        @Override
        public String getServiceAuthority() {
            return SCHEME;
        }

        @Override
        public void start(Listener2 listener) {
            this.listener = listener;
            refresh();
        }

        @Override
        public void refresh() {
            Listener2 asker = listener;
            if (asker == null) {
                return;
            }
            requireNonNull(arguments.getOffloadExecutor()).execute(() -> {
                try {
                    List<EquivalentAddressGroup> found = Stream.of(InetAddress.getAllByName(member.host()))
                            .map(address ->
                                    new EquivalentAddressGroup(new InetSocketAddress(address, member.peerPort())))
                            .toList();
                    asker.onResult(ResolutionResult.newBuilder()
                            .setAddressesOrError(StatusOr.fromValue(found))
                            .build());
                } catch (UnknownHostException unknown) {
                    asker.onError(Status.UNAVAILABLE.withCause(unknown));
                }
            });
        }

        @Override
        public void shutdown() {
            listener = null;
        }
    }
}
