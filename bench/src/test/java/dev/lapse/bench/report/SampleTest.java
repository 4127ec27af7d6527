package dev.lapse.bench.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SampleTest {
    @Test
    void theMedianIsTheMiddleValueOrTheMeanOfTheMiddleTwo() {
        assertThat(new Sample(List.of(7.0)).median()).isEqualTo(7);
        assertThat(new Sample(List.of(9.0, 1.0, 2.0)).median()).isEqualTo(2);
        assertThat(new Sample(List.of(9.0, 1.0, 2.0, 4.0)).median()).isEqualTo(3);
    }

    @Test
    void aPercentileIsTheValueOfItsRank() {
        Sample sample = new Sample(
                IntStream.rangeClosed(1, 200).mapToObj(n -> 201.0 - n).toList());
        assertThat(List.of(sample.min(), sample.percentile(50), sample.percentile(99), sample.max()))
                .containsExactly(1.0, 100.0, 198.0, 200.0);
        assertThat(new Sample(List.of(1.0, 50.0)).percentile(99)).isEqualTo(50);
    }

    @Test
    void waitsThatNeverEndedCountAsTheLongest() {
        Sample sample = new Sample(List.of(Double.POSITIVE_INFINITY, 1.0, 2.0));
        assertThat(sample.median()).isEqualTo(2);
        assertThat(sample.percentile(99)).isInfinite();
    }

    @Test
    void anEmptySampleHasNoFigures() {
        assertThat(new Sample(List.of()).median()).isNaN();
    }
}
