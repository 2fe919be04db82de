package kqf.pipelines.profile;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.stream.Collectors;
import kqf.core.Spectrum;
import kqf.io.BadInputException;
import kqf.io.source.DecompressedInput;

/**
 * A target for Jazzer, with text histograms as the corpus. Reading may fail only with {@link BadInputException}, and an
 * accepted spectrum must equal that of its own rows in plain form.
 */
public final class HistogramFuzzer {
    private HistogramFuzzer() {}

    public static void fuzzerTestOneInput(byte[] file) throws IOException {
        Spectrum spectrum;
        try {
            spectrum = readSpectrum(file);
        } catch (BadInputException _) {
            return;
        }
        String rows = Arrays.stream(spectrum.counts())
                .mapToObj(count -> count + "\t" + spectrum.frequency(count) + "\n")
                .collect(Collectors.joining("", "0\t0\n", ""));
        if (!spectrum.equals(readSpectrum(rows.getBytes(StandardCharsets.US_ASCII)))) {
            throw new AssertionError("these rows give another spectrum:\n" + rows);
        }
    }

    private static Spectrum readSpectrum(byte[] file) throws IOException {
        try (DecompressedInput input =
                DecompressedInput.open(new ByteArrayInputStream(file), "input", file.length + 1)) {
            return new HistogramReader(input).readSpectrum();
        }
    }
}
