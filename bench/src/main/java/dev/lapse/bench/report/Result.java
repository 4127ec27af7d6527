package dev.lapse.bench.report;

import java.util.List;
import java.util.Locale;

/** A metric of a row, on the server and on the peers that the row was run beside. The first of them is judged against. */
public record Result(String row, Metric metric, Sample server, List<Sample> peers) {
    /** Whether the target is met, in the words of the table. */
    enum Verdict {
        YES,
        NO,
        UNJUDGED;

        String word() {
            return this == UNJUDGED ? "" : name().toLowerCase(Locale.ROOT);
        }
    }

    Sample peer() {
        return peers.get(0);
    }

    /** The server's median over the peer's; NaN if either has no finite figure, or the peer's is zero. */
    double ratio(Sample peer) {
        double ratio = server.median() / peer.median();
        return Double.isFinite(ratio) && Double.isFinite(peer.median()) ? ratio : Double.NaN;
    }

    Verdict verdict() {
        Target target = metric.target();
        if (target.kind() == Target.Kind.NONE) {
            return Verdict.UNJUDGED;
        }
        double figure = target.kind() == Target.Kind.RATIO ? server.median() / peer().median() : server.median();
        boolean holds = metric.unit().moreIsBetter() ? figure >= target.bound() : figure <= target.bound();
        return holds ? Verdict.YES : Verdict.NO;
    }

    String targetText() {
        Target target = metric.target();
        String bound = (metric.unit().moreIsBetter() ? "≥ " : "≤ ") + Figures.brief(target.bound());
        return switch (target.kind()) {
            case NONE -> "";
            case RATIO -> bound + "x";
            case LIMIT -> bound + " " + metric.unit().symbol;
        };
    }
}
