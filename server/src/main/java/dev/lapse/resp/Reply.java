package dev.lapse.resp;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Numbers;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** Writes replies. Callers say what they mean in RESP3's terms, and a RESP2 client gets Redis's older form of it. */
public final class Reply {
    private static final byte[] OK = {'+', 'O', 'K', '\r', '\n'};
    private static final long MAX_EXACT_WHOLE = 1L << 53;

    private final Buffer out = new Buffer();
    private boolean resp3;

    public Buffer buffer() {
        return out;
    }

    public boolean isResp3() {
        return resp3;
    }

    public void useResp3(boolean resp3) {
        this.resp3 = resp3;
    }

    public void ok() {
        out.put(OK);
    }

    public Reply status(String text) {
        return line('+', text);
    }

    /** Writes an error as one element of a larger reply. A command that fails throws {@link ErrorReply} instead. */
    public Reply error(String text) {
        return line('-', text);
    }

    public Reply integer(long value) {
        return header(':', value);
    }

    /** The integer 1 or 0, which is how most commands say yes or no in both protocols. */
    public Reply integer(boolean value) {
        return integer(value ? 1 : 0);
    }

    public Reply bool(boolean value) {
        return resp3 ? line('#', value ? "t" : "f") : integer(value);
    }

    public Reply decimal(double value) {
        long whole = (long) value;
        // Most scores are times or counts, which need no string on the way.
        if (whole > 0 && whole < MAX_EXACT_WHOLE && (double) whole == value) {
            return resp3 ? header(',', whole) : bulk(whole);
        }
        return decimal(Numbers.formatDouble(value));
    }

    /** A number that is already spelled out. */
    public Reply decimal(String text) {
        return resp3 ? line(',', text) : bulk(text);
    }

    public Reply bigNumber(String digits) {
        return resp3 ? line('(', digits) : bulk(digits);
    }

    /** A string, or nil for null. */
    public Reply bulk(@Nullable Bytes value) {
        if (value == null) {
            return nil();
        }
        int at = reserveBulk(value.length());
        value.copyTo(out.array(), at);
        return this;
    }

    public Reply bulk(String text) {
        return bulk(Bytes.of(text));
    }

    /** An integer as a string. */
    public Reply bulk(long number) {
        if (number < 0) {
            return bulk(Bytes.of(number));
        }
        int digits = Numbers.digitCount(number);
        int at = reserveBulk(digits);
        Numbers.writeDigits(number, out.array(), at, digits);
        return this;
    }

    /** Frames a string that the caller fills in, and returns where it starts in the buffer's array. */
    public int reserveBulk(int length) {
        int at = header('$', length, length + 2);
        endLineAt(at + length);
        return at;
    }

    /** Text for people to read, such as {@code INFO}. */
    public Reply verbatim(String text) {
        return verbatim("txt", Bytes.of(text));
    }

    public Reply verbatim(String format, Bytes text) {
        if (!resp3) {
            return bulk(text);
        }
        header('=', format.length() + 1L + text.length());
        out.put(format).put(':').put(text);
        return endLine();
    }

    public Reply nil() {
        return resp3 ? nothing() : header('$', -1);
    }

    public Reply nilArray() {
        return resp3 ? nothing() : header('*', -1);
    }

    public Reply array(long count) {
        return header('*', count);
    }

    public Reply bulks(Collection<Bytes> values) {
        array(values.size());
        values.forEach(this::bulk);
        return this;
    }

    public Reply map(long pairs) {
        return resp3 ? header('%', pairs) : array(2 * pairs);
    }

    public Reply set(long count) {
        return header(resp3 ? '~' : '*', count);
    }

    public Reply push(long count) {
        return header(resp3 ? '>' : '*', count);
    }

    /** Marks the start of an array whose length is known only once its elements are written. */
    public int beginArray() {
        return out.length();
    }

    public void endArray(int mark, long count) {
        out.insert(mark, Bytes.of("*" + count + "\r\n"));
    }

    private Reply nothing() {
        out.put('_');
        return endLine();
    }

    private Reply line(char type, String text) {
        // A line break in a client's own text must not start a second reply.
        out.put(type).put(text.replace('\r', ' ').replace('\n', ' '));
        return endLine();
    }

    private Reply header(char type, long number) {
        if (number == -1) {
            out.put(type).put('-').put('1');
            return endLine();
        }
        if (number < 0) {
            out.put(type).putDecimal(number);
            return endLine();
        }
        header(type, number, 0);
        return this;
    }

    /** Grows the buffer once for a header and the bytes that follow it, and returns where those start. */
    private int header(char type, long number, int followingBytes) {
        if (number < 100) {
            return shortHeader(type, (int) number, followingBytes);
        }
        int digits = Numbers.digitCount(number);
        int at = out.extend(1 + digits + 2 + followingBytes);
        out.array()[at] = (byte) type;
        Numbers.writeDigits(number, out.array(), at + 1, digits);
        endLineAt(at + 1 + digits);
        return at + 1 + digits + 2;
    }

    /** Nearly every length is one or two digits, which need no loop. A single digit overwrites its leading zero. */
    private int shortHeader(char type, int number, int followingBytes) {
        int last = number < 10 ? 1 : 2;
        int at = out.extend(last + 3 + followingBytes);
        byte[] array = out.array();
        array[at] = (byte) type;
        array[at + 1] = (byte) ('0' + number / 10);
        array[at + last] = (byte) ('0' + number % 10);
        endLineAt(at + last + 1);
        return at + last + 3;
    }

    private Reply endLine() {
        endLineAt(out.extend(2));
        return this;
    }

    private void endLineAt(int at) {
        out.array()[at] = '\r';
        out.array()[at + 1] = '\n';
    }
}
