package dev.lapse.value.set;

import dev.lapse.bytes.Bytes;
import dev.lapse.store.ChunkPool;
import dev.lapse.store.Chunks;
import dev.lapse.value.Sample;
import dev.lapse.value.Value;
import dev.lapse.value.Walk;
import dev.lapse.value.layout.ElementTable;
import dev.lapse.value.layout.PackedList;
import java.util.Iterator;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A set: sorted integers at first, a packed list once it holds anything else, and a table when it outgrows either. */
public final class SetValue implements Value, Iterable<Bytes> {
    private static final int OBJECT_BYTES = 32;

    private final ChunkPool pool;
    private Members members;

    public SetValue(ChunkPool pool) {
        this(pool, new IntegerMembers());
    }

    private SetValue(ChunkPool pool, Members members) {
        this.pool = pool;
        this.members = members;
    }

    /** Takes the array over. */
    public static SetValue unpack(ChunkPool pool, byte[] packed) {
        return new SetValue(
                pool,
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
                : new TableMembers(new ElementTable(pool));
        old.stream().forEach(this::add);
    }

    public boolean remove(Bytes member) {
        return members.remove(member);
    }

    /** Removes a member from a set that is not empty. */
    public Bytes removeRandom(RandomGenerator random) {
        return members.removeRandom(random);
    }

    /** Visits {@link Sample#length} random members of a set that is not empty. */
    public void sample(long count, RandomGenerator random, Consumer<Bytes> visitor) {
        members.sample(count, random, visitor);
    }

    /** Visits about {@code count} members and returns the next cursor, as {@code SSCAN} does. */
    public long scan(long cursor, long count, Consumer<Bytes> visitor) {
        return members.scan(cursor, count, visitor);
    }

    @Override
    public void forEach(Consumer<? super Bytes> visitor) {
        members.scan(0, size(), visitor::accept);
    }

    @Override
    public Iterator<Bytes> iterator() {
        return stream().iterator();
    }

    public Stream<Bytes> stream() {
        return members.stream();
    }

    public Walk walk() {
        return members.walk();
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
    public long elementCount() {
        return size();
    }

    @Override
    public String encoding() {
        return members.encoding();
    }

    @Override
    public void forEachChunks(Consumer<Chunks> visitor) {
        members.forEachChunks(visitor);
    }

    @Override
    public SetValue copy(UnaryOperator<Chunks> copier) {
        return new SetValue(pool, members.copy(copier));
    }
}
