/** Canonical k-mers, their invertible hash and minimizers. */
module kqf.kmer {
    requires transitive org.jspecify;

    exports kqf.kmer.shape;
    exports kqf.kmer to
            kqf.pipelines;
}
