package kqf.spark;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.util.Progressable;
import org.apache.spark.SparkEnv;

/**
 * The local disk under another scheme, so that nothing can be mapped. A test enables a fault by creating a file of its name
 * in the fault directory; the first executor that triggers the fault renames that file.
 */
public final class RemoteFileSystem extends RawLocalFileSystem {
    static final String ROOT = "remote://store";
    static final String FAULTS = "fs.remote.faults";

    /** Opening an input fails. */
    static final String FAIL_READ = "fail-read";

    /** Writing a part fails, and leaves a partial file. */
    static final String FAIL_WRITE = "fail-write";

    /** The same for every attempt. */
    static final String FAIL_ALL_WRITES = "fail-all-writes";

    /** Writing a part hangs. The fault's file is renamed to include the executor's process ID. */
    static final String HANG = "hang";

    @Override
    public URI getUri() {
        return URI.create(ROOT);
    }

    @Override
    public String getScheme() {
        return "remote";
    }

    @Override
    public FSDataInputStream open(Path path, int bufferBytes) throws IOException {
        if (consumeFault(FAIL_READ)) {
            throw new IOException("connection reset");
        }
        return super.open(path, bufferBytes);
    }

    @Override
    public FSDataOutputStream create(
            Path path, boolean overwrite, int bufferBytes, short replication, long blockBytes, Progressable progress)
            throws IOException {
        FSDataOutputStream out = super.create(path, overwrite, bufferBytes, replication, blockBytes, progress);
        if (consumeFault(FAIL_WRITE) || (isExecutor() && Files.exists(getFaultPath(FAIL_ALL_WRITES)))) {
            try (out) {
                out.writeInt(1000);
            }
            throw new IOException("quota exceeded");
        }
        if (consumeFault(HANG)) {
            try {
                Thread.sleep(Duration.ofMinutes(5));
            } catch (InterruptedException e) {
                throw new IOException(e);
            }
        }
        return out;
    }

    private boolean consumeFault(String name) throws IOException {
        if (isExecutor()) {
            try {
                Files.move(
                        getFaultPath(name),
                        getFaultPath(name + "." + ProcessHandle.current().pid()),
                        StandardCopyOption.ATOMIC_MOVE);
                return true;
            } catch (NoSuchFileException _) {
                // The fault is not enabled, or another executor has consumed it.
            }
        }
        return false;
    }

    private static boolean isExecutor() {
        return !SparkEnv.get().executorId().equals("driver");
    }

    private java.nio.file.Path getFaultPath(String name) {
        return java.nio.file.Path.of(getConf().get(FAULTS), name);
    }
}
