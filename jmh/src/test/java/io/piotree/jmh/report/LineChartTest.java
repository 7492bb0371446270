package io.piotree.jmh.report;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LineChartTest {
    @ParameterizedTest
    @CsvSource({"0, 0", "0, 3", "3, 0", "3, 3", "1e-9, 1e9"})
    void anyCountsCanBeDrawn(double first, double second) {
        LineChart chart = new LineChart("title", "x", "y");
        chart.add("first", "line", first);
        chart.add("second", "line", second);
        assertThat(chart.svg()).contains("first", "second").doesNotContain("NaN", "Infinity");
    }
}
