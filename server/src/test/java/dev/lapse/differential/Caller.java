package dev.lapse.differential;

import dev.lapse.testing.Resp;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;

/** A connection that sends words as they are and returns exact replies. */
final class Caller implements AutoCloseable {
    private final Socket socket;
    private final InputStream in;
    private final ByteArrayOutputStream unsent = new ByteArrayOutputStream();

    Caller(int port) throws IOException {
        socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setSoTimeout(30_000);
        in = new BufferedInputStream(socket.getInputStream());
    }

    Answer call(String... words) throws IOException {
        send(List.of(words));
        return receive();
    }

    /** Nothing leaves until a reply is asked for. */
    void send(List<String> words) {
        unsent.writeBytes(Resp.encode(words.toArray()));
    }

    Answer receive() throws IOException {
        unsent.writeTo(socket.getOutputStream());
        unsent.reset();
        return Answer.read(in);
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
