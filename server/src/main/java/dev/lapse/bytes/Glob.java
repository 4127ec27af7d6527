package dev.lapse.bytes;

/**
 * Redis's glob patterns: {@code *}, {@code ?}, {@code [a-c]}, {@code [^a]} and backslash escapes.
 *
 * <p>After a mismatch only the latest star is retried, so the time is at most the product of the two lengths.
 */
public final class Glob {
    private static final int MISMATCH = -1;

    private Glob() {}

    public static boolean matches(Bytes pattern, Bytes text) {
        int position = 0;
        int read = 0;
        int afterStar = MISMATCH;
        int readAtStar = 0;
        while (read < text.length()) {
            if (position < pattern.length() && pattern.at(position) == '*') {
                afterStar = ++position;
                readAtStar = read;
                continue;
            }
            int next = position < pattern.length() ? matchOne(pattern, position, text.at(read)) : MISMATCH;
            if (next != MISMATCH) {
                position = next;
                read++;
            } else if (afterStar != MISMATCH) {
                position = afterStar;
                read = ++readAtStar;
            } else {
                return false;
            }
        }
        while (position < pattern.length() && pattern.at(position) == '*') {
            position++;
        }
        return position == pattern.length();
    }

    /** Returns where the pattern goes on if its element at {@code position} accepts the letter. */
    private static int matchOne(Bytes pattern, int position, byte letter) {
        byte element = pattern.at(position);
        if (element == '[') {
            return matchClass(pattern, position + 1, letter);
        }
        if (element == '\\' && position + 1 < pattern.length()) {
            return pattern.at(position + 1) == letter ? position + 2 : MISMATCH;
        }
        return element == '?' || element == letter ? position + 1 : MISMATCH;
    }

    private static int matchClass(Bytes pattern, int start, byte letter) {
        int end = pattern.length();
        boolean negated = start < end && pattern.at(start) == '^';
        boolean found = false;
        int at = negated ? start + 1 : start;
        while (at < end && pattern.at(at) != ']') {
            if (pattern.at(at) == '\\' && at + 1 < end) {
                found |= pattern.at(at + 1) == letter;
                at += 2;
            } else if (at + 2 < end && pattern.at(at + 1) == '-') {
                int one = pattern.at(at) & 0xff;
                int other = pattern.at(at + 2) & 0xff;
                found |= Math.min(one, other) <= (letter & 0xff) && (letter & 0xff) <= Math.max(one, other);
                at += 3;
            } else {
                found |= pattern.at(at++) == letter;
            }
        }
        // A class that is never closed runs to the end of the pattern.
        return found != negated ? Math.min(at + 1, end) : MISMATCH;
    }
}
