package kqf.benchmarks;

import java.nio.file.Path;
import java.util.List;

/**
 * One benchmark, run by kqf and by its peers. Scripts are bash and see {@code $K}, {@code $THREADS},
 * {@code $MEMORY_GB}, the workloads' directory {@code $DATA} and the prepared files' directory {@code $PREPARED}.
 *
 * @param optional whether the job runs only when selected by its full name
 * @param speedUpTarget the expected CPU time over wall time, when that is estimated for 16 cores; NaN for none
 */
record Job(String name, Tool kqf, List<Peer> peers, boolean optional, double speedUpTarget) {
    /**
     * The input files of a tool.
     *
     * @param files shell words, which are the tool's {@code "$@"}
     * @param preparation creates the files from the workloads, once and untimed
     */
    record Input(String files, String preparation, List<Workload> workloads) {}

    /**
     * One implementation of the job.
     *
     * @param label begins with the program that must be on the PATH
     * @param script is timed, in an empty directory
     * @param answer prints numbers from the script's output that all tools must agree on, or nothing
     * @param tolerance the fraction by which each of these may differ from kqf's
     */
    record Tool(String label, Input input, String script, String answer, double tolerance) {
        Tool(String label, Input input, String script, String answer) {
            this(label, input, script, answer, 0);
        }

        Tool withTolerance(double fraction) {
            return new Tool(label, input, script, answer, fraction);
        }

        /** Returns this tool running the {@code kqf} of another installation. */
        Tool asBaseline(Path binDirectory) {
            return new Tool("kqf baseline", input, "PATH='" + binDirectory + "':$PATH; " + script, answer, tolerance);
        }

        String getProgram() {
            return label.split(" ", -1)[0];
        }

        /** Returns a peer whose wall time should be at least {@code target} times kqf's. */
        Peer withTarget(double target) {
            return new Peer(this, target);
        }

        Peer withoutTarget() {
            return withTarget(Double.NaN);
        }
    }

    record Peer(Tool tool, double target) {}

    Job(String name, Tool kqf, Peer... peers) {
        this(name, kqf, List.of(peers), false, Double.NaN);
    }

    Job asOptional() {
        return new Job(name, kqf, peers, true, speedUpTarget);
    }

    Job withSpeedUpTarget(double target) {
        return new Job(name, kqf, peers, optional, target);
    }
}
