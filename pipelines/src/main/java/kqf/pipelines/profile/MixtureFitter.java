package kqf.pipelines.profile;

import java.util.Arrays;
import java.util.Optional;
import kqf.core.Spectrum;
import org.hipparchus.exception.MathIllegalStateException;
import org.hipparchus.linear.Array2DRowRealMatrix;
import org.hipparchus.linear.ArrayRealVector;
import org.hipparchus.linear.RealMatrix;
import org.hipparchus.linear.RealVector;
import org.hipparchus.optim.nonlinear.vector.leastsquares.LeastSquaresBuilder;
import org.hipparchus.optim.nonlinear.vector.leastsquares.LeastSquaresProblem;
import org.hipparchus.optim.nonlinear.vector.leastsquares.LevenbergMarquardtOptimizer;
import org.hipparchus.optim.nonlinear.vector.leastsquares.MultivariateJacobianFunction;
import org.hipparchus.util.Pair;

/**
 * Fits a {@link PeakMixture} from one initial coverage, by Levenberg-Marquardt. The optimizer has no bounds, so each
 * parameter is an angle, whose squared sine selects a value within the parameter's range.
 */
final class MixtureFitter implements MultivariateJacobianFunction {
    // Indexes of the parameters. The last p - 1 divide the multiplicities, from the highest down.
    private static final int COVERAGE = 0;
    private static final int OVERDISPERSION = 1;
    private static final int LOCUS_COUNT = 2;
    private static final int DUPLICATION = 3;
    private static final int MULTIPLICITIES = 4;

    /** The coverage stays within this factor of its initial value. */
    private static final double COVERAGE_RANGE = 1.5;

    private static final int MAX_ITERATIONS = 200;
    private static final double COST_TOLERANCE = 1e-4;
    private static final double DIFFERENCE_STEP = 1e-5;

    private final Spectrum spectrum;
    private final int lowestCount;
    private final int ploidy;
    private final double initialCoverage;
    private final double solidKmerCount;
    private final CountBins bins;

    MixtureFitter(Spectrum spectrum, Valley valley, int ploidy, double initialCoverage) {
        this.spectrum = spectrum;
        lowestCount = (int) spectrum.counts()[0];
        this.ploidy = ploidy;
        this.initialCoverage = initialCoverage;
        solidKmerCount = (double) spectrum.distinct(valley.count(), Long.MAX_VALUE);
        bins = new CountBins(spectrum, valley, (2 * ploidy + 0.5) * initialCoverage);
    }

    /** Returns the least-squares mixture, unless the optimizer fails to converge. */
    Optional<PeakMixture> fitMixture() {
        double[] start = new double[MULTIPLICITIES + ploidy - 1];
        Arrays.fill(start, Math.PI / 4);
        start[OVERDISPERSION] = toAngle(0.02);
        start[LOCUS_COUNT] = toAngle(0.3);
        start[DUPLICATION] = toAngle(0.05);
        if (bins.getBinCount() <= start.length) {
            return Optional.empty();
        }
        LeastSquaresProblem problem = new LeastSquaresBuilder()
                .start(start)
                .model(this)
                .target(new double[bins.getBinCount() + 1])
                .maxIterations(MAX_ITERATIONS)
                .maxEvaluations(Integer.MAX_VALUE)
                .build();
        try {
            return Optional.of(createMixture(new LevenbergMarquardtOptimizer()
                    .withInitialStepBoundFactor(0.1)
                    .withCostRelativeTolerance(COST_TOLERANCE)
                    .optimize(problem)
                    .getPoint()
                    .toArray()));
        } catch (MathIllegalStateException _) {
            return Optional.empty();
        }
    }

    /** Returns the residuals, and their derivatives by forward differences. */
    @Override
    public Pair<RealVector, RealMatrix> value(RealVector point) {
        double[] values = computeResiduals(point.toArray());
        double[][] jacobian = new double[values.length][point.getDimension()];
        for (int parameter = 0; parameter < point.getDimension(); parameter++) {
            double[] angles = point.toArray();
            angles[parameter] += DIFFERENCE_STEP;
            double[] shifted = computeResiduals(angles);
            for (int bin = 0; bin < values.length; bin++) {
                jacobian[bin][parameter] = (shifted[bin] - values[bin]) / DIFFERENCE_STEP;
            }
        }
        return new Pair<>(new ArrayRealVector(values, false), new Array2DRowRealMatrix(jacobian, false));
    }

    /**
     * Returns the residuals in occurrences rather than distinct k-mers, which reduces the influence of the errors that
     * remain above the valley. Below the valley the spectrum is only an upper bound; the last residual is the excess.
     */
    private double[] computeResiduals(double[] angles) {
        double[] frequencies = createMixture(angles).predictFrequencies(bins.getLastCount());
        double[] kmers = bins.sumFrequencies(frequencies);
        double[] residuals = new double[kmers.length + 1];
        for (int bin = 0; bin < kmers.length; bin++) {
            residuals[bin] = (kmers[bin] - bins.getObservedKmers(bin)) * bins.getFirstCount(bin) / solidKmerCount;
        }
        for (int count = lowestCount; count < bins.getFirstCount(0); count++) {
            residuals[kmers.length] +=
                    Math.max(0, frequencies[count] - spectrum.frequency(count)) * count / solidKmerCount;
        }
        return residuals;
    }

    private PeakMixture createMixture(double[] angles) {
        double[] multiplicities = new double[ploidy];
        double remainder = 1;
        for (int index = ploidy - 1; index > 0; index--) {
            multiplicities[index] = remainder * toFraction(angles[MULTIPLICITIES + index - 1]);
            remainder -= multiplicities[index];
        }
        multiplicities[0] = remainder;
        return new PeakMixture(
                initialCoverage * Math.pow(COVERAGE_RANGE, 2 * toFraction(angles[COVERAGE]) - 1),
                ploidy * initialCoverage * toFraction(angles[OVERDISPERSION]),
                2 * solidKmerCount * toFraction(angles[LOCUS_COUNT]),
                toFraction(angles[DUPLICATION]),
                multiplicities);
    }

    private static double toFraction(double angle) {
        double sine = Math.sin(angle);
        return sine * sine;
    }

    private static double toAngle(double fraction) {
        return Math.asin(Math.sqrt(fraction));
    }
}
