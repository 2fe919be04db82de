/** K-mer analysis: each command of {@code kqf} as a Java class. */
module kqf.pipelines {
    requires transitive kqf.core;
    requires transitive kqf.io;
    requires transitive kqf.kmer;
    requires hipparchus.core;
    requires hipparchus.optim;
    requires it.unimi.dsi.fastutil.core;
    requires java.xml;

    exports kqf.pipelines;
    exports kqf.pipelines.backend to
            kqf.cli;
    exports kqf.pipelines.input to
            kqf.cli;
    exports kqf.pipelines.merge to
            kqf.cli;
    exports kqf.pipelines.storage to
            kqf.cli;
    exports kqf.pipelines.support to
            kqf.cli;
    exports kqf.pipelines.text to
            kqf.cli;
}
