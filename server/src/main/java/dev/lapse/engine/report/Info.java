package dev.lapse.engine.report;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** The text of {@code INFO}. Each feature adds its own fields to the sections. */
public final class Info {
    public enum Section {
        SERVER("Server"),
        CLIENTS("Clients"),
        MEMORY("Memory"),
        PERSISTENCE("Persistence"),
        STATS("Stats"),
        REPLICATION("Replication"),
        CPU("CPU"),
        MODULES("Modules"),
        COMMANDSTATS("Commandstats"),
        ERRORSTATS("Errorstats"),
        LATENCYSTATS("Latencystats"),
        CLUSTER("Cluster"),
        QUORUM("Quorum"),
        EXPIRY("Expiry"),
        KEYSPACE("Keyspace");

        private final String title;

        Section(String title) {
            this.title = title;
        }

        public boolean tellsOfData() {
            return this == EXPIRY || this == KEYSPACE;
        }

        public boolean isDefault() {
            return this != COMMANDSTATS && this != LATENCYSTATS;
        }
    }

    /** Takes a section's fields. */
    public static final class Fields {
        private final StringBuilder text = new StringBuilder();

        public Fields add(String name, String value) {
            text.append(oneLine(name).replace(':', '_'))
                    .append(':')
                    .append(oneLine(value))
                    .append("\r\n");
            return this;
        }

        public Fields add(String name, long value) {
            return add(name, Long.toString(value));
        }

        public Fields add(String name, boolean value) {
            return add(name, value ? 1 : 0);
        }

        public Fields add(String name, double value, int decimals) {
            return add(name, fixed(value, decimals));
        }

        /** A size, and beside it the same for people, as {@code name_human}. */
        public Fields addBytes(String name, long bytes) {
            return add(name, bytes).add(name + "_human", forPeople(bytes));
        }

        @Override
        public String toString() {
            return text.toString();
        }

        private static String oneLine(String value) {
            return value.replace('\r', ' ').replace('\n', ' ');
        }
    }

    private final Map<Section, List<Consumer<Fields>>> sources = new EnumMap<>(Section.class);

    public static String forPeople(long bytes) {
        int unit = (Long.SIZE - 1 - Long.numberOfLeadingZeros(bytes | 1)) / 10;
        return unit == 0
                ? bytes + "B"
                : fixed((double) bytes / (double) (1L << (10 * unit)), 2) + "BKMGTPE".charAt(unit);
    }

    public static String fixed(double value, int decimals) {
        return BigDecimal.valueOf(value)
                .setScale(decimals, RoundingMode.HALF_UP)
                .toPlainString();
    }

    public void add(Section section, Consumer<Fields> source) {
        sources.computeIfAbsent(section, absent -> new ArrayList<>()).add(source);
    }

    public String render(Collection<Section> sections) {
        Fields fields = new Fields();
        for (Section section : sections) {
            if (section == Section.QUORUM && !sources.containsKey(section)) {
                continue;
            }
            fields.text
                    .append(fields.text.isEmpty() ? "# " : "\r\n# ")
                    .append(section.title)
                    .append("\r\n");
            sources.getOrDefault(section, List.of()).forEach(source -> source.accept(fields));
        }
        return fields.text.toString();
    }
}
