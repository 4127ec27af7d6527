package dev.lapse.simulation;

import java.util.Objects;
import java.util.function.Supplier;

/** What the simulation checks. */
enum Promise {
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
    DURABILITY("no write that the durability setting promised is lost");

    private final String text;

    Promise(String text) {
        this.text = text;
    }

    void require(boolean kept, Supplier<String> evidence) {
        if (!kept) {
            throw broken(evidence.get());
        }
    }

    void requireEqual(Object expected, Object actual, String subject) {
        require(
                Objects.equals(expected, actual),
                () -> subject + "\n  expected: " + expected + "\n  actual:   " + actual);
    }

    AssertionError broken(String evidence) {
        return new AssertionError("Broken: " + text + ". " + evidence);
    }
}
