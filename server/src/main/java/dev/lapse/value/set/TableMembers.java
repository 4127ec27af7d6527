package dev.lapse.value.set;

import dev.lapse.bytes.Bytes;
import dev.lapse.store.Chunks;
import dev.lapse.value.Walk;
import dev.lapse.value.layout.ElementTable;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A set of any size. */
final class TableMembers implements Members {
    private final ElementTable table;

    TableMembers(ElementTable table) {
        this.table = table;
    }

    @Override
    public int size() {
        return table.size();
    }

    @Override
    public boolean contains(Bytes member) {
        return table.find(member) != ElementTable.ABSENT;
    }

    @Override
    public boolean hasRoomFor(Bytes member) {
        return true;
    }

    @Override
    public boolean add(Bytes member) {
        if (contains(member)) {
            return false;
        }
        table.add(member, Walk.NO_NUMBER, Bytes.EMPTY);
        return true;
    }

    @Override
    public boolean remove(Bytes member) {
        int id = table.find(member);
        if (id == ElementTable.ABSENT) {
            return false;
        }
        table.remove(id, member.hashCode());
        return true;
    }

    @Override
    public Bytes removeRandom(RandomGenerator random) {
        return table.removeRandom(random);
    }

    @Override
    public void sample(long count, RandomGenerator random, Consumer<Bytes> visitor) {
        table.sample(count, random, id -> visitor.accept(table.entries.key(id)));
    }

    @Override
    public Stream<Bytes> stream() {
        return table.ids().mapToObj(table.entries::key);
    }

    @Override
    public long scan(long cursor, long count, Consumer<Bytes> visitor) {
        return table.scan(cursor, count, id -> visitor.accept(table.entries.key(id)));
    }

    @Override
    public Walk walk() {
        return table.walk();
    }

    @Override
    public @Nullable Bytes packed() {
        return null;
    }

    @Override
    public void prefetch(int[] elementHashes, int count) {
        table.prefetch(elementHashes, count);
    }

    @Override
    public long memoryBytes() {
        return table.memoryBytes();
    }

    @Override
    public void forEachChunks(Consumer<Chunks> visitor) {
        table.forEachChunks(visitor);
    }

    @Override
    public String encoding() {
        return "hashtable";
    }

    @Override
    public Members copy(UnaryOperator<Chunks> copier) {
        return new TableMembers(table.copy(copier));
    }
}
