package dev.lapse.ratis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.zip.CRC32C;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.jspecify.annotations.Nullable;

/**
 * Reads one file of Ratis's log. After a header, each record is a varint length, an entry, and the CRC-32C of both. Ratis
 * writes them over zeros.
 */
final class SegmentReader {
    private static final byte[] HEADER = "RaftLog1".getBytes(UTF_8);
    private static final int SECTOR = 512;
    private static final int MAX_VARINT = 4;

    /** Every entry begins with its term, which is field 1. */
    private static final byte TERM_TAG = 8;

    private final Segments.Segment segment;
    private final byte[] bytes;
    private int at;
    private long nextIndex;

    SegmentReader(Segments.Segment segment) throws IOException {
        this.segment = segment;
        this.bytes = Files.readAllBytes(segment.file());
        this.at = Arrays.equals(HEADER, Arrays.copyOf(bytes, HEADER.length)) ? HEADER.length : 0;
        this.nextIndex = segment.first();
    }

    long nextIndex() {
        return nextIndex;
    }

    /** Null at the end, and at a record that is not intact. */
    @Nullable
    LogEntryProto next() throws IOException {
        LogEntryProto entry = at == 0 || isComplete() ? null : entryAt(at);
        if (entry == null || entry.getIndex() != nextIndex) {
            return null;
        }
        at = endOfRecord(at);
        nextIndex++;
        return entry;
    }

    boolean isComplete() {
        return !segment.isOpen() && nextIndex > segment.last();
    }

    /**
     * Whether the rest is nothing, or a write that did not finish: a record that lacks its end or a sector, with no intact
     * one after it. A record that is all there and wrong may have been acknowledged.
     */
    boolean endsOrIsTorn() throws IOException {
        int used = bytes.length;
        while (used > at && bytes[used - 1] == 0) {
            used--;
        }
        for (int later = at; later < used; later++) {
            LogEntryProto entry = entryAt(later);
            if (entry != null && entry.getIndex() >= nextIndex) {
                return false;
            }
        }
        int end = at == 0 ? HEADER.length : endOfRecord(at);
        if (used < end) {
            return true;
        }
        for (int from = at; from < end; from = (from / SECTOR + 1) * SECTOR) {
            int to = Math.min((from / SECTOR + 1) * SECTOR, bytes.length);
            if (Arrays.equals(bytes, from, to, new byte[to - from], 0, to - from)) {
                return true;
            }
        }
        return false;
    }

    /** Also syncs what is left, which a killed process may have written and not synced. */
    void cutOffRest() throws IOException {
        try (FileChannel file = FileChannel.open(segment.file(), StandardOpenOption.WRITE)) {
            file.truncate(at).force(true);
        }
    }

    private @Nullable LogEntryProto entryAt(int start) throws IOException {
        int body = endOfLength(start);
        int checksumAt = endOfRecord(start) - Integer.BYTES;
        if (checksumAt <= body || checksumAt + Integer.BYTES > bytes.length || bytes[body] != TERM_TAG) {
            return null;
        }
        CRC32C checksum = new CRC32C();
        checksum.update(bytes, start, checksumAt - start);
        return (int) checksum.getValue() == ByteBuffer.wrap(bytes).getInt(checksumAt)
                ? LogEntryProto.parseFrom(ByteBuffer.wrap(bytes, body, checksumAt - body))
                : null;
    }

    private int endOfLength(int start) {
        int last = start;
        while (last < bytes.length && last < start + MAX_VARINT - 1 && bytes[last] < 0) {
            last++;
        }
        return last + 1;
    }

    private int endOfRecord(int start) {
        int body = endOfLength(start);
        int length = 0;
        for (int i = Math.min(body, bytes.length) - 1; i >= start; i--) {
            length = (length << 7) | (bytes[i] & 0x7f);
        }
        return body + length + Integer.BYTES;
    }
}
