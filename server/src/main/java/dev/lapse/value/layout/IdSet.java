package dev.lapse.value.layout;

import dev.lapse.store.Directory;
import java.util.function.IntConsumer;

/** A set of the ids of {@link Entries}, with one word for each group of them. */
public final class IdSet {
    static final int NONE = -1;
    static final int GROUP_BITS = 5;

    private static final int OBJECT_BYTES = 16;

    private Directory words = new Directory();

    /** One bit for each id of the group. */
    int word(int group) {
        return words.get(group);
    }

    boolean contains(int id) {
        return (word(id >>> GROUP_BITS) & 1 << id) != 0;
    }

    public void add(int id) {
        words.set(id >>> GROUP_BITS, word(id >>> GROUP_BITS) | 1 << id);
    }

    public void remove(int id) {
        words.set(id >>> GROUP_BITS, word(id >>> GROUP_BITS) & ~(1 << id));
    }

    /** The first id from this one on, or {@link #NONE}. */
    int next(int from) {
        int group = from >>> GROUP_BITS;
        int word = word(group) & -1 << from;
        while (word == 0) {
            if (++group >= words.length()) {
                return NONE;
            }
            word = word(group);
        }
        return group << GROUP_BITS | Integer.numberOfTrailingZeros(word);
    }

    /** Visits the ids that the other set lacks. */
    public void forEachNotIn(IdSet other, IntConsumer visitor) {
        for (int group = 0; group < words.length(); group++) {
            for (int word = word(group) & ~other.word(group); word != 0; word &= word - 1) {
                visitor.accept(group << GROUP_BITS | Integer.numberOfTrailingZeros(word));
            }
        }
    }

    public long memoryBytes() {
        return OBJECT_BYTES + words.memoryBytes();
    }

    public IdSet copy() {
        IdSet copy = new IdSet();
        copy.words = words.copy();
        return copy;
    }
}
