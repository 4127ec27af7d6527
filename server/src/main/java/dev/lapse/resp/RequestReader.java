package dev.lapse.resp;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Numbers;
import dev.lapse.bytes.Words;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.IntConsumer;

/**
 * Collects a stream's bytes and parses requests from them in place.
 *
 * <p>Memory follows the bytes that have arrived, never a length that was only announced. A request that arrives in
 * pieces is checked from where the last piece ended, and parsed again from its start once it is whole.
 */
public final class RequestReader {
    /** The most that a request may hold. The prefix is the first word of the error for one that holds more. */
    public record Limits(long words, long wordBytes, String prefix) {
        public static final Limits NONE = ofWordBytes(Buffer.MAX_BYTES);
        public static final Limits BEFORE_AUTHENTICATION = new Limits(10, 16 * 1024, "unauthenticated");

        public static Limits ofWordBytes(long wordBytes) {
            return new Limits(Integer.MAX_VALUE, Math.min(wordBytes, Buffer.MAX_BYTES), "invalid");
        }
    }

    private static final int MAX_LINE_BYTES = 64 * 1024;

    /** Holds two full reads of a socket. A long pipeline would otherwise grow a new buffer for each batch. */
    private static final int KEPT_BYTES = 160 * 1024;

    private static final int IDLE_BYTES = 1024;
    private static final int MANY_WORDS = 4096;
    private static final int MIN_WORD_BYTES = "$0\r\n\r\n".length();
    private static final long HEAP_BYTES_PER_WORD = 40;
    private static final long INCOMPLETE = Long.MAX_VALUE;

    private final Buffer input = new Buffer();
    private IntConsumer beforeManyWords = bytes -> {};

    /** The start of the next request. */
    private int position;

    /** Where parsing has got to within it. */
    private int at;

    /** Of a request that is not whole yet: how much has been checked, and how many words are still to come. */
    private int checkedBytes;

    private int missingWords;

    public void append(ByteBuffer data) {
        int count = data.remaining();
        int start = input.extend(count);
        data.get(input.array(), start, count);
    }

    public void append(byte[] data, int offset, int length) {
        input.put(data, offset, length);
    }

    /** See {@link Buffer#checkGrowthWith}. It also hears of a request whose words outweigh its bytes. */
    public void checkGrowthWith(IntConsumer check) {
        input.checkGrowthWith(check);
        beforeManyWords = check;
    }

    /** Gives back the room that is kept for the next request, if nothing is in it. */
    public void trim() {
        if (input.isEmpty()) {
            input.clear(IDLE_BYTES);
        }
    }

    public int unreadBytes() {
        return input.length() - position;
    }

    public int capacity() {
        return input.array().length;
    }

    /** Where the next request starts. Positions hold until {@link #compact()}. */
    public int position() {
        return position;
    }

    /** Goes back to an earlier {@link #position()}, or on past bytes that the caller has dealt with. */
    public void seek(int target) {
        if (target != position) {
            position = target;
            missingWords = 0;
        }
    }

    /** The bytes between two positions, as they arrived. */
    public Bytes bytes(int from, int to) {
        return Bytes.wrap(input.array(), from, to - from);
    }

    /** Drops the requests that have been read. Their words are invalid from here on. */
    public void compact() {
        if (position == input.length()) {
            input.clear(KEPT_BYTES);
            position = 0;
        } else if (position >= input.length() / 2) {
            input.dropFirst(position);
            position = 0;
        }
    }

    /** Fills in the next request if all of it has arrived. A blank line is a request with no words. */
    public boolean next(Request request, Limits limits) throws ProtocolException {
        if (position == input.length()) {
            return false;
        }
        request.clear();
        if (input.array()[position] != '*') {
            return readInline(request);
        }
        if (missingWords > 0) {
            at = position + checkedBytes;
            if (!readWords(request, missingWords, limits)) {
                return false;
            }
            request.clear();
        }
        at = position;
        long words = readLength("mbulk");
        if (words == INCOMPLETE) {
            return false;
        }
        if (words == Numbers.INVALID || words > limits.words()) {
            boolean malformed = words == Numbers.INVALID || words > Integer.MAX_VALUE;
            throw new ProtocolException((malformed ? "invalid" : limits.prefix()) + " multibulk length");
        }
        if (!readWords(request, (int) Math.max(0, words), limits)) {
            return false;
        }
        position = at;
        return true;
    }

    private boolean readWords(Request request, int words, Limits limits) throws ProtocolException {
        if (words > MANY_WORDS) {
            int arrived = Math.min(words, (input.length() - at) / MIN_WORD_BYTES);
            beforeManyWords.accept((int) Math.min(Buffer.MAX_BYTES, HEAP_BYTES_PER_WORD * arrived));
        }
        for (int left = words; left > 0; left--) {
            int start = at;
            if (!readWord(request, limits)) {
                checkedBytes = start - position;
                missingWords = left;
                return false;
            }
        }
        missingWords = 0;
        return true;
    }

    private boolean readWord(Request request, Limits limits) throws ProtocolException {
        byte[] array = input.array();
        if (at == input.length()) {
            return false;
        }
        if (array[at] != '$') {
            throw new ProtocolException("expected '$', got '" + (char) (array[at] & 0xff) + "'");
        }
        long length = readLength("bulk");
        if (length == INCOMPLETE) {
            return false;
        }
        if (length < 0 || length > limits.wordBytes()) {
            throw new ProtocolException((length < 0 ? "invalid" : limits.prefix()) + " bulk length");
        }
        if (length + 2 > input.length() - at) {
            return false;
        }
        int end = at + (int) length;
        if (array[end] != '\r' || array[end + 1] != '\n') {
            throw new ProtocolException("invalid CRLF in request");
        }
        request.add(array, at, (int) length);
        at = end + 2;
        return true;
    }

    /** Reads the number after a type byte, up to the end of its line. */
    private long readLength(String kind) throws ProtocolException {
        byte[] array = input.array();
        // Nearly every length is one or two digits, which need no loop.
        if (at + 4 < input.length()) {
            int first = array[at + 1] - '0';
            int second = array[at + 2] - '0';
            if (isDigit(first) && array[at + 2] == '\r' && array[at + 3] == '\n') {
                at += 4;
                return first;
            }
            if (first != 0 && isDigit(first) && isDigit(second) && array[at + 3] == '\r' && array[at + 4] == '\n') {
                at += 5;
                return 10L * first + second;
            }
        }
        return readAnyLength(array, kind);
    }

    private static boolean isDigit(int value) {
        return value >= 0 && value <= 9;
    }

    private long readAnyLength(byte[] array, String kind) throws ProtocolException {
        int last = input.length() - 1;
        int end = at + 1;
        while (end < last && array[end] != '\r') {
            end++;
        }
        if (end >= last) {
            if (last - at > MAX_LINE_BYTES) {
                throw new ProtocolException("too big " + kind + " count string");
            }
            return INCOMPLETE;
        }
        long length = Numbers.parseLong(array, at + 1, end);
        at = end + 2;
        return array[end + 1] == '\n' && length != INCOMPLETE ? length : Numbers.INVALID;
    }

    private boolean readInline(Request request) throws ProtocolException {
        int end = position;
        while (end < input.length() && input.array()[end] != '\n') {
            end++;
        }
        if (end == input.length()) {
            if (end - position > MAX_LINE_BYTES) {
                throw new ProtocolException("too big inline request");
            }
            return false;
        }
        List<Bytes> words = Words.split(bytes(position, end));
        if (words == null) {
            throw new ProtocolException("unbalanced quotes in request");
        }
        words.forEach(word -> request.add(word.array(), word.offset(), word.length()));
        position = end + 1;
        return true;
    }
}
