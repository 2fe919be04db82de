package kqf.pipelines;

/** How a merge computes a k-mer's count from its counts in the inputs that contain it. */
public enum MergeRule {
    /** The sum, as if the inputs had been counted together. */
    SUM,
    /** The minimum. */
    MIN,
    /** The maximum. */
    MAX,
    /** The count in the first of those inputs. */
    FIRST,
    /** The number of those inputs. */
    SAMPLES
}
