package dev.lapse.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Words;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The lines of a configuration or ACL file. They are held one character to a byte, so passwords and comments in any
 * encoding come back as they were.
 */
public record ConfigText(String source, List<String> lines, String lineEnd) {
    private static final String BYTE_ORDER_MARK = "\u00ef\u00bb\u00bf";

    public static ConfigText read(Path file) throws IOException {
        return of(file.toString(), Files.readAllBytes(file));
    }

    public static ConfigText of(String source, byte[] content) {
        String text = new String(content, ISO_8859_1);
        String body = text.startsWith(BYTE_ORDER_MARK) ? text.substring(BYTE_ORDER_MARK.length()) : text;
        return new ConfigText(source, body.lines().toList(), text.contains("\r\n") ? "\r\n" : "\n");
    }

    /** A line's bytes, counting from one, or null if it is blank or a comment. */
    public @Nullable Bytes content(int line) {
        String text = lines.get(line - 1).trim();
        return text.isEmpty() || text.startsWith("#") ? null : Bytes.wrap(text.getBytes(ISO_8859_1));
    }

    List<Directive> directives() {
        List<Directive> directives = new ArrayList<>();
        for (int line = 1; line <= lines.size(); line++) {
            Bytes content = content(line);
            if (content != null) {
                List<Bytes> words = Words.split(content);
                if (words == null) {
                    throw new ConfigException(
                            Directive.place(source, line) + "Unbalanced quotes in configuration line");
                }
                directives.add(Directive.of(source, line, words));
            }
        }
        return directives;
    }

    /** A line that reads back as these words. */
    static String line(String name, List<Bytes> words) {
        StringBuilder line = new StringBuilder(name);
        for (Bytes word : words.isEmpty() ? List.of(Bytes.EMPTY) : words) {
            line.append(' ').append(word.toString().matches("[!-~&&[^\"']]+") ? word.toString() : word.quoted());
        }
        return line.toString();
    }

    byte[] toBytes() {
        return (String.join(lineEnd, lines) + lineEnd).getBytes(ISO_8859_1);
    }
}
