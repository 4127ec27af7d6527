package dev.lapse.persistence.folder;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Words;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The list of files that make up the log, in Redis's format: a base, then increments in order.
 *
 * <p>Lapse adds two facts in a comment, which Redis skips. Both are empty in a list that Redis wrote.
 *
 * @param lineage tells this log from any other, and lasts through rewrites
 * @param olderDump the fingerprint of a dump that is known to be no newer than the log
 */
public record Manifest(
        String lineage, String olderDump, @Nullable Part base, List<Part> increments) {
    public static final Manifest NONE = new Manifest("", "", null, List.of());

    private static final String COMMENT = "# lapse-log ";

    public record Part(String name, long sequence) {
        private String line(char type) {
            String word = name.matches("[\\w.-]+") ? name : Bytes.of(name).quoted();
            return "file " + word + " seq " + sequence + " type " + type + "\n";
        }
    }

    static Manifest parse(String text) throws IOException {
        Manifest manifest = NONE;
        List<String> lines = text.replace("\uFEFF", "").lines().toList();
        for (int at = 0; at < lines.size(); at++) {
            String line = lines.get(at).strip();
            if (line.startsWith(COMMENT)) {
                String[] facts = (line.substring(COMMENT.length()) + " ").split(" ", -1);
                manifest = new Manifest(facts[0], facts[1], manifest.base, manifest.increments);
            } else if (!line.isEmpty() && !line.startsWith("#")) {
                manifest = manifest.withLine(line, at + 1);
            }
        }
        if (manifest.parts().isEmpty()) {
            throw new IOException("it names no file");
        }
        return manifest;
    }

    private Manifest withLine(String line, int lineNumber) throws IOException {
        List<Bytes> words = Words.split(Bytes.of(line));
        Map<String, String> fields = new HashMap<>();
        for (int at = 0; words != null && at + 1 < words.size(); at += 2) {
            fields.put(
                    words.get(at).toString().toLowerCase(Locale.ROOT),
                    words.get(at + 1).toString());
        }
        String name = fields.getOrDefault("file", "");
        String sequence = fields.getOrDefault("seq", "");
        String type = fields.getOrDefault("type", "");
        if (name.matches("[^/\\\\\\x00]+") && sequence.matches("\\d{1,18}")) {
            Part part = new Part(name, Long.parseLong(sequence));
            if (type.equals("b") && base == null) {
                return new Manifest(lineage, olderDump, part, increments);
            } else if (type.equals("i") && part.sequence > lastSequence()) {
                return with(part);
            } else if (type.equals("h")) {
                return this;
            }
        }
        throw new IOException("line " + lineNumber + " is not valid");
    }

    public Manifest with(Part increment) {
        List<Part> longer = new ArrayList<>(increments);
        longer.add(increment);
        return new Manifest(lineage, olderDump, base, List.copyOf(longer));
    }

    public Manifest inLineage(String name) {
        return new Manifest(name, olderDump, base, increments);
    }

    /** In the order of replay. */
    public List<Part> parts() {
        List<Part> parts = new ArrayList<>(increments);
        if (base != null) {
            parts.add(0, base);
        }
        return parts;
    }

    /** That of the last increment, or zero. */
    private long lastSequence() {
        return increments.isEmpty() ? 0 : increments.get(increments.size() - 1).sequence;
    }

    /** The highest of any part. */
    public long highestSequence() {
        return Math.max(lastSequence(), base == null ? 0 : base.sequence);
    }

    String format() {
        StringBuilder text = new StringBuilder(COMMENT + lineage + " " + olderDump + "\n");
        if (base != null) {
            text.append(base.line('b'));
        }
        increments.forEach(increment -> text.append(increment.line('i')));
        return text.toString();
    }
}
