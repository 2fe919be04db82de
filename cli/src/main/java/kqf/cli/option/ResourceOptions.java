package kqf.cli.option;

import java.nio.file.Path;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import kqf.core.Resources;
import kqf.pipelines.OptionException;
import kqf.pipelines.support.Preconditions;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that bound the whole process. */
public final class ResourceOptions {
    private static final int MAX_THREADS = 4096;
    private static final long MIN_MEMORY_BYTES = 160L << 20;

    /** The JVM's code and young generation take this; stacks and allocator overhead a sixteenth of the memory. */
    private static final long JVM_BYTES = 112L << 20;

    private static final ProcessLimits LIMITS = ProcessLimits.detect();

    private static final Pattern SIZE = Pattern.compile("(\\d+(?:\\.\\d+)?) ?(?:([KMGT])I?)?B?");

    @Option(
            names = {"-t", "--threads"},
            order = 90,
            paramLabel = "N",
            description = "The number of threads (default: all allocated cores).")
    private int threads = LIMITS.coreCount();

    @Option(
            names = {"-m", "--memory"},
            order = 91,
            paramLabel = "SIZE",
            description = "The memory limit of the process, such as 2G (default: half of that allocated).")
    private @Nullable String memory;

    @Option(
            names = "--tmp",
            order = 92,
            paramLabel = "DIR",
            description = "The directory for temporary files (default: $TMPDIR).")
    private Path scratch = Resources.defaults().scratch();

    public Resources createResources() {
        Preconditions.requireInRange("threads", threads, 1, MAX_THREADS);
        long bytes = memory == null ? Math.max(MIN_MEMORY_BYTES, LIMITS.memoryBytes() / 2) : parseSize(memory);
        return new Resources(threads, bytes - bytes / 16 - JVM_BYTES, scratch);
    }

    private static long parseSize(String size) {
        Matcher parts = SIZE.matcher(size.toUpperCase(Locale.ROOT));
        if (parts.matches()) {
            int unit = parts.group(2) == null ? 0 : 1 + "KMGT".indexOf(parts.group(2));
            long bytes = (long) Math.scalb(Double.parseDouble(parts.group(1)), 10 * unit);
            if (bytes >= MIN_MEMORY_BYTES) {
                return bytes;
            }
        }
        throw OptionException.of(
                "{memory} must be a size such as 512M or 2G, at least {}M, not {}", MIN_MEMORY_BYTES >> 20, size);
    }
}
