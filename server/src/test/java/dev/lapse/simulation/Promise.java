package dev.lapse.simulation;

import java.util.Objects;
import java.util.function.Supplier;

/** What the simulations check. */
public enum Promise {
    COUNTS("counts equal what reads find"),
    READS("no dead key is served and no live key hidden"),
    WRITES("a write does what its command says"),
    WHOLE("a full server refuses whole what adds, and runs what only frees"),
    BLOCKING("a waiting worker gets the first job as soon as there is one"),
    FEED("the feed holds each expiry once"),
    PROMPT_EXPIRY("a primary removes what is dead"),
    REPLICAS_FOLLOW("a replica holds what its primary held at that offset"),
    TIME("a replica keeps the primary's time, also when it is promoted"),
    CONVERGENCE("nodes converge once healed"),
    DURABILITY("no write that the durability setting promised is lost"),
    ONE_ORDER("all that the clients of a quorum hear is linearizable"),
    LOCKS("no lock is freed early"),
    MESSAGES("a subscriber hears what was committed, once and in order"),
    ANSWERS("a member answers or closes within 3 s, and refuses only by name");

    private final String text;

    Promise(String text) {
        this.text = text;
    }

    public void require(boolean kept, Supplier<String> evidence) {
        if (!kept) {
            throw broken(evidence.get());
        }
    }

    public void requireEqual(Object expected, Object actual, String subject) {
        require(
                Objects.equals(expected, actual),
                () -> subject + "\n  expected: " + expected + "\n  actual:   " + actual);
    }

    public AssertionError broken(String evidence) {
        return new AssertionError("Broken: " + text + ". " + evidence);
    }
}
