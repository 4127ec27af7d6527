package dev.lapse.bytes;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NumbersTest {
    @ParameterizedTest
    @ValueSource(longs = {0, -1, 10, Long.MAX_VALUE, Long.MIN_VALUE})
    void integersGoBothWays(long value) {
        Bytes text = new Buffer().putDecimal(value).view();
        assertThat(text).hasToString(Long.toString(value));
        assertThat(Numbers.isLong(text)).isTrue();
        assertThat(Numbers.parseLong(text)).isEqualTo(value);
    }

    @Test
    void digitsAreRightAroundEveryPowerOfTwoAndTen() {
        LongStream.concat(
                        LongStream.range(0, 63).map(bits -> 1L << bits),
                        LongStream.iterate(1, power -> power * 10).limit(19))
                .flatMap(power -> LongStream.of(power - 1, power, power + 1))
                .forEach(this::integersGoBothWays);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", "-", "+1", "01", "-0", " 1", "1 ", "1.0", "9223372036854775808", "-9223372036854775809"})
    void otherSpellingsAreNoIntegers(String text) {
        assertThat(Numbers.isLong(Bytes.of(text))).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " 1", "1 ", "nan", "1d", "1f", "1e", ".", "1e400", "1e-400"})
    void theseAreNoDoubles(String text) {
        assertThat(Numbers.parseDouble(Bytes.of(text))).isNaN();
    }

    /** The right-hand sides are what Redis 7.4.1 gives as a score. */
    @ParameterizedTest
    @CsvSource({
        "0.1,0.1",
        "+3.0,3",
        "0x10,16",
        "-Infinity,-inf",
        "1e18,1000000000000000000",
        "5e18,5e+18",
        "1.5e-7,1.5e-7",
        "0.000001,0.000001",
        "123456.7890123,1.234567890123e+5"
    })
    void doublesAreShortest(String given, String shown) {
        assertThat(Numbers.formatDouble(Numbers.parseDouble(Bytes.of(given)))).isEqualTo(shown);
    }

    @Test
    void shortDecimalsAreTheNearestDoubles() {
        SplittableRandom random = new SplittableRandom(1);
        for (int i = 0; i < 100_000; i++) {
            StringBuilder text = new StringBuilder();
            random.ints(random.nextInt(1, 21), 0, 10).forEach(text::append);
            text.insert(random.nextInt(text.length() + 1), random.nextBoolean() ? "." : "");
            assertThat(Numbers.parseDouble(Bytes.of(text.toString())))
                    .as(text::toString)
                    .isEqualTo(Double.parseDouble(text.toString()));
        }
    }
}
