package dev.lapse.cli.lab;

import java.util.Map;

/**
 * What one experiment showed on one pair.
 *
 * @param figures numbers and short texts by their label, in the order of recording
 * @param sentence the finding, or the reason why there is none
 */
record Outcome(Status status, String sentence, Map<String, Object> figures, Timeline timeline) {
    enum Status {
        RAN,
        /** The pair does not allow the experiment. */
        NOT_RUN,
        FAILED
    }

    static Outcome notRun(String reason) {
        return new Outcome(Status.NOT_RUN, "Not run: " + reason, Map.of(), Timeline.NONE);
    }

    static Outcome failed(String reason) {
        return new Outcome(Status.FAILED, "Failed: " + reason, Map.of(), Timeline.NONE);
    }

    boolean ran() {
        return status == Status.RAN;
    }
}
