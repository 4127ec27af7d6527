package dev.lapse.config;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Numbers;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A snapshot is due when this many seconds have passed and this many changes were made since the last. */
public record SavePoint(long seconds, long changes) {
    /** Points add up, and no words at all clear them. */
    static final class Points implements Syntax<List<SavePoint>> {
        private static final String INVALID = "Invalid save parameters";

        @Override
        public List<SavePoint> parse(List<Bytes> words, List<SavePoint> previous) {
            if (words.size() % 2 != 0) {
                throw new ConfigException(INVALID);
            }
            List<SavePoint> points = new ArrayList<>(words.isEmpty() ? List.of() : previous);
            for (int at = 0; at < words.size(); at += 2) {
                SavePoint point = new SavePoint(Numbers.parseLong(words.get(at)), Numbers.parseLong(words.get(at + 1)));
                if (point.seconds < 1 || point.changes < 0) {
                    throw new ConfigException(INVALID);
                }
                points.add(point);
            }
            return List.copyOf(points);
        }

        @Override
        public List<Bytes> format(List<SavePoint> points) {
            return points.stream()
                    .flatMap(point -> Stream.of(Bytes.of(point.seconds), Bytes.of(point.changes)))
                    .toList();
        }

        @Override
        public List<List<Bytes>> lines(List<SavePoint> points) {
            return points.isEmpty()
                    ? List.of(List.of())
                    : points.stream().map(point -> format(List.of(point))).toList();
        }

        @Override
        public String hint() {
            return "pairs of seconds and changes";
        }
    }
}
