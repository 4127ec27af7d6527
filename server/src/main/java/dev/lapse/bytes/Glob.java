package dev.lapse.bytes;

/**
 * Redis's glob patterns: {@code *}, {@code ?}, {@code [a-c]}, {@code [^a]} and backslash escapes.
 *
 * <p>After a mismatch only the latest star is retried, which is quick for the patterns that people write.
 * Once that has cost too much, the rest is left to {@link GlobStretch}.
 */
public final class Glob {
    /** The most elements between two stars, if any of them is a wildcard. */
    public static final int MAX_WILD_STRETCH = 4096;

    static final int MISMATCH = -1;

    private static final int MIN_STEPS = 4096;

    private Glob() {}

    /** Whether matching could take so long that the pattern has to be refused. */
    public static boolean isTooCostly(Bytes pattern) {
        for (int at = 0; pattern.length() > MAX_WILD_STRETCH && at < pattern.length(); ) {
            GlobStretch stretch = new GlobStretch(pattern, at);
            if (at > 0 && stretch.costlyElements() > MAX_WILD_STRETCH) {
                return true;
            }
            at = stretch.end + 1;
        }
        return false;
    }

    public static boolean matches(Bytes pattern, Bytes text) {
        int position = 0;
        int read = 0;
        int afterStar = MISMATCH;
        int readAtStar = 0;
        long stepsLeft = MIN_STEPS + 4L * text.length();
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
                // Everything since the star was read in vain, and so was the element that failed.
                stepsLeft -= (position < pattern.length() ? endOfElement(pattern, position) : position) - afterStar;
                if (stepsLeft < 0) {
                    return matchesFromStar(pattern, afterStar - 1, text, readAtStar);
                }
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

    private static boolean matchesFromStar(Bytes pattern, int star, Bytes text, int from) {
        int read = from;
        for (int at = star; at < pattern.length() && read != GlobStretch.ABSENT; ) {
            GlobStretch stretch = new GlobStretch(pattern, at + 1);
            read = stretch.findIn(text, read);
            at = stretch.end;
        }
        return read != GlobStretch.ABSENT;
    }

    static int endOfElement(Bytes pattern, int position) {
        if (pattern.at(position) == '[') {
            return Math.abs(matchClass(pattern, position + 1, (byte) 0));
        }
        return position + (pattern.at(position) == '\\' && position + 1 < pattern.length() ? 2 : 1);
    }

    /** Returns where the pattern goes on if its element at {@code position} accepts the letter. */
    static int matchOne(Bytes pattern, int position, byte letter) {
        byte element = pattern.at(position);
        if (element == '[') {
            return Math.max(MISMATCH, matchClass(pattern, position + 1, letter));
        }
        if (element == '\\' && position + 1 < pattern.length()) {
            return pattern.at(position + 1) == letter ? position + 2 : MISMATCH;
        }
        return element == '?' || element == letter ? position + 1 : MISMATCH;
    }

    /** Returns where the class ends, negated if it does not accept the letter. */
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
        return found != negated ? Math.min(at + 1, end) : -Math.min(at + 1, end);
    }
}
