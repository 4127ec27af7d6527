package dev.lapse.bench.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.DoubleStream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.w3c.dom.Document;

class ReportTest {
    private final Report report = new Report(
            "A <1>",
            List.of("B|2"),
            List.of("On \"one\" machine."),
            List.of(
                    result(
                            "Fast, piped",
                            Unit.PER_CPU_SECOND,
                            Target.ratio(3),
                            List.of(2e6, 1.5e6, 2.5e6),
                            List.of(5e5)),
                    result("Big", Unit.BYTES, Target.ratio(0.5), List.of(120.0), List.of(200.0)),
                    result(
                            "Lag",
                            Unit.MILLISECONDS,
                            Target.limit(5),
                            List.of(1.234),
                            List.of(Double.POSITIVE_INFINITY)),
                    result("Alone", Unit.TIMES, Target.NONE, List.of(1.0), List.of())));

    private static Result result(String title, Unit unit, Target target, List<Double> server, List<Double> peer) {
        return new Result("row", new Metric(title, unit, target), new Sample(server), List.of(new Sample(peer)));
    }

    @Test
    void aLineNamesAPeerOfItsOwn() {
        Metric locks = new Metric("Locks", Unit.PER_SECOND, Target.NONE, "etcd");
        Result result = new Result("row", locks, new Sample(List.of(6.0)), List.of(new Sample(List.of(2.0))));
        Report mixed = new Report("A", List.of("B"), List.of(), List.of(result));

        assertThat(mixed.markdown()).contains("| 6 | etcd: 2 | 3x |");
        assertThat(List.of(mixed.csv(), mixed.svg())).allMatch(text -> text.contains("Locks, beside etcd"));
    }

    @Test
    void eachPeerHasItsColumnsAndTheFirstIsJudgedAgainst() {
        Metric rate = new Metric("Rate", Unit.PER_SECOND, Target.ratio(2));
        Sample six = new Sample(List.of(6.0));
        Sample two = new Sample(List.of(2.0));
        Report several = new Report(
                "A",
                List.of("B", "C"),
                List.of(),
                List.of(
                        new Result("both", rate, six, List.of(two, six)),
                        new Result("first", rate, six, List.of(six))));
        several.secondsByRow().put("both", 7L);
        several.secondsByRow().put("first", 5L);

        assertThat(several.markdown()).isEqualTo("""
                | Row | Measure | Unit | A | B | Ratio | C | Ratio | Target | Met |
                |---|---|---|--:|--:|--:|--:|--:|---|---|
                | `both` | Rate | /s | 6 | 2 | 3x | 6 | 1x | ≥ 2x | yes |
                | `first` | Rate | /s | 6 | 6 | 1x |  |  | ≥ 2x | **no** |

                The rows took 12 s: both 7 s, first 5 s.
                """);
        assertThat(several.csv())
                .contains(
                        "ratio,peer2_median,peer2_min,peer2_max,ratio2,target", "3.0,6.0,6.0,6.0,1.0,\"", "1.0,,,,,\"");
        assertThat(several.svg()).contains("A beside B:", ">3x<");
    }

    @Test
    void theTableShowsMediansSpreadsAndVerdicts() {
        assertThat(report.markdown()).isEqualTo("""
                | Row | Measure | Unit | A <1> | B\\|2 | Ratio | Target | Met |
                |---|---|---|--:|--:|--:|---|---|
                | `row` | Fast, piped | /CPU s | 2M (1.5M–2.5M) | 500k | 4x | ≥ 3x | yes |
                | `row` | Big | bytes | 120 | 200 | 0.6x | ≤ 0.5x | **no** |
                | `row` | Lag | ms | 1.23 | ∞ |  | ≤ 5 ms | yes |
                | `row` | Alone | times | 1 | n/a |  |  |  |

                On "one" machine.
                """);
    }

    @Test
    void aTargetIsMissedWithoutAFigureToJudge() {
        assertThat(result("", Unit.SECONDS, Target.ratio(1), List.of(1.0), List.of())
                        .verdict())
                .isEqualTo(Result.Verdict.NO);
    }

    @Test
    void theCsvQuotesTextAndKeepsEveryDigit() {
        assertThat(report.csv().lines())
                .hasSize(5)
                .contains(
                        "\"row\",\"Lag\",\"ms\",1.234,1.234,1.234,Infinity,Infinity,Infinity,,\"≤ 5 ms\",\"yes\",\"On \"\"one\"\" machine.\"");
    }

    @Test
    void figuresAreRoundedBeforeTheirSuffixIsChosen() {
        assertThat(DoubleStream.of(0, 0.04567, 1234, 12_345, 999_999).mapToObj(Figures::brief))
                .containsExactly("0", "0.0457", "1230", "12.3k", "1M");
    }

    @Test
    void theChartIsWellFormedAndDrawsBetterToTheRight() throws Exception {
        String svg = report.svg();
        Document chart = DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(new ByteArrayInputStream(svg.getBytes(StandardCharsets.UTF_8)));
        assertThat(chart.getDocumentElement().getTextContent()).contains("A <1> beside B|2", "4x", "1.67x (missed)");
        assertThat(svg)
                .contains(
                        "class=\"yes\" x=\"590\" y=\"87\" width=\"120\"",
                        "class=\"no\" x=\"590\" y=\"107\" width=\"44\"");
    }
}
