package dev.lapse.cli.lab;

import dev.lapse.cli.remote.Wire;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;

/** What a subscriber on the replica hears when keys expire, and when. */
final class Events {
    private static final int COUNT = 50;
    private static final long SPACING_MILLIS = 10;
    private static final String CHANNEL = "__keyevent@0__:";

    private Events() {}

    static Experiment experiment() {
        return new Experiment(
                "5",
                "events",
                "Events",
                "50 keys expire 10 ms apart with the sweeper on, while a client listens to the replica.",
                Events::run);
    }

    private static String run(Trial trial) {
        trial.configure(trial.replica, "notify-keyspace-events", "Egx");
        Keys keys = trial.keys(trial.primary, "job", COUNT);
        SortedSet<String> names = new TreeSet<>();
        List<Long> delaysMillis = new ArrayList<>();
        try (Wire subscriber = Wire.open(trial.replica.address())) {
            subscriber.call("SUBSCRIBE", CHANNEL + "del");
            subscriber.call("SUBSCRIBE", CHANNEL + "expired");
            long firstDeadline = trial.expireSoon(keys, SPACING_MILLIS);
            trial.pace.sleepUntil(firstDeadline - SPACING_MILLIS);
            while (delaysMillis.size() < COUNT) {
                List<?> message = subscriber.receive();
                long heardMillis = Pace.nowMillis();
                String key = Wire.text(message.get(2));
                long deadline =
                        firstDeadline + SPACING_MILLIS * Long.parseLong(key.substring(key.lastIndexOf(':') + 1));
                names.add(Wire.text(message.get(1)).substring(CHANNEL.length()));
                delaysMillis.add(heardMillis - deadline);
            }
        }
        Collections.sort(delaysMillis);
        trial.record("Event on the replica", String.join(", ", names));
        trial.record("Median delay after deadline (ms)", delaysMillis.get(COUNT / 2));
        trial.record("Longest delay (ms)", delaysMillis.get(COUNT - 1));
        if (!names.contains("expired")) {
            return "The replica announces an expiry as del, so a subscriber to expired hears nothing.";
        }
        return names.contains("del")
                ? "The replica announces some expiries as expired and others as del."
                : "The replica announces an expiry as expired.";
    }
}
