package dev.lapse.cluster;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Slot;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Some hash slots. It does not change. */
public final class SlotSet {
    static final SlotSet NONE = new SlotSet(new BitSet());
    static final SlotSet ALL = parse("0-" + (Slot.COUNT - 1));

    public record Range(int first, int last) {
        @Override
        public String toString() {
            return first == last ? String.valueOf(first) : first + "-" + last;
        }
    }

    private final BitSet slots;

    public SlotSet(BitSet slots) {
        this.slots = slots;
    }

    /** Reads what {@link #toString} gives. */
    static SlotSet parse(String text) {
        BitSet slots = new BitSet();
        for (String range : text.split(",", -1)) {
            String[] ends = range.split("-", -1);
            int last = Objects.checkIndex(Integer.parseInt(ends[ends.length - 1]), Slot.COUNT);
            slots.set(Objects.checkIndex(Integer.parseInt(ends[0]), last + 1), last + 1);
        }
        return new SlotSet(slots);
    }

    public int size() {
        return slots.cardinality();
    }

    public List<Range> ranges() {
        List<Range> ranges = new ArrayList<>();
        for (int first = slots.nextSetBit(0); first >= 0; ) {
            int end = slots.nextClearBit(first);
            ranges.add(new Range(first, end - 1));
            first = slots.nextSetBit(end);
        }
        return ranges;
    }

    boolean has(int slot) {
        return slots.get(slot);
    }

    boolean hasKey(Bytes key) {
        return slots.get(Slot.of(key));
    }

    boolean isEmpty() {
        return slots.isEmpty();
    }

    IntStream stream() {
        return slots.stream();
    }

    BitSet toBits() {
        return (BitSet) slots.clone();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SlotSet that && slots.equals(that.slots);
    }

    @Override
    public int hashCode() {
        return slots.hashCode();
    }

    @Override
    public String toString() {
        return ranges().stream().map(Range::toString).collect(Collectors.joining(","));
    }
}
