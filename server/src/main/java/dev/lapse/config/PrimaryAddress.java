package dev.lapse.config;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Numbers;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Where a replica finds its primary. */
public record PrimaryAddress(String host, int port) {
    /** Host names know no letter case. */
    public boolean isSameAs(@Nullable PrimaryAddress other) {
        return other != null && host.equalsIgnoreCase(other.host) && port == other.port;
    }

    @Override
    public String toString() {
        return host + ":" + port;
    }

    static final class HostAndPort implements Syntax<Optional<PrimaryAddress>> {
        @Override
        public Optional<PrimaryAddress> parse(List<Bytes> words, Optional<PrimaryAddress> previous) {
            if (words.size() != 2) {
                throw new ConfigException("wrong number of arguments");
            }
            if (words.get(0).is("NO") && words.get(1).is("ONE")) {
                return Optional.empty();
            }
            long port = Numbers.parseLong(words.get(1));
            if (port < 0 || port > 65_535) {
                throw new ConfigException("Invalid master port");
            }
            return Optional.of(new PrimaryAddress(words.get(0).toString(), (int) port));
        }

        @Override
        public List<Bytes> format(Optional<PrimaryAddress> primary) {
            return primary.map(address -> List.of(Bytes.of(address.host), Bytes.of(address.port)))
                    .orElse(List.of());
        }

        @Override
        public List<List<Bytes>> lines(Optional<PrimaryAddress> primary) {
            return List.of(primary.isEmpty() ? Syntax.words("no one") : format(primary));
        }

        @Override
        public String hint() {
            return "host and port";
        }
    }
}
