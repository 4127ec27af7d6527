package dev.lapse.simulation.quorum;

import dev.lapse.simulation.Dice;
import dev.lapse.simulation.quorum.Operation.Outcome;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Messages. A report is published, raises a keyspace event and joins a list in one unit, so the list at the end says what
 * subscribers should have heard. The state is its length. A rumour is a bare {@code PUBLISH}, and leaves no trace.
 */
final class News extends Subject<Integer> {
    static final String READ_ALL = "LRANGE reports 0 -1";

    private static final String REPORT = """
            redis.call('PUBLISH', 'reports', KEYS[2])
            redis.call('SADD', KEYS[2], 'x')
            redis.call('DEL', KEYS[2])
            return redis.call('RPUSH', KEYS[1], KEYS[2])""";

    private final Dice dice;
    private final Map<String, Operation<Integer>> publishers = new LinkedHashMap<>();
    private List<?> reports;

    News(Dice dice) {
        super(0);
        this.dice = dice;
    }

    @Override
    Integer initialState() {
        return 0;
    }

    @Override
    Operation<Integer> drawWrite() {
        boolean rumour = dice.oneIn(3);
        String message = (rumour ? "rumour-" : "report-") + publishers.size();
        Operation<Integer> operation = rumour
                ? read("PUBLISH rumours " + message, length -> Operation.ANY_REPLY)
                : script(
                        "report",
                        REPORT,
                        List.of(2, "reports", message),
                        (length, sent) ->
                                reports.indexOf(message) == length ? new Outcome<>(length + 1, length + 1L) : null);
        publishers.put(message, operation);
        return operation;
    }

    @Override
    Operation<Integer> drawRead() {
        return dice.nextBoolean()
                ? read("LLEN reports", length -> (long) length)
                : read("LINDEX reports -1", length -> length == 0 ? null : reports.get(length - 1));
    }

    @Override
    Operation<Integer> readAll() {
        return read(READ_ALL, length -> reports.subList(0, length));
    }

    void learnEnd(List<?> finalReports) {
        reports = finalReports;
    }

    List<?> reports() {
        return reports;
    }

    /** By message. */
    Map<String, Operation<Integer>> publishers() {
        return publishers;
    }
}
