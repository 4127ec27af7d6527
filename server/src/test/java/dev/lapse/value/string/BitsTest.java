package dev.lapse.value.string;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.bytes.Bytes;
import dev.lapse.store.ChunkPool;
import dev.lapse.value.string.BitField.Overflow;
import java.math.BigInteger;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class BitsTest {
    @Property(tries = 300, seed = "1")
    void countsAndFindsWhatABitByBitWalkDoes(@ForAll long seed, @ForAll boolean wanted) {
        Random random = new Random(seed);
        Bytes string = mostlyUniformString(random);
        long from = random.nextInt(string.length() * 8);
        long to = random.nextInt(string.length() * 8 + 1);

        assertThat(Bits.count(valueOf(string), from, to))
                .isEqualTo(LongStream.range(from, to)
                        .filter(at -> bitAt(string, at))
                        .count());
        assertThat(Bits.find(valueOf(string), wanted, from, to))
                .isEqualTo(LongStream.range(from, to)
                        .filter(at -> bitAt(string, at) == wanted)
                        .findFirst()
                        .orElse(-1));
    }

    @Property(tries = 100, seed = "2")
    void operatorsPadTheShorterSourceWithZeros(@ForAll long seed, @ForAll BitOperator operator) {
        Random random = new Random(seed);
        Bytes left = mostlyUniformString(random);
        Bytes right = operator == BitOperator.NOT ? Bytes.EMPTY : mostlyUniformString(random);

        StringValue target = valueOf(Bytes.EMPTY);
        operator.apply(
                operator == BitOperator.NOT ? List.of(valueOf(left)) : List.of(valueOf(left), valueOf(right)), target);
        Bytes result = target.read();

        assertThat(result.length()).isEqualTo(Math.max(left.length(), right.length()));
        for (long at = 0; at < result.length() * 8L; at++) {
            boolean expected = switch (operator) {
                case AND, ANDOR -> bitAt(left, at) && bitAt(right, at);
                case OR -> bitAt(left, at) || bitAt(right, at);
                case DIFF -> bitAt(left, at) && !bitAt(right, at);
                case DIFF1 -> !bitAt(left, at) && bitAt(right, at);
                case XOR, ONE -> bitAt(left, at) != bitAt(right, at);
                case NOT -> !bitAt(left, at);
            };
            assertThat(bitAt(result, at)).isEqualTo(expected);
        }
    }

    @Property(tries = 2000, seed = "3")
    void fieldsOverflowAsUnboundedIntegersSay(
            @ForAll boolean signed,
            @ForAll @IntRange(min = 1, max = 64) int wantedWidth,
            @ForAll long start,
            @ForAll long increment,
            @ForAll Overflow overflow) {
        int width = signed ? wantedWidth : Math.min(wantedWidth, 63);
        BitField field = new BitField(signed, width, 3);
        StringValue string = StringValue.unpack(ChunkPool.onHeap(), new byte[10]);
        field.write(string, start);
        BigInteger span = BigInteger.ONE.shiftLeft(width);
        BigInteger min = signed ? span.shiftRight(1).negate() : BigInteger.ZERO;
        BigInteger max = min.add(span).subtract(BigInteger.ONE);
        BigInteger stored = BigInteger.valueOf(start).subtract(min).mod(span).add(min);
        BigInteger sum = stored.add(BigInteger.valueOf(increment));
        BigInteger clamped = sum.max(min).min(max);

        Long expected = switch (overflow) {
            case WRAP -> Long.valueOf(sum.subtract(min).mod(span).add(min).longValueExact());
            case SAT -> Long.valueOf(clamped.longValueExact());
            case FAIL -> clamped.equals(sum) ? Long.valueOf(sum.longValueExact()) : null;
        };

        assertThat(field.read(string)).isEqualTo(stored.longValueExact());
        assertThat(field.add(stored.longValueExact(), increment, overflow)).isEqualTo(expected);
    }

    /** Long runs of equal bits, in a window that does not start its array. */
    private static Bytes mostlyUniformString(Random random) {
        byte[] array = new byte[2 + random.nextInt(60)];
        byte filler = (byte) (random.nextBoolean() ? 0 : -1);
        for (int i = 0; i < array.length; i++) {
            array[i] = random.nextInt(20) == 0 ? (byte) random.nextInt() : filler;
        }
        return Bytes.wrap(array, 1, array.length - 1);
    }

    private static boolean bitAt(Bytes string, long at) {
        return at / 8 < string.length() && (string.at((int) (at / 8)) >> (7 - at % 8) & 1) == 1;
    }

    @Test
    void aLongStringIsCountedSearchedAndCombinedAcrossItsChunks() {
        StringValue string = valueOf(Bytes.EMPTY);
        string.growTo(200_000);
        long[] ones = {3, 8184 * 8 - 1, 8184 * 8, 32_768 * 8 - 1, 32_768 * 8 + 5, 200_000 * 8 - 1};
        LongStream.of(ones).forEach(at -> Bits.set(string, at, true));
        StringValue inverted = valueOf(Bytes.EMPTY);
        BitOperator.NOT.apply(List.of(string), inverted);

        for (int i = 0; i < ones.length; i++) {
            assertThat(Bits.count(string, 3, ones[i] + 1)).isEqualTo(i + 1);
            assertThat(Bits.find(inverted, false, i == 0 ? 0 : ones[i - 1] + 1, 200_000 * 8))
                    .isEqualTo(ones[i]);
        }
    }

    private static StringValue valueOf(Bytes bytes) {
        return StringValue.of(ChunkPool.onHeap(), bytes);
    }
}
