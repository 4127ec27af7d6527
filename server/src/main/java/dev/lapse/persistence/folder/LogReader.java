package dev.lapse.persistence.folder;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Reads the records of one log file, and tells a torn end from damage.
 *
 * <p>A record is torn if the file ends inside it, or turns to zeros there, as some file systems leave it after a power
 * cut. A damaged length can also make the file seem to end inside a record. Dropping that "record" would drop all that
 * follows, so one that has swallowed what looks like another command counts as damage.
 */
public final class LogReader {
    public enum Kind {
        COMMAND,
        ANNOTATION,
        END,
        TORN,
        DAMAGED
    }

    private static final int READ_BYTES = 1 << 18;
    private static final Pattern COMMAND_START = Pattern.compile("\r\n\\*\\d+\r\n\\$\\d\\d?\r\n[A-Za-z]+\r\n");

    private final InputStream source;
    private final Buffer window = new Buffer(READ_BYTES);
    private final List<Bytes> arguments = new ArrayList<>();
    private final LogChecksum checksum = new LogChecksum();
    private long windowOffset;
    private int start;
    private int position;
    private boolean starved;
    private String annotation = "";

    /** The stream is {@code offset} bytes into its file. */
    public LogReader(InputStream source, long offset) {
        this.source = source;
        this.windowOffset = offset;
    }

    /** Where the current record starts. For a checksum that does not match, where the bytes that it covers start. */
    public long offset() {
        return windowOffset + start;
    }

    /** Valid until the next record. */
    public List<Bytes> arguments() {
        return arguments;
    }

    public String annotation() {
        return annotation;
    }

    public Kind next() throws IOException {
        start = position;
        while (!parse()) {
            if (!starved) {
                return onlyZerosFrom(position - 1) ? Kind.TORN : Kind.DAMAGED;
            }
            if (!readMore()) {
                return window.isEmpty() ? Kind.END : swallowedACommand() ? Kind.DAMAGED : Kind.TORN;
            }
        }
        if (arguments.isEmpty() && LogChecksum.isChecksum(annotation)) {
            return verify();
        }
        checksum.add(window.array(), start, position - start);
        return arguments.isEmpty() ? Kind.ANNOTATION : Kind.COMMAND;
    }

    private Kind verify() {
        long coveredBytes = checksum.bytes();
        if (checksum.contradicts(annotation)) {
            windowOffset -= coveredBytes;
            return Kind.DAMAGED;
        }
        return Kind.ANNOTATION;
    }

    /** Fails just past a byte that does not belong, or at the end of the window, and is then {@link #starved}. */
    private boolean parse() {
        position = start;
        starved = false;
        arguments.clear();
        int first = nextByte();
        if (first == '#') {
            return parseAnnotation();
        }
        int count = first == '*' ? number() : -1;
        for (int i = 0; i < count; i++) {
            if (!parseArgument()) {
                return false;
            }
        }
        return count > 0;
    }

    private boolean parseAnnotation() {
        int letter = nextByte();
        while (letter >= ' ') {
            letter = nextByte();
        }
        annotation = new String(window.array(), start, position - start, ISO_8859_1).strip();
        return letter == '\n' || (letter == '\r' && nextByte() == '\n');
    }

    private boolean parseArgument() {
        int length = nextByte() == '$' ? number() : -1;
        if (length < 0) {
            return false;
        }
        if (length > window.length() - position) {
            starved = true;
            return false;
        }
        arguments.add(Bytes.wrap(window.array(), position, length));
        position += length;
        return nextByte() == '\r' && nextByte() == '\n';
    }

    /** The digits up to the end of the line, or -1. */
    private int number() {
        int from = position;
        long value = 0;
        int letter = nextByte();
        while (letter >= '0' && letter <= '9' && value <= Buffer.MAX_BYTES) {
            value = value * 10 + (letter - '0');
            letter = nextByte();
        }
        boolean valid = position > from + 1 && value <= Buffer.MAX_BYTES && letter == '\r' && nextByte() == '\n';
        return valid ? (int) value : -1;
    }

    private int nextByte() {
        starved = position == window.length();
        return starved ? -1 : window.array()[position++] & 0xff;
    }

    /** Doubles what the window holds of the record, so that a long one is parsed only a few times over. */
    private boolean readMore() throws IOException {
        window.dropFirst(start);
        windowOffset += start;
        start = 0;
        int wanted = Math.min(Math.max(READ_BYTES, window.length()), Buffer.MAX_BYTES - window.length());
        int at = window.extend(wanted);
        int read = source.readNBytes(window.array(), at, wanted);
        window.truncate(at + read);
        return read > 0;
    }

    private boolean onlyZerosFrom(int index) throws IOException {
        for (int at = index; at < window.length(); at++) {
            if (window.array()[at] != 0) {
                return false;
            }
        }
        for (byte[] more = source.readNBytes(READ_BYTES); more.length > 0; more = source.readNBytes(READ_BYTES)) {
            if (!Bytes.wrap(new byte[more.length]).equals(Bytes.wrap(more))) {
                return false;
            }
        }
        return true;
    }

    private boolean swallowedACommand() {
        return COMMAND_START
                .matcher(new String(window.array(), 0, window.length(), ISO_8859_1))
                .find();
    }
}
