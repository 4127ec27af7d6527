package dev.lapse.config;

import dev.lapse.bytes.Bytes;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where a member of a quorum is found: by clients at {@code port}, and by the other members at {@code peerPort}. */
public record MemberAddress(String host, int port, int peerPort) {
    private static final int PEER_PORT_DISTANCE = 10_000;
    private static final int MAX_PORT = 65_535;
    private static final Pattern ENTRY =
            Pattern.compile("(?:\\[([0-9a-f:.]+)]|([a-z0-9._-]+)):(\\d{1,5})(?:@(\\d{1,5}))?");

    /** Reads {@code host:port[@peer-port]}, with an IPv6 address in brackets, or throws {@link ConfigException}. */
    public static MemberAddress parse(String text) {
        Matcher entry = ENTRY.matcher(text.toLowerCase(Locale.ROOT));
        if (!entry.matches()) {
            throw new ConfigException(Bytes.of(text).quoted() + " is not a member's host:port[@peer-port]");
        }
        int port = Integer.parseInt(entry.group(3));
        int peerPort = entry.group(4) == null ? port + PEER_PORT_DISTANCE : Integer.parseInt(entry.group(4));
        if (Math.min(port, peerPort) == 0 || Math.max(port, peerPort) > MAX_PORT || port == peerPort) {
            throw new ConfigException(text + " needs two different ports from 1 to " + MAX_PORT + ". Unless @ names it,"
                    + " the peer port is the port plus " + PEER_PORT_DISTANCE);
        }
        return new MemberAddress(entry.group(1) == null ? entry.group(2) : entry.group(1), port, peerPort);
    }

    /** {@code host:port}, which tells the members apart. */
    public String name() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }

    public PrimaryAddress forClients() {
        return new PrimaryAddress(host, port);
    }

    /** As {@link #parse} reads it. */
    @Override
    public String toString() {
        return peerPort == port + PEER_PORT_DISTANCE ? name() : name() + "@" + peerPort;
    }
}
