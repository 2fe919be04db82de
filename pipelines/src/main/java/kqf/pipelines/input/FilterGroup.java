package kqf.pipelines.input;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import kqf.io.BadInputException;
import kqf.kmer.shape.KmerShape;
import kqf.pipelines.KmerFilter;
import kqf.pipelines.support.Closeables;
import kqf.pipelines.support.Closeables.IoFunction;
import kqf.pipelines.support.DisplayNames;
import kqf.pipelines.support.Preconditions;

/** Open filters whose k-mers are comparable, closed together. */
public final class FilterGroup<F extends KmerFilter> implements AutoCloseable {
    private final List<F> members = new ArrayList<>();

    private FilterGroup() {}

    /** Opens one or more files, and rejects them unless they are distinct and agree in k and strand mode. */
    public static <F extends KmerFilter> FilterGroup<F> open(List<Path> files, IoFunction<Path, F> opener)
            throws IOException {
        Preconditions.require(!files.isEmpty(), "no filter given");
        InputValidator.requireDistinctFiles(files);
        return Closeables.transferOwnership(new FilterGroup<F>(), filters -> {
            for (Path file : files) {
                filters.openFilter(file, opener);
                requireSameShape(
                        file.toString(),
                        filters.members.getLast().shape(),
                        files.getFirst().toString(),
                        filters.getShape());
            }
            return filters;
        });
    }

    private void openFilter(Path file, IoFunction<Path, F> opener) throws IOException {
        try {
            members.add(opener.apply(file));
        } catch (BadInputException invalidFilter) {
            throw members.isEmpty()
                    ? invalidFilter
                    : members.getFirst().createInputException("cannot be used with {}", invalidFilter.getMessage());
        }
    }

    /** Rejects the file {@code fileName} unless its k and strand mode are those of the first file of a group. */
    public static void requireSameShape(String fileName, KmerShape shape, String firstFileName, KmerShape firstShape)
            throws BadInputException {
        if (!shape.equals(firstShape)) {
            throw BadInputException.of(
                    fileName,
                    "it has {}, but {} has {}",
                    describeDifference(shape, firstShape),
                    firstFileName,
                    describeDifference(firstShape, shape));
        }
    }

    private static String describeDifference(KmerShape shape, KmerShape other) {
        return shape.k() != other.k() ? "k = " + shape.k() : shape.canonical() ? "canonical k-mers" : "stranded k-mers";
    }

    /** Returns the filters, in the order of the files. */
    public List<F> getFilters() {
        return members;
    }

    /** Returns the common k and strand mode. */
    public KmerShape getShape() {
        return members.getFirst().shape();
    }

    /**
     * Returns the display names of all samples, in order. A name that occurs in several files is replaced by the file's
     * path, or by {@code PATH:NAME} for a sample of an index.
     */
    public List<String> getDisplayNames() {
        List<String> names = new ArrayList<>();
        List<String> paths = new ArrayList<>();
        for (F filter : members) {
            for (String name : filter.samples()) {
                names.add(name);
                paths.add(filter.getSamplePath(name));
            }
        }
        return DisplayNames.replaceDuplicates(names, paths);
    }

    /** Applies {@link KmerFilter#requireExact(String)} to each filter. */
    public void requireExact(String consequence) throws IOException {
        for (F filter : members) {
            filter.requireExact(consequence);
        }
    }

    @Override
    public void close() {
        for (F filter : members) {
            filter.close();
        }
    }
}
