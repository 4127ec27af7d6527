package dev.lapse.store;

import java.util.Arrays;
import java.util.BitSet;
import java.util.HashSet;
import java.util.Set;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * An array with an int for each chunk of a large value, which is copied without a look at its length. It reads as zero
 * beyond its end.
 *
 * <p>Near the memory limit every script copies the values that it changes, and nearly every copy is dropped unread. So a
 * copy is <em>deferred</em>: the original notes what it overwrites, and the copy is worked out if it is ever used.
 */
public final class Directory {
    private static final int OBJECT_BYTES = 40;
    private static final int[] EMPTY = {};

    /** A copy that has missed more writes is worked out, which bounds its searches. */
    private static final int MAX_SEARCHED_NOTES = 256;

    /** When the notes weigh as much as the array, the original leaves that to the copies, which bounds what they hold. */
    private static final int INTS_PER_NOTE = 8;

    /** One write to an array that copies share. The last note is blank, and the next write fills it in. */
    private static final class Note {
        final int[] shared;
        final int number;
        int index;
        int overwritten;

        @Nullable
        Note next;

        Note(int[] shared, int number) {
            this.shared = shared;
            this.number = number;
        }
    }

    /** Empty while it is deferred, so that the usual access needs no check but that of its bounds. */
    private int[] array = EMPTY;

    /** In a deferred copy, the first write that it does not have. */
    private @Nullable Note firstMissed;

    /** In an original whose array is shared. */
    private @Nullable Note blank;

    public int length() {
        return firstMissed == null ? array.length : firstMissed.shared.length;
    }

    public long memoryBytes() {
        return OBJECT_BYTES + (long) Integer.BYTES * length();
    }

    public int get(int index) {
        return index < array.length ? array[index] : index < length() ? settled()[index] : 0;
    }

    public void set(int index, int value) {
        if (blank != null || index >= array.length) {
            beforeWrite(index);
        }
        array[index] = value;
    }

    public void add(int index, int change) {
        set(index, get(index) + change);
    }

    /** As {@link System#arraycopy}, within the array. */
    public void move(int from, int to, int count) {
        if (count > 0) {
            if (blank != null) {
                resize(array.length);
            }
            System.arraycopy(settled(), from, array, to, count);
        }
    }

    public void resize(int length) {
        array = Arrays.copyOf(settled(), length);
        blank = null;
    }

    public Directory copy() {
        if (blank == null) {
            blank = new Note(settled(), 0);
        }
        Directory copy = new Directory();
        copy.firstMissed = blank;
        return copy;
    }

    /** As {@link #get}, but a deferred copy stays so while it has missed little. */
    int peek(int index) {
        if (firstMissed == null || index >= length()) {
            return get(index);
        }
        for (Note note = firstMissed; note.next != null; note = note.next) {
            if (note.number - firstMissed.number == MAX_SEARCHED_NOTES) {
                return settled()[index];
            }
            if (note.index == index) {
                return note.overwritten;
            }
        }
        return firstMissed.shared[index];
    }

    /** Visits its indexes at which the other may differ, each once. A deferred copy and its original need no search. */
    void forEachSuspect(Directory other, IntConsumer visitor) {
        Note first = firstMissed == null ? other.firstMissed : firstMissed;
        if (first == null || first.shared != (firstMissed == null ? array : other.array)) {
            IntStream.range(0, length())
                    .filter(index -> get(index) != other.get(index))
                    .forEach(visitor);
            return;
        }
        Set<Integer> visited = new HashSet<>();
        for (Note note = first; note.next != null; note = note.next) {
            if (visited.add(note.index)) {
                visitor.accept(note.index);
            }
        }
    }

    /** Grows the array to hold the index, and notes what is there for the copies. */
    private void beforeWrite(int index) {
        if (index >= settled().length) {
            resize(index + 2 + index / 2);
        } else if (blank != null && blank.number >= MAX_SEARCHED_NOTES + array.length / INTS_PER_NOTE) {
            resize(array.length);
        } else if (blank != null) {
            blank.index = index;
            blank.overwritten = array[index];
            blank.next = new Note(array, blank.number + 1);
            blank = blank.next;
        }
    }

    private int[] settled() {
        if (firstMissed != null) {
            int[] own = firstMissed.shared.clone();
            BitSet restored = new BitSet();
            for (Note note = firstMissed; note.next != null; note = note.next) {
                if (!restored.get(note.index)) {
                    restored.set(note.index);
                    own[note.index] = note.overwritten;
                }
            }
            array = own;
            firstMissed = null;
        }
        return array;
    }
}
