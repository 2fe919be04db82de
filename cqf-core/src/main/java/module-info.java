/** Quotient, counting quotient and xor filters over keys or fingerprints. */
module kqf.core {
    requires transitive org.jspecify;
    requires it.unimi.dsi.fastutil.core;

    exports kqf.core;
    exports kqf.core.slot to
            kqf.pipelines;
    exports kqf.core.source to
            kqf.pipelines;
    exports kqf.core.store to
            kqf.pipelines,
            kqf.cli;
    exports kqf.core.support to
            kqf.io,
            kqf.pipelines,
            kqf.cli;
    exports kqf.core.writer to
            kqf.pipelines;
    exports kqf.core.xor to
            kqf.pipelines;
}
