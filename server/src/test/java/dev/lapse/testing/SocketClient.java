package dev.lapse.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.toMap;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.util.Map;

/** A client on a real loopback socket that can also misbehave. Replies are as {@link Resp} reads them. */
public final class SocketClient implements AutoCloseable {
    private static final int TIMEOUT_MILLIS = 60_000;

    private final Socket socket;
    private final InputStream in;

    public SocketClient(int port) throws IOException {
        this(new Socket(InetAddress.getLoopbackAddress(), port));
    }

    public SocketClient(Socket socket) throws IOException {
        this.socket = socket;
        socket.setSoTimeout(TIMEOUT_MILLIS);
        socket.setTcpNoDelay(true);
        in = new BufferedInputStream(socket.getInputStream());
    }

    public Object call(Object... words) throws IOException {
        return send(words).read();
    }

    /** The error that a command gives, or its reply as text if it gives none. */
    public String errorOf(Object... words) throws IOException {
        Object reply = call(words);
        return reply instanceof Resp.Failure failure ? failure.text() : "no error but " + reply;
    }

    public SocketClient send(Object... words) throws IOException {
        socket.getOutputStream().write(Resp.encode(words));
        return this;
    }

    public SocketClient sendRaw(String text) throws IOException {
        socket.getOutputStream().write(text.getBytes(ISO_8859_1));
        return this;
    }

    /** Sends text to a server that may hang up in the middle of it. */
    public SocketClient offer(String text) throws IOException {
        try {
            return sendRaw(text);
        } catch (SocketException hungUp) {
            return this;
        }
    }

    public Object read() throws IOException {
        return Resp.read(in);
    }

    /** Everything until the server closes or resets the connection. */
    public String readToEnd() throws IOException {
        StringBuilder text = new StringBuilder();
        try {
            byte[] piece = new byte[1 << 16];
            for (int count = in.read(piece); count >= 0; count = in.read(piece)) {
                text.append(new String(piece, 0, count, ISO_8859_1));
            }
        } catch (SocketException reset) {
            // A server that closes with input unread resets the connection.
        }
        return text.toString();
    }

    public Map<String, String> info() throws IOException {
        return ((String) call("INFO"))
                .lines()
                .filter(line -> line.contains(":"))
                .collect(toMap(line -> line.split(":", 2)[0], line -> line.split(":", 2)[1]));
    }

    public long info(String field) throws IOException {
        return Long.parseLong(info().get(field));
    }

    public Socket socket() {
        return socket;
    }

    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
