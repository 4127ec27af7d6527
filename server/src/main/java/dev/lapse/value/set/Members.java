package dev.lapse.value.set;

import dev.lapse.bytes.Bytes;
import dev.lapse.store.Chunked;
import dev.lapse.store.Chunks;
import dev.lapse.value.Sample;
import dev.lapse.value.Value;
import dev.lapse.value.Walk;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One of the forms that a set takes. {@link SetValue} moves on to a roomier one when a member does not fit. */
interface Members extends Chunked {
    int size();

    boolean contains(Bytes member);

    boolean hasRoomFor(Bytes member);

    /** Adds a member for which there is room, unless it is present. */
    boolean add(Bytes member);

    boolean remove(Bytes member);

    Bytes removeRandom(RandomGenerator random);

    void sample(long count, RandomGenerator random, Consumer<Bytes> visitor);

    Stream<Bytes> stream();

    long scan(long cursor, long count, Consumer<Bytes> visitor);

    Walk walk();

    @Nullable
    Bytes packed();

    String encoding();

    Members copy(UnaryOperator<Chunks> copier);

    /** See {@link Value#prefetch}. */
    default void prefetch(int[] elementHashes, int count) {}

    /** A form that is packed, and so is scanned in one call and has its members at indexes. */
    interface Small extends Members {
        Bytes removeAt(int index);

        /** Finds members by index in constant time, until the next change. */
        IntFunction<Bytes> indexed();

        @Override
        default Bytes removeRandom(RandomGenerator random) {
            return removeAt(random.nextInt(size()));
        }

        @Override
        default void sample(long count, RandomGenerator random, Consumer<Bytes> visitor) {
            IntFunction<Bytes> members = indexed();
            Sample.forEachIndex(count, size(), random, index -> visitor.accept(members.apply(index)));
        }

        @Override
        default Stream<Bytes> stream() {
            return IntStream.range(0, size()).mapToObj(indexed());
        }

        @Override
        default long scan(long cursor, long count, Consumer<Bytes> visitor) {
            IntFunction<Bytes> members = indexed();
            for (int index = 0; index < size(); index++) {
                visitor.accept(members.apply(index));
            }
            return 0;
        }

        @Override
        default Walk walk() {
            return visitor -> scan(0, size(), member -> visitor.visit(member, Walk.NO_NUMBER, Bytes.EMPTY)) != 0;
        }

        @Override
        default void forEachChunks(Consumer<Chunks> visitor) {}
    }
}
