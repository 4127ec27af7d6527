package dev.lapse.value;

import dev.lapse.bytes.Bytes;
import java.util.Iterator;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A set: sorted integers at first, a packed list once it holds anything else, and a table when it outgrows either. */
public final class SetValue implements Value, Iterable<Bytes> {
    private static final int OBJECT_BYTES = 32;

    private Members members;

    public SetValue() {
        this(new IntegerMembers());
    }

    private SetValue(Members members) {
        this.members = members;
    }

    /** Takes the array over. */
    static SetValue unpack(byte[] packed) {
        return new SetValue(
                IntegerMembers.describes(packed)
                        ? new IntegerMembers(packed)
                        : new PackedMembers(new PackedList(packed)));
    }

    public int size() {
        return members.size();
    }

    public boolean contains(Bytes member) {
        return members.contains(member);
    }

    /** Returns whether the member is new. */
    public boolean add(Bytes member) {
        while (!members.hasRoomFor(member)) {
            if (members.contains(member)) {
                return false;
            }
            moveToRoomierForm();
        }
        return members.add(member);
    }

    private void moveToRoomierForm() {
        Members old = members;
        members = old instanceof IntegerMembers
                ? new PackedMembers(new PackedList())
                : new TableMembers(new ElementTable());
        old.forEach(this::add);
    }

    public boolean remove(Bytes member) {
        return members.remove(member);
    }

    /** Removes a member from a set that is not empty. */
    public Bytes removeRandom(RandomGenerator random) {
        return members.removeAt(random.nextInt(size()));
    }

    /** Visits {@link Sample#length} random members of a set that is not empty. */
    public void sample(long count, RandomGenerator random, Consumer<Bytes> visitor) {
        IntFunction<Bytes> indexed = members.indexed();
        Sample.forEachIndex(count, size(), random, index -> visitor.accept(indexed.apply(index)));
    }

    /** Visits about {@code count} members and returns the next cursor, as {@code SSCAN} does. */
    public long scan(long cursor, long count, Consumer<Bytes> visitor) {
        return members.scan(cursor, count, visitor);
    }

    @Override
    public void forEach(Consumer<? super Bytes> visitor) {
        members.forEach(visitor::accept);
    }

    @Override
    public Iterator<Bytes> iterator() {
        return stream().iterator();
    }

    public Stream<Bytes> stream() {
        return IntStream.range(0, size()).mapToObj(members.indexed());
    }

    @Override
    public boolean isExhausted() {
        return size() == 0;
    }

    @Override
    public @Nullable Bytes packed() {
        return members.packed();
    }

    @Override
    public void prefetch(int[] elementHashes, int count) {
        members.prefetch(elementHashes, count);
    }

    @Override
    public long memoryBytes() {
        return OBJECT_BYTES + members.memoryBytes();
    }

    @Override
    public String encoding() {
        return members.encoding();
    }

    @Override
    public SetValue copy() {
        return new SetValue(members.copy());
    }
}
