package kqf.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ScalingEstimatorTest {
    @Test
    void dividesEachIntervalByItsRunnableThreadsUpToTheCoreCount() {
        var estimator = new ScalingEstimator(16);
        estimator.addInterval(1, 0);
        estimator.addInterval(8, 4);
        estimator.addInterval(64, 64);

        assertThat(estimator.getEstimatedSeconds()).isEqualTo(1 + 2 + 4);
    }
}
