package dev.lapse.bytes;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class BytesTest {
    private static final String TEXT = "abcdefghijklmnopqrstuvwxyz";

    @Test
    void stringsThatDifferInAnyOneByteAreNotEqual() {
        for (int length = 0; length <= TEXT.length(); length++) {
            Bytes window = Bytes.of("<" + TEXT + ">").slice(1, 1 + length);
            assertThat(window).isEqualTo(Bytes.of(TEXT.substring(0, length)));
            assertThat(window).isNotEqualTo(Bytes.of(TEXT.substring(0, length) + "\0"));
            for (int at = 0; at < length; at++) {
                byte[] changed = window.toArray();
                changed[at]++;
                assertThat(window).isNotEqualTo(Bytes.wrap(changed));
            }
        }
    }

    @Test
    void aCopyOfAnyLengthLeavesItsNeighboursAlone() {
        for (int length = 0; length <= TEXT.length(); length++) {
            Bytes target = Bytes.of(".".repeat(length + 4));
            Bytes.of("<" + TEXT + ">").slice(1, 1 + length).copyTo(target.array(), 2);
            assertThat(target).hasToString(".." + TEXT.substring(0, length) + "..");
        }
    }

    @Test
    void theFirstWordHasNothingFromBeyondTheString() {
        Bytes all = Bytes.wrap(new byte[] {1, 2, 3, 4, 5, 6, 7, 8, 9, 10});

        assertThat(all.firstWord()).isEqualTo(0x0807_0605_0403_0201L);
        assertThat(all.slice(1, 4).firstWord()).isEqualTo(0x04_0302L);
        assertThat(all.slice(7, 9).firstWord()).isEqualTo(0x0908L);
        assertThat(all.slice(1, 1).firstWord()).isZero();
        assertThat(all.slice(10, 10).firstWord()).isZero();
    }

    @Test
    void onlyAnEqualStringTakesOverAHash() {
        Bytes key = Bytes.of("job:000000000001");
        Bytes same = Bytes.of("job:000000000001");
        Bytes other = Bytes.of("job:000000000002");

        assertThat(key.sharesHashWith(same)).isTrue();
        assertThat(key.sharesHashWith(other)).isFalse();
        assertThat(same.hashCode()).isEqualTo(Bytes.hash(same.array(), 0, same.length()));
        assertThat(other.hashCode()).isEqualTo(Bytes.hash(other.array(), 0, other.length()));
    }
}
