package dev.lapse.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Words;
import java.util.HexFormat;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TextTest {
    @ParameterizedTest
    @CsvSource({
        "6a6f623a31, job:1",
        "e4bbbbe58aa1f09f9492, 任务🔒",
        "61ff62, a\\xffb",
        "5c786666, \\\\xff",
        "000a7f, \\x00\\x0a\\x7f",
        "61e4bb, a\\xe4\\xbb",
        "eda080, \\xed\\xa0\\x80",
        "e280ae61, \\xe2\\x80\\xaea"
    })
    void showsLettersAndEscapesTheRest(String hex, String shown) {
        assertThat(Text.of(Bytes.wrap(HexFormat.of().parseHex(hex)))).isEqualTo(shown);
    }

    @Property(tries = 300, seed = "1")
    void whatIsShownReadsBackAsTheSameBytes(@ForAll byte[] bytes) {
        String quoted = '"' + Text.of(Bytes.wrap(bytes)).replace("\"", "\\\"") + '"';
        assertThat(Words.split(Bytes.wrap(quoted.getBytes(UTF_8)))).isEqualTo(List.of(Bytes.wrap(bytes)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"é", "任", "🔒", "e\u0301", "🇳🇴", "👍🏽", "👩\u200d💻", "🏳\ufe0f\u200d🌈"})
    void cutsOnlyBetweenCharacters(String character) {
        int size = character.getBytes(UTF_8).length;
        for (int lead = 0; lead < size; lead++) {
            assertThat(Text.shortened(Bytes.of("x".repeat(lead) + character.repeat(200))))
                    .isEqualTo("x".repeat(lead) + character.repeat((Text.MAX_SHOWN_BYTES - lead) / size) + "…");
        }
    }

    @Test
    void aJoinerBetweenLettersStaysVisible() {
        assertThat(Text.shortened(Bytes.of("a\u200db"))).isEqualTo("a\\xe2\\x80\\x8db");
    }

    @Test
    void marksWhereItCutsALongValue() {
        String most = "x".repeat(Text.MAX_SHOWN_BYTES);
        assertThat(Text.shortened(Bytes.of(most))).isEqualTo(most);
        assertThat(Text.shortened(Bytes.of(most + "y"))).isEqualTo(most + "…");
    }
}
