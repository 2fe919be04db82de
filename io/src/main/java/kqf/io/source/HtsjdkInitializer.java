package kqf.io.source;

import htsjdk.samtools.util.Log;
import htsjdk.samtools.util.zip.DeflaterFactory;
import htsjdk.samtools.util.zip.InflaterFactory;
import java.util.zip.Deflater;
import java.util.zip.Inflater;

/** Disables the logging of htsjdk to stderr before its use. Its log level can only be set for the whole process. */
public final class HtsjdkInitializer {
    private HtsjdkInitializer() {}

    public static void disableLogging() {
        Log.setGlobalLogLevel(Log.LogLevel.ERROR);
    }

    /** Creates an inflater of whole raw deflate streams: libdeflate, or zlib where that cannot be loaded. */
    static Inflater createInflater() {
        disableLogging();
        return new InflaterFactory().makeInflater(true);
    }

    /** Creates the counterpart of {@link #createInflater}. */
    static Deflater createDeflater(int level) {
        disableLogging();
        return new DeflaterFactory().makeDeflater(level, true);
    }
}
