package dev.lapse.bytes;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GlobTest {
    @ParameterizedTest
    @CsvSource({
        "job:*,job:1,true",
        "*:1,job:12,false",
        "j?b,job,true",
        "j[m-p]b,job,true",
        "j[p-m]b,job,true",
        "j[^o]b,job,false",
        "a\\*,a*,true",
        "a\\*,ab,false",
        "a[b,ab,true",
        "*a*b,aab,true",
        "a\\,a\\,true"
    })
    void matches(String pattern, String text, boolean wanted) {
        assertThat(Glob.matches(Bytes.of(pattern), Bytes.of(text))).isEqualTo(wanted);
    }

    /** Backtracking over every star would not finish. */
    @Test
    void manyStarsAreCheap() {
        assertThat(Glob.matches(Bytes.of("a*".repeat(500) + "b"), Bytes.of("a".repeat(5000))))
                .isFalse();
    }
}
