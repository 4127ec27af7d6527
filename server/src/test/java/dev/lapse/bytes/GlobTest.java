package dev.lapse.bytes;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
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

    /** The long run at the start of each text is what sends the matcher down its path for costly patterns. */
    @Test
    void costlyPatternsMatchAsRegularExpressionsDo() {
        Random random = new Random(1);
        String[] globs = {"a", "b", "?", "[ab]", "[^a]", "\\*", "*", "*"};
        String[] expressions = {"a", "b", ".", "[ab]", "[^a]", "\\*", ".*", ".*"};
        for (int round = 0; round < 3000; round++) {
            StringBuilder glob = new StringBuilder("*" + "c".repeat(70) + "d");
            StringBuilder expression = new StringBuilder();
            random.ints(random.nextInt(7), 0, globs.length).forEach(i -> {
                glob.append(globs[i]);
                expression.append(expressions[i]);
            });
            StringBuilder tail = new StringBuilder();
            random.ints(random.nextInt(9), 0, 3).forEach(i -> tail.append("ab*".charAt(i)));

            assertThat(Glob.matches(Bytes.of(glob.toString()), Bytes.of("c".repeat(200) + "d" + tail)))
                    .as("%s against %s", glob, tail)
                    .isEqualTo(tail.toString().matches(expression.toString()));
        }
    }
}
