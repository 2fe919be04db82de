/** Sequence files, k-mer count tables and their compression. */
module kqf.io {
    requires transitive org.jspecify;
    requires com.github.luben.zstd_jni;
    requires htsjdk;
    requires it.unimi.dsi.fastutil.core;
    requires jlibdeflate;
    requires kqf.core;
    requires org.apache.commons.compress;
    requires org.tukaani.xz;

    exports kqf.io;
    exports kqf.io.format to
            kqf.pipelines;
    exports kqf.io.sequence to
            kqf.pipelines,
            kqf.cli;
    exports kqf.io.source to
            kqf.pipelines,
            kqf.cli;
    exports kqf.io.table to
            kqf.pipelines;
}
