package dev.lapse.config;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Numbers;
import java.util.List;
import java.util.Locale;

/** How much unsent output each class of client may hold. */
public record OutputLimits(Limit normal, Limit replica, Limit pubsub) {
    /** A client is dropped at the hard limit, or after that long over the soft one. Zero is no limit. */
    public record Limit(long hardBytes, long softBytes, long softSeconds) {}

    static final class Classes implements Syntax<OutputLimits> {
        @Override
        public OutputLimits parse(List<Bytes> words, OutputLimits previous) {
            if (words.size() % 4 != 0) {
                throw new ConfigException("Wrong number of arguments in buffer limit configuration.");
            }
            OutputLimits limits = previous;
            for (int at = 0; at < words.size(); at += 4) {
                List<Bytes> values = words.subList(at + 1, at + 4);
                limits = switch (words.get(at).toString().toLowerCase(Locale.ROOT)) {
                    case "normal" -> new OutputLimits(limit(values), limits.replica, limits.pubsub);
                    case "replica", "slave" -> new OutputLimits(limits.normal, limit(values), limits.pubsub);
                    case "pubsub" -> new OutputLimits(limits.normal, limits.replica, limit(values));
                    default ->
                        throw new ConfigException("Invalid client class specified in buffer limit configuration.");
                };
            }
            return limits;
        }

        private static Limit limit(List<Bytes> words) {
            Limit limit = new Limit(
                    SizeSyntax.parseBytes(words.get(0)),
                    SizeSyntax.parseBytes(words.get(1)),
                    Numbers.parseLong(words.get(2)));
            if (limit.hardBytes < 0
                    || limit.softBytes < 0
                    || limit.softSeconds < 0
                    || limit.softSeconds > Integer.MAX_VALUE) {
                throw new ConfigException("Error in hard, soft or soft_seconds setting in buffer limit configuration.");
            }
            return limit;
        }

        @Override
        public List<Bytes> format(OutputLimits limits) {
            return Syntax.words(String.join(
                    " ",
                    exact("normal", limits.normal),
                    exact("slave", limits.replica),
                    exact("pubsub", limits.pubsub)));
        }

        private static String exact(String name, Limit limit) {
            return name + " " + limit.hardBytes + " " + limit.softBytes + " " + limit.softSeconds;
        }

        @Override
        public List<List<Bytes>> lines(OutputLimits limits) {
            return List.of(
                    line("normal", limits.normal), line("replica", limits.replica), line("pubsub", limits.pubsub));
        }

        private static List<Bytes> line(String name, Limit limit) {
            return Syntax.words(name + " " + SizeSyntax.abbreviate(limit.hardBytes) + " "
                    + SizeSyntax.abbreviate(limit.softBytes) + " " + limit.softSeconds);
        }

        @Override
        public String hint() {
            return "class, hard size, soft size, seconds";
        }
    }
}
