package dev.lapse.config;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Words;
import java.util.ArrayList;
import java.util.List;

/** Any number of words of one kind. */
record ListSyntax<E>(Syntax<E> element, E sample, String hint) implements Syntax<List<E>> {
    @Override
    public List<E> parse(List<Bytes> words, List<E> previous) {
        List<E> values = new ArrayList<>();
        for (Bytes word : words) {
            if (!word.isEmpty()) {
                values.add(element.parse(List.of(word), sample));
            }
        }
        return List.copyOf(values);
    }

    @Override
    public List<Bytes> format(List<E> values) {
        return values.stream().flatMap(value -> element.format(value).stream()).toList();
    }

    /** A lone word is split again when it is read, so one that holds a space or a quote needs company. */
    @Override
    public List<List<Bytes>> lines(List<E> values) {
        List<Bytes> words = format(values);
        boolean wouldSplit = words.size() == 1 && !words.equals(Words.split(words.get(0)));
        return List.of(wouldSplit ? List.of(words.get(0), Bytes.EMPTY) : words);
    }
}
