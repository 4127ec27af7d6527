package dev.lapse.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lapse.bytes.Bytes;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Shows keys and values. UTF-8 stays as it is, a byte that is malformed or would be invisible becomes {@code \xNN}, and
 * a backslash is doubled. No two byte strings come out the same, which the labels of metrics depend on.
 */
final class Text {
    static final int MAX_SHOWN_BYTES = 256;

    private static final HexFormat ESCAPES = HexFormat.of().withPrefix("\\x");
    private static final int MAX_CODE_POINT_BYTES = 4;
    private static final Pattern CHARACTER = Pattern.compile("\\X");
    private static final String EMOJI = "[\\p{So}\\x{fe0f}\\x{1f000}-\\x{1faff}]";

    /** There it is not invisible: it makes one picture of two. */
    private static final Pattern JOINER_IN_EMOJI =
            Pattern.compile("(" + EMOJI + ")\\\\xe2\\\\x80\\\\x8d(?=" + EMOJI + ")");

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

    /** The start of something that may be huge, in whole characters. */
    static String shortened(Bytes bytes) {
        String shown = bytes.length() <= MAX_SHOWN_BYTES ? of(bytes) : of(bytes.slice(0, cutIn(bytes))) + "…";
        return JOINER_IN_EMOJI.matcher(shown).replaceAll("$1\u200d");
    }

    /** Between two characters as a reader sees them or, where the bytes are not text, between two code points. */
    private static int cutIn(Bytes bytes) {
        ByteBuffer start = ByteBuffer.wrap(
                bytes.array(), bytes.offset(), Math.min(bytes.length(), MAX_SHOWN_BYTES + MAX_CODE_POINT_BYTES));
        CharBuffer decoded = CharBuffer.allocate(start.remaining());
        UTF_8.newDecoder().decode(start, decoded, false);
        int end = 0;
        for (Matcher character = CHARACTER.matcher(decoded.flip()); character.find(); ) {
            int next = end + character.group().getBytes(UTF_8).length;
            if (next > MAX_SHOWN_BYTES && end > 0) {
                return end;
            }
            end = next;
        }
        int cut = MAX_SHOWN_BYTES;
        while (cut > MAX_SHOWN_BYTES - MAX_CODE_POINT_BYTES + 1 && (bytes.at(cut) & 0xc0) == 0x80) {
            cut--;
        }
        return cut;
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
