package dev.lapse.simulation.quorum;

import dev.lapse.simulation.quorum.History.Moment;
import java.util.List;

/** One request, what it means for a state of type {@code S}, and what its client heard. */
final class Operation<S> {
    /** Stands for a reply that the model does not predict. */
    static final Object ANY_REPLY = new Object();

    /** @param state the very same object if the operation changes nothing */
    record Outcome<S>(S state, Object reply) {}

    interface Meaning<S> {
        /** Null if it cannot have run in this state. */
        Outcome<S> in(S state, long sentMillis);
    }

    enum Fate {
        PENDING,
        ANSWERED,
        REFUSED,
        UNKNOWN
    }

    final Subject<S> subject;
    final String text;
    final Meaning<S> meaning;

    /** The reply that counts is the last one's. */
    final List<List<Object>> commands;

    long blocksMillis;
    String connection;
    Fate fate = Fate.PENDING;
    Object reply;
    Moment sent;

    /** When its reply came, or its connection was closed. */
    Moment ended = Moment.NEVER;

    /** If it took effect, it had by then. */
    Moment settled = Moment.NEVER;

    Operation(Subject<S> subject, String text, List<List<Object>> commands, Meaning<S> meaning) {
        this.subject = subject;
        this.text = text;
        this.commands = commands;
        this.meaning = meaning;
    }

    void send(String on, Moment now) {
        connection = on;
        sent = now;
        subject.operations.add(this);
    }

    void end(Fate how, Object with, Moment now) {
        fate = how;
        reply = with;
        ended = now;
        if (how == Fate.ANSWERED) {
            settleBy(now);
        }
    }

    void settleBy(Moment moment) {
        if (moment.isBefore(settled)) {
            settled = moment;
        }
    }

    @Override
    public String toString() {
        return "%s: %s -> %s (sent %s, ended %s)"
                .formatted(connection, text, fate == Fate.UNKNOWN ? "closed" : reply, sent, ended);
    }
}
