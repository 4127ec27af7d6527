package dev.lapse.bytes;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Splits a line at white space, honouring quotes: the syntax of inline requests and of configuration files. */
public final class Words {
    private final Bytes line;
    private int at;

    private Words(Bytes line) {
        this.line = line;
    }

    /** The words, each a copy, or null if a quote is left open or is not followed by a space. */
    public static @Nullable List<Bytes> split(Bytes line) {
        return new Words(line).readAll();
    }

    private @Nullable List<Bytes> readAll() {
        List<Bytes> words = new ArrayList<>();
        while (at < line.length()) {
            if (atWordEnd()) {
                at++;
                continue;
            }
            Buffer word = new Buffer(16);
            while (!atWordEnd()) {
                byte letter = line.at(at++);
                if (letter != '"' && letter != '\'') {
                    word.put(letter);
                } else if (!readQuoted(letter, word) || !atWordEnd()) {
                    return null;
                }
            }
            words.add(word.view());
        }
        return words;
    }

    private boolean atWordEnd() {
        return at == line.length() || " \t\r\n\f\013".indexOf(line.at(at)) >= 0;
    }

    private boolean readQuoted(byte quote, Buffer word) {
        while (at < line.length()) {
            byte letter = line.at(at++);
            if (letter == quote) {
                return true;
            }
            boolean escape = letter == '\\' && at < line.length() && (quote == '"' || line.at(at) == quote);
            word.put(escape ? readEscape() : letter);
        }
        return false;
    }

    private int readEscape() {
        byte letter = line.at(at++);
        if (letter == 'x'
                && at + 1 < line.length()
                && HexFormat.isHexDigit(line.at(at))
                && HexFormat.isHexDigit(line.at(at + 1))) {
            at += 2;
            return HexFormat.fromHexDigits(line.slice(at - 2, at).toString());
        }
        int known = "nrtba".indexOf(letter);
        return known < 0 ? letter : "\n\r\t\b\007".charAt(known);
    }
}
