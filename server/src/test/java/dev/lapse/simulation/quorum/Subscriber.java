package dev.lapse.simulation.quorum;

import dev.lapse.simulation.Promise;
import dev.lapse.simulation.quorum.History.Moment;
import dev.lapse.simulation.quorum.Operation.Fate;
import dev.lapse.testing.TestClient;
import dev.lapse.testing.TestNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/** One connection that listens to the {@link News}. */
final class Subscriber {
    private static final String REPORT_KEYS = "__keyspace@0__:report-*";

    private final String name;
    private final TestNode node;
    private final History history;
    private final News news;
    private final TestClient client;
    private final List<String> reports = new ArrayList<>();
    private final List<String> rumours = new ArrayList<>();
    private final List<String> reportEvents = new ArrayList<>();

    private Moment subscribed = Moment.NEVER;

    Subscriber(String name, TestNode node, History history, News news) {
        this.name = name + "@" + node.port();
        this.node = node;
        this.history = history;
        this.news = news;
        client = node.connect().sendWords("PSUBSCRIBE", "reports", "rumours", REPORT_KEYS);
    }

    TestNode node() {
        return node;
    }

    boolean isClosed() {
        return client.wire().isClosed();
    }

    void listen() {
        for (Object reply : client.arrivedReplies()) {
            Moment now = history.note(name + " hears " + reply);
            if (!(reply instanceof List<?> push)) {
                client.wire().close();
            } else if (push.get(0).equals("psubscribe")) {
                subscribed = now;
            } else {
                hear((String) push.get(1), (String) push.get(2), (String) push.get(3), now);
            }
        }
    }

    private void hear(String pattern, String channel, String message, Moment now) {
        if (pattern.equals(REPORT_KEYS)) {
            String report = channel.substring(channel.indexOf(':') + 1);
            news.publishers().get(report).settleBy(now);
            reportEvents.add(report);
        } else {
            news.publishers().get(message).settleBy(now);
            (pattern.equals("reports") ? reports : rumours).add(message);
        }
    }

    /** A member leaves no gap while the connection lasts. */
    void checkOnMember(boolean isVoter) {
        checkOnReplica();
        requireRun(reports, news.reports());
        requireRun(reportEvents, news.reports());

        if (isVoter && !isClosed()) {
            news.publishers()
                    .forEach((message, publisher) -> Promise.MESSAGES.require(
                            publisher.fate != Fate.ANSWERED
                                    || publisher.sent.isBefore(subscribed)
                                    || reports.contains(message)
                                    || rumours.contains(message),
                            () -> name + " never hears of " + publisher));
        }
    }

    /** An asynchronous replica skips what a full resync covers. */
    void checkOnReplica() {
        for (List<String> heard : List.of(reports, reportEvents)) {
            Promise.MESSAGES.requireEqual(
                    news.reports().stream().filter(heard::contains).toList(), heard, name + "'s reports");
        }
        Promise.MESSAGES.require(Set.copyOf(rumours).size() == rumours.size(), () -> name + " hears " + rumours);
        rumours.stream()
                .map(news.publishers()::get)
                .forEach(publisher -> Promise.MESSAGES.require(
                        publisher.fate != Fate.REFUSED, () -> name + " hears of " + publisher));
    }

    private void requireRun(List<String> heard, List<?> truth) {
        Promise.MESSAGES.require(
                Collections.indexOfSubList(truth, heard) >= 0, () -> name + " hears " + heard + " of " + truth);
    }
}
