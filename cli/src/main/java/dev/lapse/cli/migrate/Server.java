package dev.lapse.cli.migrate;

import dev.lapse.cli.remote.Address;
import dev.lapse.cli.remote.Info;
import dev.lapse.cli.remote.Wire;
import dev.lapse.cli.remote.WireException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A node or a Sentinel. Sentinel closes a node's connections when its role changes, so a command that finds its
 * connection gone is sent once more.
 */
final class Server implements AutoCloseable {
    private Address address;
    private @Nullable Wire wire;

    Server(Address address) {
        this.address = address;
    }

    Address address() {
        return address;
    }

    void logInLike(Address other) {
        close();
        address = address.as(other.user(), other.password());
    }

    @Nullable
    Object call(Object... words) {
        return exchange(open -> Optional.ofNullable(open.call(words))).orElse(null);
    }

    /** Empty if the server refuses. */
    Optional<Object> attempt(Object... words) {
        return exchange(open -> open.attempt(words));
    }

    List<?> list(Object... words) {
        return exchange(open -> open.list(words));
    }

    Info info() {
        return exchange(Wire::info);
    }

    long timeMicros() {
        return exchange(Wire::timeMicros);
    }

    /** The first question. REDISCLI_AUTH goes to every server alike, also to one that has no password yet. */
    Info greet() {
        try {
            return info();
        } catch (WireException e) {
            if (!e.getMessage().contains("without any password configured")) {
                throw e;
            }
            logInLike(address.as(null, null));
            return info();
        }
    }

    /** The replication section alone, which is cheap enough to poll. */
    Info replication() {
        return new Info(Wire.text(call("INFO", "replication")));
    }

    /** Empty if the server does not answer. */
    Optional<Info> replicationIfUp() {
        try {
            return Optional.of(replication());
        } catch (WireException e) {
            return Optional.empty();
        }
    }

    /** Whether it answers, and as a primary. */
    boolean leads() {
        return replicationIfUp().filter(info -> !info.isReplica()).isPresent();
    }

    /** As bytes, since a password may be any. */
    byte[] setting(String name) {
        return (byte[]) list("CONFIG", "GET", name).get(1);
    }

    /** None for a name that only other machines know. */
    static List<InetAddress> resolve(String host) {
        try {
            return Arrays.asList(InetAddress.getAllByName(host));
        } catch (UnknownHostException e) {
            return List.of();
        }
    }

    static boolean isLoopback(String host) {
        return resolve(host).stream().anyMatch(InetAddress::isLoopbackAddress);
    }

    private <T> T exchange(Function<Wire, T> exchange) {
        boolean reused = wire != null;
        try {
            if (wire == null) {
                wire = Wire.open(address);
            }
            return exchange.apply(wire);
        } catch (WireException e) {
            if (e.isRefusal()) {
                throw e;
            }
            close();
            if (!reused) {
                throw e;
            }
            return exchange(exchange);
        }
    }

    @Override
    public void close() {
        if (wire != null) {
            wire.close();
            wire = null;
        }
    }

    @Override
    public String toString() {
        return address.toString();
    }
}
