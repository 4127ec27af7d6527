package dev.lapse.value.string;

import dev.lapse.bytes.Bytes;

/**
 * The hash and the estimator that Redis's HyperLogLog format fixes: Austin Appleby's MurmurHash64A, and the improved
 * raw estimator from Otmar Ertl's "New cardinality estimation algorithms for HyperLogLog sketches".
 */
final class HyperLogLogMath {
    static final int INDEX_BITS = 14;

    /** The values that a register can hold. Hashing gives no more than {@link #RANK_BITS} + 1. */
    static final int RANKS = 64;

    private static final int RANK_BITS = Long.SIZE - INDEX_BITS;
    private static final long SEED = 0xadc83b19L;
    private static final long MULTIPLIER = 0xc6a4a7935bd1e995L;
    private static final double ALPHA = 0.5 / Math.log(2);

    private HyperLogLogMath() {}

    static long hash(Bytes element) {
        long hash = SEED ^ (element.length() * MULTIPLIER);
        int tail = element.length() & -Long.BYTES;
        for (int at = 0; at < tail; at += Long.BYTES) {
            hash = (hash ^ mix(littleEndian(element, at, at + Long.BYTES)) * MULTIPLIER) * MULTIPLIER;
        }
        if (tail < element.length()) {
            hash = (hash ^ littleEndian(element, tail, element.length())) * MULTIPLIER;
        }
        return mix(hash ^ hash >>> 47);
    }

    private static long mix(long word) {
        long product = word * MULTIPLIER;
        return product ^ product >>> 47;
    }

    private static long littleEndian(Bytes bytes, int from, int to) {
        long word = 0;
        for (int at = to - 1; at >= from; at--) {
            word = word << 8 | (bytes.at(at) & 0xff);
        }
        return word;
    }

    static int index(long hash) {
        return (int) hash & (HyperLogLog.REGISTERS - 1);
    }

    static int rank(long hash) {
        return Math.min(Long.numberOfTrailingZeros(hash >>> INDEX_BITS), RANK_BITS) + 1;
    }

    /** Estimates the count from how many registers hold each rank. */
    static long estimate(int[] histogram) {
        double registers = HyperLogLog.REGISTERS;
        double sum = registers * tau(1 - histogram[RANK_BITS + 1] / registers);
        for (int rank = RANK_BITS; rank > 0; rank--) {
            sum = (sum + histogram[rank]) / 2;
        }
        sum += registers * sigma(histogram[0] / registers);
        return Math.round(ALPHA * registers * registers / sum);
    }

    /** Corrects for empty registers: x plus the sum of x^(2^k) 2^(k-1). It diverges at 1, where the count is zero. */
    private static double sigma(double x) {
        double sum = x;
        for (double power = x * x, weight = 1; sum + power * weight != sum; power *= power, weight *= 2) {
            sum += power * weight;
        }
        return sum;
    }

    /** Corrects for saturated registers: a third of 1 - x less the sum of (1 - x^(2^-k))^2 2^-k. */
    private static double tau(double x) {
        if (x == 0) {
            return 0;
        }
        double sum = 1 - x;
        for (double root = Math.sqrt(x), weight = 0.5; ; root = Math.sqrt(root), weight /= 2) {
            double next = sum - (1 - root) * (1 - root) * weight;
            if (next == sum) {
                return sum / 3;
            }
            sum = next;
        }
    }
}
