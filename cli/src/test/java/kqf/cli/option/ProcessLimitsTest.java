package kqf.cli.option;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProcessLimitsTest {
    private static final ProcessLimits NODE = new ProcessLimits(64, 512_000L << 20);

    @ParameterizedTest
    @CsvSource({
        "JOB_ID=1, 64, 512000",
        "CPUS_PER_TASK=4 CPUS_ON_NODE=16, 4, 512000",
        "CPUS_ON_NODE=16 MEM_PER_NODE=8000, 16, 8000",
        "CPUS_PER_TASK=4 CPUS_ON_NODE=16 MEM_PER_CPU=1000, 4, 4000",
        "CPUS_ON_NODE=16 MEM_PER_CPU=1000, 16, 16000",
        "CPUS_PER_TASK=128 MEM_PER_NODE=999999999, 64, 512000",
        "CPUS_PER_TASK=x MEM_PER_NODE=0, 64, 512000"
    })
    void slurmLowersTheLimits(String variables, int expectedCores, long expectedMegabytes) {
        Map<String, String> environment = Stream.of(variables.split(" "))
                .map(variable -> variable.split("=", 2))
                .collect(toMap(pair -> "SLURM_" + pair[0], pair -> pair[1]));
        assertThat(NODE.applySlurmAllocation(environment))
                .isEqualTo(new ProcessLimits(expectedCores, expectedMegabytes << 20));
    }
}
