package dev.lapse.resp;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplyTest {
    @ParameterizedTest
    @CsvSource({
        "7,7",
        "0,0",
        "-0.0,-0",
        "-7,-7",
        "1.5,1.5",
        "9007199254740991,9007199254740991",
        "5e18,5e+18",
        "Infinity,inf"
    })
    void aScoreIsSpelledAlikeInBothProtocols(double score, String text) {
        Reply reply = new Reply().decimal(score);
        reply.useResp3(true);
        reply.decimal(score);

        assertThat(reply.buffer().view()).hasToString("$" + text.length() + "\r\n" + text + "\r\n," + text + "\r\n");
    }
}
