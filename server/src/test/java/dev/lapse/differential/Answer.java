package dev.lapse.differential;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.lapse.testing.Resp;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.UnaryOperator;

/** A reply that keeps what a client library drops: each part's type byte, and which kind of null it is. */
record Answer(char type, String text, List<Answer> items) {
    static Answer read(InputStream in) throws IOException {
        String line = Resp.readLine(in);
        char type = line.charAt(0);
        String rest = line.substring(1);
        if (rest.equals("-1") && "$*".indexOf(type) >= 0) {
            return new Answer('_', line, List.of());
        }
        if ("$=".indexOf(type) >= 0) {
            String text = new String(in.readNBytes(Integer.parseInt(rest)), ISO_8859_1);
            in.skipNBytes(2);
            return new Answer(type, text, List.of());
        }
        if ("*~%".indexOf(type) < 0) {
            return new Answer(type, rest, List.of());
        }
        List<Answer> items = new ArrayList<>();
        for (int left = Integer.parseInt(rest) * (type == '%' ? 2 : 1); left > 0; left--) {
            items.add(read(in));
        }
        return new Answer(type, "", items);
    }

    boolean isError() {
        return type == '-';
    }

    Answer withText(String other) {
        return new Answer(type, other, items);
    }

    Answer withItems(List<Answer> others) {
        return new Answer(type, text, others);
    }

    Answer withEachItem(UnaryOperator<Answer> change) {
        return withItems(items.stream().map(change).toList());
    }

    /** Changes nothing if there is no such item. */
    Answer withItem(int index, UnaryOperator<Answer> change) {
        List<Answer> changed = new ArrayList<>(items);
        if (index < items.size()) {
            changed.set(index, change.apply(items.get(index)));
        }
        return withItems(changed);
    }

    /** Changes the text of every part but errors and nulls. */
    Answer withEachText(UnaryOperator<String> change) {
        return isError() || type == '_'
                ? this
                : withText(change.apply(text)).withEachItem(item -> item.withEachText(change));
    }

    /** Gives one spelling to zero and to each double that needs many digits. */
    Answer withDoublesRespelled() {
        return withEachText(number -> number.matches("-?0|-?[\\d.]{15,}(e[+-]\\d+)?")
                ? String.valueOf(Double.parseDouble(number) + 0.0)
                : number);
    }

    /** Sorts the items, keeping together runs of the given length. */
    Answer sorted(int runLength) {
        List<List<Answer>> runs = new ArrayList<>();
        for (int start = 0; start < items.size(); start += runLength) {
            runs.add(items.subList(start, start + runLength));
        }
        runs.sort(Comparator.comparing(List::toString));
        return withItems(runs.stream().flatMap(List::stream).toList());
    }

    /** Of names and values in turn, drops those names and their values. */
    Answer without(String... names) {
        List<Answer> kept = new ArrayList<>();
        for (int i = 0; i < items.size(); i += 2) {
            if (!List.of(names).contains(items.get(i).text())) {
                kept.addAll(items.subList(i, i + 2));
            }
        }
        return withItems(kept);
    }

    @Override
    public String toString() {
        return type + text + (items.isEmpty() ? "" : items);
    }
}
