package dev.lapse.cli.remote;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lapse.host.Endpoint;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URLDecoder;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/** Where a server is and how to log in to it. Neither its text nor a parsing error shows the password. */
public record Address(
        String host,
        int port,
        @Nullable String user,
        @Nullable String password,
        @Nullable SSLSocketFactory tls) {

    private static final int DEFAULT_PORT = 6379;

    // java.net.URI refuses the underscores of container names, and quotes the whole text in its errors.
    private static final Pattern URI = Pattern.compile("(?<scheme>rediss?)://(?:(?<login>.*)@)?"
            + "(?:\\[(?<ipv6>[\\p{XDigit}:.]+)]|(?<host>[\\w.-]+))(?::(?<port>\\d{1,5}))?(?:/\\d*)?");

    public static Address loopback(int port) {
        return new Address("127.0.0.1", port, null, null, null);
    }

    /** A loopback port that is free now. Another program may take it before the caller does. */
    public static Address freeLoopback() throws IOException {
        try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return loopback(probe.getLocalPort());
        }
    }

    /** A lone word before the {@code @} is the password, as for redis-cli, unless the environment supplies one. */
    static Address parse(String uri, @Nullable String environmentPassword, Access access) {
        Matcher parts = URI.matcher(uri);
        if (!parts.matches()) {
            throw new IllegalArgumentException("a server's URI looks like redis[s]://[[user]:password@]host[:port]");
        }
        int port = parts.group("port") == null ? DEFAULT_PORT : Integer.parseInt(parts.group("port"));
        if (port < 1 || port > 65_535) {
            throw new IllegalArgumentException("the port in a URI must be between 1 and 65535");
        }
        String login = parts.group("login") == null ? "" : parts.group("login");
        if (!login.contains(":")) {
            login = environmentPassword == null ? ":" + login : login + ":";
        }
        String password = decode(login.substring(login.indexOf(':') + 1));
        return new Address(
                parts.group(parts.group("ipv6") == null ? "host" : "ipv6"),
                port,
                decode(login.substring(0, login.indexOf(':'))),
                password == null ? environmentPassword : password,
                parts.group("scheme").equals("rediss") ? access.tls() : null);
    }

    private static @Nullable String decode(String escaped) {
        try {
            return escaped.isEmpty() ? null : URLDecoder.decode(escaped.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException quotesThePassword) {
            throw new IllegalArgumentException("write a % in a URI's user or password as %25");
        }
    }

    /** Another node that takes the same credentials. */
    public Address at(String otherHost, int otherPort) {
        return new Address(otherHost, otherPort, user, password, tls);
    }

    /** A node as this one names it. When it says "loopback" it means its own machine, which need not be the caller's. */
    public Address announced(String otherHost, int otherPort) {
        boolean itsOwnMachine = otherHost.matches("localhost|127\\.0\\.0\\.1|::1") && !host.startsWith("127.");
        return at(itsOwnMachine ? host : otherHost, otherPort);
    }

    /** The same server under another login. */
    public Address as(@Nullable String otherUser, @Nullable String otherPassword) {
        return new Address(host, port, otherUser, otherPassword, tls);
    }

    @Override
    public String toString() {
        return new Endpoint(host, port).toString();
    }
}
