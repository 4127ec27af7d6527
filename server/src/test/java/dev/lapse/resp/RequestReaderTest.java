package dev.lapse.resp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RequestReaderTest {
    private static final RequestReader.Limits LIMITS = RequestReader.Limits.ofWordBytes(1 << 29);

    @Test
    void readsTheSameHoweverTheInputIsCut() throws ProtocolException {
        String input =
                "*3\r\n$3\r\nSET\r\n$0\r\n\r\n$4\r\na\r\nb\r\n\r\nECHO \"x \\x41\" 'y\\''\n*-1\r\n*1\r\n$4\r\nPING\r\n";
        for (int piece = 1; piece <= input.length(); piece++) {
            assertThat(read(input, piece)).containsExactly("[SET, , a\r\nb]", "[]", "[ECHO, x A, y']", "[]", "[PING]");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            *x~             | invalid multibulk length
            *3000000000~    | invalid multibulk length
            *1~+PING~       | expected '$', got '+'
            *1~$-1~         | invalid bulk length
            *1~$536870913~  | invalid bulk length
            *1~$1~abc~      | invalid CRLF in request
            GET "open~      | unbalanced quotes in request
            GET "a"b~       | unbalanced quotes in request
            """)
    void namesWhatIsMalformed(String input, String problem) {
        assertThatThrownBy(() -> read(input.replace("~", "\r\n"), 3)).hasMessage(problem);
    }

    @Test
    void endlessLinesAreRefused() {
        assertThatThrownBy(() -> read("a".repeat(70_000), 4096)).hasMessage("too big inline request");
        assertThatThrownBy(() -> read("*" + "1".repeat(70_000), 4096)).hasMessage("too big mbulk count string");
    }

    @Test
    void anAnnouncedLengthReservesNothing() throws ProtocolException {
        RequestReader reader = new RequestReader();
        byte[] boast = "*2000000000\r\n$500000000\r\nab".getBytes(ISO_8859_1);
        reader.append(boast, 0, boast.length);
        assertThat(reader.next(new Request(), LIMITS)).isFalse();
        assertThat(reader.capacity()).isLessThan(1024);
    }

    private static List<String> read(String input, int pieceBytes) throws ProtocolException {
        byte[] bytes = input.getBytes(ISO_8859_1);
        RequestReader reader = new RequestReader();
        Request request = new Request();
        List<String> requests = new ArrayList<>();
        for (int at = 0; at < bytes.length; at += pieceBytes) {
            reader.append(bytes, at, Math.min(pieceBytes, bytes.length - at));
            while (reader.next(request, LIMITS)) {
                requests.add(request.words().toString());
            }
            reader.compact();
        }
        return requests;
    }
}
