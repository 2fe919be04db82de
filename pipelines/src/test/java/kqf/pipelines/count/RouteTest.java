package kqf.pipelines.count;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.SplittableRandom;
import java.util.function.LongUnaryOperator;
import org.junit.jupiter.api.Test;

class RouteTest {
    private static final long KMERS = 20_000_000;
    private static final int BATCH_SIZE = 10_000;
    private static final int LONG_READ = 10_000;
    private static final int CHROMOSOME = 250_000;

    private final SplittableRandom random = new SplittableRandom(1);

    /** Returns the fraction of an input that takes the direct route. Equal numbers represent equal k-mers. */
    private static double measureDirectFraction(int recordLength, LongUnaryOperator kmerAt) {
        Route route = new Route(() -> true);
        long[] heads = new long[BATCH_SIZE];
        long position = 0;
        while (position < KMERS && route.shouldRouteDirectly(recordLength, (double) position / KMERS)) {
            for (int i = 0; i < BATCH_SIZE; i++) {
                heads[i] = kmerAt.applyAsLong(position++) * 0x9E3779B97F4A7C15L;
            }
            route.sampleHeads(heads, BATCH_SIZE);
        }
        return (double) position / KMERS;
    }

    @Test
    void shortReadsAreBinnedFromTheStart() {
        assertThat(measureDirectFraction(150, position -> position)).isZero();
    }

    @Test
    void deepReadsAreBinnedEarly() {
        assertThat(measureDirectFraction(LONG_READ, _ -> random.nextLong(KMERS / 30)))
                .isLessThan(0.01);
    }

    @Test
    void noisyReadsStayDirect() {
        assertThat(measureDirectFraction(
                        LONG_READ, position -> random.nextInt(5) == 0 ? -random.nextLong(KMERS / 30) : position))
                .isOne();
    }

    @Test
    void aChromosomeStaysDirectDespiteASatelliteAndPolyA() {
        assertThat(measureDirectFraction(
                        CHROMOSOME,
                        position -> position < KMERS / 50 ? position % 171 : position % 100 == 0 ? 0 : position))
                .isOne();
    }

    @Test
    void manyGenomesOfOneSpeciesAreBinned() {
        assertThat(measureDirectFraction(CHROMOSOME, position -> position % (KMERS / 100)))
                .isLessThan(0.11);
    }

    @Test
    void directRouteEndsPermanentlyWithoutSortCapacity() {
        boolean[] hasSortCapacity = {false};
        Route route = new Route(() -> hasSortCapacity[0]);
        assertThat(route.shouldRouteDirectly(CHROMOSOME, 0)).isFalse();
        hasSortCapacity[0] = true;
        assertThat(route.shouldRouteDirectly(CHROMOSOME, 0)).isFalse();
    }
}
