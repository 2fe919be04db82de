package kqf.cli.option;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The cores and memory that this process may use.
 *
 * @param coreCount at least 1
 * @param memoryBytes the memory of the machine, cgroup or job
 */
record ProcessLimits(int coreCount, long memoryBytes) {
    private static final Pattern ADDRESS_SPACE_LIMIT = Pattern.compile("Max address space +(\\d+)");

    /** Returns the strictest of the machine's, the cgroup's, Slurm's and {@code ulimit -v}'s limits. */
    static ProcessLimits detect() {
        Runtime runtime = Runtime.getRuntime();
        // The launcher sets the maximum heap to three quarters of what the machine or cgroup allows.
        long memoryBytes = runtime.maxMemory() / 3 * 4;
        // The JVM reserves half of a limited address space for the heap, and kqf's buffers are off the heap.
        long offHeapBytes = readAddressSpaceLimit().orElse(Long.MAX_VALUE) / 3;
        return new ProcessLimits(runtime.availableProcessors(), Math.min(memoryBytes, offHeapBytes))
                .applySlurmAllocation(System.getenv());
    }

    /** Lowers the limits to those in Slurm's variables, which not every cluster enforces through cgroups. */
    ProcessLimits applySlurmAllocation(Map<String, String> environment) {
        long nodeCores = parsePositive(environment.get("SLURM_CPUS_ON_NODE")).orElse(coreCount);
        long taskCores = parsePositive(environment.get("SLURM_CPUS_PER_TASK")).orElse(nodeCores);
        long noLimit = Integer.MAX_VALUE;
        long megabytes = Math.min(
                parsePositive(environment.get("SLURM_MEM_PER_NODE")).orElse(noLimit),
                parsePositive(environment.get("SLURM_MEM_PER_CPU")).orElse(noLimit) * taskCores);
        return new ProcessLimits((int) Math.min(coreCount, taskCores), Math.min(memoryBytes, megabytes << 20));
    }

    /** Slurm writes 0 for all of a node's memory. */
    private static OptionalLong parsePositive(@Nullable String value) {
        return value != null && value.matches("[1-9]\\d{0,8}")
                ? OptionalLong.of(Long.parseLong(value))
                : OptionalLong.empty();
    }

    private static OptionalLong readAddressSpaceLimit() {
        try {
            Matcher limit = ADDRESS_SPACE_LIMIT.matcher(Files.readString(Path.of("/proc/self/limits")));
            return limit.find() ? OptionalLong.of(Long.parseLong(limit.group(1))) : OptionalLong.empty();
        } catch (IOException _) {
            return OptionalLong.empty(); // Not Linux.
        }
    }
}
