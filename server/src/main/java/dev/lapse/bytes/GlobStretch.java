package dev.lapse.bytes;

import java.util.Arrays;

/** The part of a pattern from a star to the next or to the end, searched for without going back in the text. */
final class GlobStretch {
    static final int ABSENT = -1;

    /** Where the next star is, or the length of the pattern. */
    final int end;

    private final Bytes pattern;
    private final int[] starts;
    private final boolean literal;

    GlobStretch(Bytes pattern, int start) {
        int count = 0;
        int at = start;
        boolean plain = true;
        for (; at < pattern.length() && pattern.at(at) != '*'; at = Glob.endOfElement(pattern, at)) {
            plain &= pattern.at(at) != '?' && pattern.at(at) != '[';
            count++;
        }
        this.pattern = pattern;
        this.end = at;
        this.literal = plain;
        this.starts = new int[count];
        Arrays.setAll(starts, index -> index == 0 ? start : Glob.endOfElement(pattern, starts[index - 1]));
    }

    /** The search takes a step for every 64 of these, for each letter of the text. */
    int costlyElements() {
        return literal || end == pattern.length() ? 0 : starts.length;
    }

    /** Where its first occurrence from this place on ends. The last stretch has to end with the text. */
    int findIn(Bytes text, int from) {
        if (starts.length > text.length() - from) {
            return ABSENT;
        }
        if (end == pattern.length()) {
            return matchesAt(text, text.length() - starts.length) ? text.length() : ABSENT;
        }
        if (starts.length == 0) {
            return from;
        }
        return literal ? findLiteral(text, from) : findWithWildcards(text, from);
    }

    private boolean matchesAt(Bytes text, int at) {
        for (int i = 0; i < starts.length; i++) {
            if (!accepts(i, text.at(at + i))) {
                return false;
            }
        }
        return true;
    }

    /** Knuth, Morris and Pratt's search. */
    private int findLiteral(Bytes text, int from) {
        int[] borders = new int[starts.length];
        for (int i = 1; i < starts.length; i++) {
            borders[i] = extend(borders, borders[i - 1], pattern.at(Glob.endOfElement(pattern, starts[i]) - 1));
        }
        int matched = 0;
        for (int at = from; at < text.length(); at++) {
            matched = extend(borders, matched, text.at(at));
            if (matched == starts.length) {
                return at + 1;
            }
        }
        return ABSENT;
    }

    private int extend(int[] borders, int matched, byte letter) {
        int length = matched;
        while (length > 0 && !accepts(length, letter)) {
            length = borders[length - 1];
        }
        return accepts(length, letter) ? length + 1 : 0;
    }

    /** The shift-and search: one bit for each element says whether the text so far ends with a match up to it. */
    private int findWithWildcards(Bytes text, int from) {
        int last = starts.length - 1;
        long[] state = new long[last / Long.SIZE + 1];
        long[][] acceptors = new long[256][0];
        for (int at = from; at < text.length(); at++) {
            int letter = text.at(at) & 0xff;
            if (acceptors[letter].length == 0) {
                acceptors[letter] = acceptorsOf((byte) letter, state.length);
            }
            long carry = 1;
            for (int word = 0; word < state.length; word++) {
                long old = state[word];
                state[word] = (old << 1 | carry) & acceptors[letter][word];
                carry = old >>> (Long.SIZE - 1);
            }
            if ((state[last / Long.SIZE] >>> last & 1) != 0) {
                return at + 1;
            }
        }
        return ABSENT;
    }

    private long[] acceptorsOf(byte letter, int words) {
        long[] bits = new long[words];
        for (int i = 0; i < starts.length; i++) {
            bits[i / Long.SIZE] |= accepts(i, letter) ? 1L << i : 0;
        }
        return bits;
    }

    private boolean accepts(int element, byte letter) {
        return Glob.matchOne(pattern, starts[element], letter) != Glob.MISMATCH;
    }
}
