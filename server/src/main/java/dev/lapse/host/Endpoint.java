package dev.lapse.host;

/** A host and port, or the path of a Unix socket with port 0. */
public record Endpoint(String host, int port) {
    public boolean isUnixSocket() {
        return port == 0;
    }

    /** For the numeric addresses that a {@link Connection} reports. */
    public boolean isLocal() {
        return isUnixSocket() || host.startsWith("127.") || host.equals("::1");
    }

    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
