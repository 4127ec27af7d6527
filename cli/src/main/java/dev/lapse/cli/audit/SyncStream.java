package dev.lapse.cli.audit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.lapse.cli.remote.Wire;
import dev.lapse.engine.report.Version;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/** The snapshot that a server sends in answer to {@code SYNC}. It ends there, though the socket stays open. */
final class SyncStream extends InputStream {
    private static final int MAX_HEADER_CHARS = 1024;
    private static final String MARKED = "$EOF:";

    private final InputStream socket;
    private final byte[] endMark;
    private final byte[] tail;
    private long remainingBytes;

    private SyncStream(InputStream socket, long lengthBytes, byte[] endMark) {
        this.socket = socket;
        this.remainingBytes = lengthBytes;
        this.endMark = endMark;
        this.tail = new byte[endMark.length];
    }

    /** Uses up the connection. */
    static InputStream request(Wire wire) throws IOException {
        // Where the server understands them, these spare its disk and keep it from queueing writes for us.
        wire.attempt("REPLCONF", "capa", "eof");
        wire.attempt("REPLCONF", "rdb-only", 1);
        // Otherwise Valkey writes an older format, and fails on the first hash with field deadlines.
        wire.attempt("REPLCONF", "version", Version.VALKEY);
        InputStream socket = wire.stream("SYNC");
        String header = readHeader(socket);
        if (header.startsWith(MARKED)) {
            return new SyncStream(
                    socket, Long.MAX_VALUE, header.substring(MARKED.length()).getBytes(ISO_8859_1));
        }
        if (!header.matches("\\$\\d{1,18}")) {
            throw new IOException("SYNC was answered with " + header);
        }
        return new SyncStream(socket, Long.parseLong(header.substring(1)), new byte[0]);
    }

    /** The server sends empty lines while it prepares the snapshot. */
    private static String readHeader(InputStream socket) throws IOException {
        StringBuilder line = new StringBuilder();
        while (line.length() < MAX_HEADER_CHARS) {
            int next = socket.read();
            if (next < 0) {
                throw new EOFException("the server hung up");
            }
            if (next == '\n' && !line.isEmpty()) {
                break;
            }
            if (next >= ' ') {
                line.append((char) next);
            }
        }
        return line.toString();
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
        if (remainingBytes == 0) {
            return -1;
        }
        int count = socket.read(target, offset, (int) Math.min(length, remainingBytes));
        if (count > 0) {
            int fresh = Math.min(count, tail.length);
            System.arraycopy(tail, fresh, tail, 0, tail.length - fresh);
            System.arraycopy(target, offset + count - fresh, tail, tail.length - fresh, fresh);
            remainingBytes = endMark.length > 0 && Arrays.equals(tail, endMark) ? 0 : remainingBytes - count;
        }
        return count;
    }
}
