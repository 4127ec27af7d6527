package dev.lapse.resp;

import dev.lapse.bytes.Bytes;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** The words of one command, the first being its name. One that a reader filled is borrowed, as are its words. */
public final class Request {
    private static final int KEPT_WORDS = 64;

    private Bytes[] words;
    private int count;
    private long byteCount;

    /** An empty request for a {@link RequestReader} to fill, again and again. */
    public Request() {
        words = new Bytes[0];
    }

    private Request(Bytes[] words) {
        this.words = words;
        this.count = words.length;
        for (Bytes word : words) {
            byteCount += word.length();
        }
    }

    public static Request of(List<Bytes> words) {
        return new Request(words.toArray(Bytes[]::new));
    }

    public int count() {
        return count;
    }

    public Bytes word(int index) {
        return words[Objects.checkIndex(index, count)];
    }

    public List<Bytes> words() {
        return Arrays.asList(words).subList(0, count);
    }

    public long byteCount() {
        return byteCount;
    }

    /** A request that owns its words. */
    public Request copy() {
        Bytes[] copies = new Bytes[count];
        Arrays.setAll(copies, index -> words[index].copy());
        return new Request(copies);
    }

    public void replace(int index, Bytes word) {
        byteCount += word.length() - words[index].length();
        words[index] = word.copy();
    }

    /** Lets go of the input that the words look into. */
    public void release() {
        if (words.length > KEPT_WORDS) {
            words = new Bytes[0];
        }
        for (Bytes word : words) {
            word.point(Bytes.EMPTY.array(), 0, 0);
        }
        clear();
    }

    void clear() {
        count = 0;
        byteCount = 0;
    }

    void add(byte[] array, int offset, int length) {
        if (count == words.length) {
            Bytes[] old = words;
            words = new Bytes[Math.max(8, 2 * count)];
            Arrays.setAll(words, index -> index < old.length ? old[index] : Bytes.movable());
        }
        words[count++].point(array, offset, length);
        byteCount += length;
    }
}
