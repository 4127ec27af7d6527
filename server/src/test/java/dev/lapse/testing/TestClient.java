package dev.lapse.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Words;
import dev.lapse.host.Connection;
import dev.lapse.host.Endpoint;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A client in a {@link World}. Commands are lines as typed into redis-cli; replies are as {@link Resp} reads them. */
public final class TestClient {
    private final World world;
    private final Wire wire;
    private final Buffer received = new Buffer();

    TestClient(World world, String host, Endpoint server) {
        this.world = world;
        this.wire = world.connect(host, server, new Connection.Listener() {
            @Override
            public void received(ByteBuffer data) {
                int count = data.remaining();
                int at = received.extend(count);
                data.get(received.array(), at, count);
            }

            @Override
            public void closed(String reason) {}
        });
    }

    /** Sends a command and returns its reply, which has to be the only one. */
    public Object call(String line) {
        return callWords(wordsOf(line));
    }

    public Object callWords(Object... words) {
        sendWords(words);
        List<Object> replies = replies();
        assertThat(replies).as("replies to %s", words[0]).hasSize(1);
        return replies.get(0);
    }

    /** Asserts a command's reply. Integers stand for Longs, also inside lists. */
    public TestClient expect(String line, Object wanted) {
        assertThat(call(line)).as(line).isEqualTo(widen(wanted));
        return this;
    }

    /** Asserts that a command fails with an error that starts so. */
    public TestClient expectError(String line, String start) {
        assertThat(call(line))
                .as(line)
                .isInstanceOfSatisfying(
                        Resp.Failure.class, error -> assertThat(error.text()).startsWith(start));
        return this;
    }

    /** Runs commands, none of which may fail. */
    public TestClient run(String... lines) {
        for (String line : lines) {
            Object reply = call(line);
            assertThat(reply instanceof Resp.Failure)
                    .as("%s gave %s", line, reply)
                    .isFalse();
        }
        return this;
    }

    /** Sends a command without giving the server a turn. */
    public TestClient send(String line) {
        return sendWords(wordsOf(line));
    }

    public TestClient sendWords(Object... words) {
        return sendRaw(Resp.encode(words));
    }

    public TestClient sendRaw(byte[] bytes) {
        wire.write(bytes, 0, bytes.length);
        return this;
    }

    /** Lets the world settle, and takes every whole reply and push that has arrived. */
    public List<Object> replies() {
        world.settle();
        return arrivedReplies();
    }

    /** As {@link #replies()}, with no turn for any node. */
    public List<Object> arrivedReplies() {
        ByteArrayInputStream in = new ByteArrayInputStream(received.array(), 0, received.length());
        List<Object> replies = new ArrayList<>();
        int unread = received.length();
        try {
            while (unread > 0) {
                replies.add(Resp.read(in));
                unread = in.available();
            }
        } catch (EOFException partial) {
            // The rest of it is still to come.
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        received.dropFirst(received.length() - unread);
        return replies;
    }

    /** Lets the world settle, and takes the bytes that have arrived, as Latin-1. */
    public String rawReplies() {
        world.settle();
        String text = new String(received.array(), 0, received.length(), ISO_8859_1);
        received.truncate(0);
        return text;
    }

    public Map<String, String> info() {
        Map<String, String> fields = new LinkedHashMap<>();
        ((String) call("INFO everything"))
                .lines()
                .filter(line -> line.contains(":"))
                .forEach(line -> fields.put(line.split(":", 2)[0], line.split(":", 2)[1]));
        return fields;
    }

    public Wire wire() {
        return wire;
    }

    public boolean isClosed() {
        world.settle();
        return wire.isClosed();
    }

    public void close() {
        wire.close();
        world.settle();
    }

    private static Object[] wordsOf(String line) {
        return Words.split(Bytes.wrap(line.getBytes(ISO_8859_1))).stream()
                .map(Bytes::toArray)
                .toArray();
    }

    private static Object widen(Object value) {
        if (value instanceof List<?> list) {
            return list.stream().map(TestClient::widen).toList();
        }
        return value instanceof Integer number ? Long.valueOf(number) : value;
    }
}
