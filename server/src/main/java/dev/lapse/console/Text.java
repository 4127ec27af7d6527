package dev.lapse.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lapse.bytes.Bytes;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.util.HexFormat;

/**
 * Shows keys and values. UTF-8 stays as it is, a byte that is malformed or would be invisible becomes {@code \xNN}, and
 * a backslash is doubled. No two byte strings come out the same, which the labels of metrics depend on.
 */
final class Text {
    static final int MAX_SHOWN_BYTES = 256;

    private static final HexFormat ESCAPES = HexFormat.of().withPrefix("\\x");

    private Text() {}

    static String of(Bytes bytes) {
        ByteBuffer rest = ByteBuffer.wrap(bytes.array(), bytes.offset(), bytes.length());
        CharBuffer decoded = CharBuffer.allocate(bytes.length());
        CharsetDecoder decoder = UTF_8.newDecoder();
        StringBuilder text = new StringBuilder(bytes.length());
        while (rest.hasRemaining()) {
            decoder.decode(rest, decoded.clear(), false);
            decoded.flip().codePoints().forEach(letter -> append(letter, text));
            if (rest.hasRemaining()) {
                ESCAPES.formatHex(text, new byte[] {rest.get()});
            }
        }
        return text.toString();
    }

    /** The start of something that may be huge. */
    static String shortened(Bytes bytes) {
        return bytes.length() <= MAX_SHOWN_BYTES ? of(bytes) : of(bytes.slice(0, MAX_SHOWN_BYTES)) + "…";
    }

    private static void append(int letter, StringBuilder text) {
        // Among the format characters are those that reverse the text around them.
        if (Character.isISOControl(letter) || Character.getType(letter) == Character.FORMAT) {
            ESCAPES.formatHex(text, Character.toString(letter).getBytes(UTF_8));
        } else if (letter == '\\') {
            text.append("\\\\");
        } else {
            text.appendCodePoint(letter);
        }
    }
}
