package dev.lapse.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;

/**
 * The tests' own reading and writing of the protocol. Text is Latin-1, so no byte is lost. A reply is a String (status,
 * bulk or verbatim), Long, Double, Boolean, null, List (array or push), Set, Map or {@link Failure}.
 */
public final class Resp {
    public record Failure(String text) {}

    private Resp() {}

    public static byte[] encode(Object... words) {
        StringBuilder text = new StringBuilder("*" + words.length + "\r\n");
        for (Object word : words) {
            String spelled = word instanceof byte[] bytes ? new String(bytes, ISO_8859_1) : word.toString();
            text.append('$')
                    .append(spelled.length())
                    .append("\r\n")
                    .append(spelled)
                    .append("\r\n");
        }
        return text.toString().getBytes(ISO_8859_1);
    }

    /** Throws {@link EOFException} if the reply is not whole. */
    public static Object read(InputStream in) throws IOException {
        String line = readLine(in);
        String rest = line.substring(1);
        return switch (line.charAt(0)) {
            case '+', '(' -> rest;
            case '-' -> new Failure(rest);
            case ':' -> Long.valueOf(rest);
            case ',' -> Double.valueOf(rest.replace("inf", "Infinity").replace("nan", "NaN"));
            case '#' -> rest.equals("t");
            case '_' -> null;
            case '$' -> rest.equals("-1") ? null : readBulk(in, Integer.parseInt(rest));
            case '=' -> readBulk(in, Integer.parseInt(rest)).substring("txt:".length());
            case '*', '>' -> rest.equals("-1") ? null : readList(in, Integer.parseInt(rest));
            case '~' -> new LinkedHashSet<>(readList(in, Integer.parseInt(rest)));
            case '%' -> readMap(in, Integer.parseInt(rest));
            default -> throw new IOException("not a reply: " + line);
        };
    }

    public static String readLine(InputStream in) throws IOException {
        StringBuilder line = new StringBuilder();
        for (int letter = in.read(); letter != '\n'; letter = in.read()) {
            if (letter < 0) {
                throw new EOFException();
            }
            line.append((char) letter);
        }
        return line.substring(0, line.length() - 1);
    }

    private static String readBulk(InputStream in, int length) throws IOException {
        byte[] bytes = in.readNBytes(length + 2);
        if (bytes.length < length + 2) {
            throw new EOFException();
        }
        return new String(bytes, 0, length, ISO_8859_1);
    }

    private static List<Object> readList(InputStream in, int count) throws IOException {
        List<Object> elements = new ArrayList<>();
        while (elements.size() < count) {
            elements.add(read(in));
        }
        return elements;
    }

    private static Map<Object, Object> readMap(InputStream in, int pairs) throws IOException {
        Map<Object, Object> map = new LinkedHashMap<>();
        for (int i = 0; i < pairs; i++) {
            map.put(read(in), read(in));
        }
        return map;
    }
}
