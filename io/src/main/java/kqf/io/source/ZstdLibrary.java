package kqf.io.source;

import com.github.luben.zstd.util.Native;
import java.io.IOException;

/** The native zstd library, which is extracted from its jar into {@code java.io.tmpdir}. */
final class ZstdLibrary {
    /** A failure of the environment, not of the input. */
    static final class LoadException extends IOException {
        private static final long serialVersionUID = 1L;

        LoadException(LinkageError cause) {
            super(
                    "cannot load the zstd library (" + FailureDetail.describeFailure(cause) + "); java.io.tmpdir ("
                            + System.getProperty("java.io.tmpdir")
                            + ") must be a writable directory that is not mounted noexec",
                    cause);
        }
    }

    private ZstdLibrary() {}

    /** Loads the library before any class of zstd-jni does so in its static initializer. */
    static void load() throws LoadException {
        try {
            Native.load();
        } catch (LinkageError e) {
            throw new LoadException(e);
        }
    }
}
