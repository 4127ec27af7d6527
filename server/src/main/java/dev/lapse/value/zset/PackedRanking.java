package dev.lapse.value.zset;

import dev.lapse.bytes.Bytes;
import dev.lapse.store.Chunks;
import dev.lapse.value.Walk;
import dev.lapse.value.layout.Element;
import dev.lapse.value.layout.PackedList;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.ObjDoubleConsumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * A small sorted set: each member and then its score, in order.
 *
 * <p>A score is the big-endian bits of its double without their trailing zero bytes, so a small whole number takes two
 * or three bytes.
 */
final class PackedRanking implements Ranking {
    private static final int PAIR = 2;
    private static final int MAX_SCORE_BYTES = Element.encodedBytes(Double.BYTES);

    private final PackedList pairs;

    PackedRanking(PackedList pairs) {
        this.pairs = pairs;
    }

    @Override
    public int size() {
        return pairs.size() / PAIR;
    }

    @Override
    public double score(Bytes member) {
        int position = pairs.find(member, PAIR);
        return position == PackedList.ABSENT ? Double.NaN : scoreOf(position);
    }

    @Override
    public int rank(Bytes member) {
        for (int at = PackedList.FIRST, rank = 0; at < pairs.end(); at = pairs.skip(at, PAIR), rank++) {
            if (pairs.matches(at, member)) {
                return rank;
            }
        }
        return SortedSetValue.ABSENT;
    }

    @Override
    public boolean hasRoomFor(Bytes member) {
        long pairBytes = (long) Element.encodedBytes(member.length()) + MAX_SCORE_BYTES;
        return (size() < PackedList.MAX_ENTRIES && pairs.hasRoomFor(pairBytes))
                || (pairs.hasRoomFor(Double.BYTES) && pairs.find(member, PAIR) != PackedList.ABSENT);
    }

    @Override
    public boolean put(Bytes member, double score) {
        boolean added = !remove(member);
        int at = PackedList.FIRST;
        while (at < pairs.end() && precedes(at, member, score)) {
            at = pairs.skip(at, PAIR);
        }
        pairs.insert(at, member);
        pairs.insert(pairs.next(at), encode(score));
        return added;
    }

    @Override
    public boolean remove(Bytes member) {
        int position = pairs.find(member, PAIR);
        if (position != PackedList.ABSENT) {
            pairs.remove(position, PAIR);
        }
        return position != PackedList.ABSENT;
    }

    @Override
    public void removeRanks(int from, int to) {
        pairs.remove(pairs.positionOf(from * PAIR), (to - from) * PAIR);
    }

    @Override
    public int countBelow(double score, boolean inclusive) {
        return countPairsWhile(at -> scoreOf(at) < score || (inclusive && scoreOf(at) == score));
    }

    @Override
    public int countWhile(Predicate<Bytes> prefix) {
        return countPairsWhile(at -> prefix.test(pairs.get(at)));
    }

    @Override
    public void forEach(int from, int to, boolean descending, ObjDoubleConsumer<Bytes> visitor) {
        if (descending) {
            int[] positions = pairs.positions();
            for (int rank = to - 1; rank >= from; rank--) {
                visit(positions[rank * PAIR], visitor);
            }
        } else {
            for (int rank = from, at = pairs.positionOf(from * PAIR); rank < to; rank++, at = pairs.skip(at, PAIR)) {
                visit(at, visitor);
            }
        }
    }

    @Override
    public Walk walk() {
        return visitor -> {
            forEach(
                    0,
                    size(),
                    false,
                    (member, score) -> visitor.visit(member, Double.doubleToRawLongBits(score), Bytes.EMPTY));
            return false;
        };
    }

    @Override
    public long scan(long cursor, long count, ObjDoubleConsumer<Bytes> visitor) {
        forEach(0, size(), false, visitor);
        return 0;
    }

    @Override
    public Bytes packed() {
        return pairs.bytes();
    }

    @Override
    public long memoryBytes() {
        return pairs.memoryBytes();
    }

    @Override
    public void forEachChunks(Consumer<Chunks> visitor) {}

    @Override
    public PackedRanking copy(UnaryOperator<Chunks> copier) {
        return new PackedRanking(pairs.copy());
    }

    private int countPairsWhile(IntPredicate holdsAt) {
        int count = 0;
        for (int at = PackedList.FIRST; at < pairs.end() && holdsAt.test(at); at = pairs.skip(at, PAIR)) {
            count++;
        }
        return count;
    }

    private void visit(int position, ObjDoubleConsumer<Bytes> visitor) {
        visitor.accept(pairs.get(position), scoreOf(position));
    }

    private boolean precedes(int position, Bytes member, double score) {
        double own = scoreOf(position);
        return own < score || (own == score && pairs.get(position).compareTo(member) < 0);
    }

    private double scoreOf(int memberPosition) {
        Bytes encoded = pairs.get(pairs.next(memberPosition));
        long bits = 0;
        for (int i = 0; i < encoded.length(); i++) {
            bits |= (encoded.at(i) & 0xffL) << shiftOf(i);
        }
        return Double.longBitsToDouble(bits);
    }

    private static Bytes encode(double score) {
        // Redis, too, drops the sign of a zero in a small set.
        long bits = score == 0 ? 0 : Double.doubleToRawLongBits(score);
        byte[] encoded = new byte[Double.BYTES - Long.numberOfTrailingZeros(bits) / Byte.SIZE];
        for (int i = 0; i < encoded.length; i++) {
            encoded[i] = (byte) (bits >>> shiftOf(i));
        }
        return Bytes.wrap(encoded);
    }

    private static int shiftOf(int byteIndex) {
        return Long.SIZE - Byte.SIZE * (byteIndex + 1);
    }
}
