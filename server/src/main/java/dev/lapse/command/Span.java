package dev.lapse.command;

/** The indexes from {@code from} up to but without {@code to}, which is never less. */
public record Span(long from, long to) {
    public static final Span EMPTY = new Span(0, 0);

    /** What a client's inclusive range covers, where a negative index counts from the end. */
    public static Span ofIndexes(long start, long stop, long size) {
        long first = Math.max(0, start < 0 ? size + start : start);
        long last = Math.min(size - 1, stop < 0 ? size + stop : stop);
        return first > last ? EMPTY : new Span(first, last + 1);
    }

    public long length() {
        return to - from;
    }

    /** The same elements, counted from the other end. */
    public Span mirrored(long size) {
        return new Span(size - to, size - from);
    }
}
