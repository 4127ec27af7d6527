package dev.lapse.resp;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.lapse.testing.Fuzzed;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Any bytes give the same requests and the same error however they are cut, in memory that they themselves bound. */
class RequestFuzzTest extends Fuzzed {
    private static final RequestReader.Limits LIMITS = RequestReader.Limits.ofWordBytes(1 << 29);

    @Override
    protected Stream<byte[]> seeds() {
        return texts(
                "*3\r\n$3\r\nSET\r\n$0\r\n\r\n$4\r\na\r\nb\r\n*1\r\n$4\r\nPING\r\n",
                "\r\nECHO \"x \\x41\\n\" 'y\\''\n*-1\r\n*0\r\n",
                "*2000000000\r\n$500000000\r\nab",
                "*1\r\n$1\r\nabc\r\n");
    }

    @Override
    protected void check(byte[] input) {
        List<Object> whole = read(input, input.length);
        assertEquals(whole, read(input, 1));
        assertEquals(whole, read(input, 2 + input.length % 13));
    }

    private static List<Object> read(byte[] input, int pieceBytes) {
        RequestReader reader = new RequestReader();
        Request request = new Request();
        List<Object> outcomes = new ArrayList<>();
        try {
            for (int at = 0; at < input.length; at += pieceBytes) {
                reader.append(input, at, Math.min(pieceBytes, input.length - at));
                while (reader.next(request, LIMITS)) {
                    outcomes.add(request.copy().words());
                }
                reader.compact();
            }
        } catch (ProtocolException refusal) {
            outcomes.add(refusal.getMessage());
        }
        assertTrue(reader.capacity() <= 1024 + 4L * input.length);
        return outcomes;
    }
}
