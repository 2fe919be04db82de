package kqf.core.support;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.nio.channels.WritableByteChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;
import java.util.regex.Pattern;

/** File system helpers: bounded writes, path resolution and error messages. */
public final class FileIo {
    /** The JDK copies heap bytes through a native buffer as large as the write, which it then caches. */
    private static final int MAX_WRITE_BYTES = 1 << 18;

    private static final int MAX_SYMBOLIC_LINKS = 40;
    private static final Pattern DESCRIPTOR_PATH = Pattern.compile("(/dev|/proc/\\d+(/task/\\d+)?)/fd/\\d+");

    private FileIo() {}

    /** Writes all remaining bytes of {@code bytes}, in slices of bounded size. */
    public static void writeFully(WritableByteChannel channel, ByteBuffer bytes) throws IOException {
        while (bytes.hasRemaining()) {
            int position = bytes.position();
            ByteBuffer slice = bytes.slice(position, Math.min(bytes.remaining(), MAX_WRITE_BYTES));
            bytes.position(position + channel.write(slice));
        }
    }

    /**
     * Returns the absolute path that a write to {@code path} would reach, whether or not it exists. Symbolic links are
     * followed, except for the entry of a file descriptor.
     */
    public static Path resolveTarget(Path path) {
        Path target = path.toAbsolutePath();
        try {
            for (int linkCount = 0; linkCount < MAX_SYMBOLIC_LINKS && target.getParent() != null; linkCount++) {
                target = Objects.requireNonNull(target.getParent()).toRealPath().resolve(target.getFileName());
                if (!Files.isSymbolicLink(target) || isDescriptor(target)) {
                    break;
                }
                target = target.resolveSibling(Files.readSymbolicLink(target));
            }
        } catch (IOException _) {
            // Opening the path reports the error.
        }
        return target;
    }

    /** Returns whether a result of {@link #resolveTarget} denotes a file descriptor, as {@code /dev/stdout} does. */
    public static boolean isDescriptor(Path target) {
        return DESCRIPTOR_PATH.matcher(target.toString()).matches();
    }

    /** Returns a key that is equal for all paths of one existing file, hard links included. */
    public static Object getFileKey(Path path) throws IOException {
        Object key = Files.readAttributes(path, BasicFileAttributes.class).fileKey();
        return key != null ? key : path.toRealPath();
    }

    /** Returns the cause of a file system error, without the path. */
    public static String describeFailure(IOException failure) {
        return switch (failure) {
            case NoSuchFileException _ -> "no such file or directory";
            case AccessDeniedException _ -> "permission denied";
            case FileSystemException e when e.getReason() != null -> e.getReason();
            default -> String.valueOf(failure.getMessage());
        };
    }

    /** Returns an exception that names the output: a {@link BrokenPipeException} if {@code cause} is EPIPE. */
    public static IOException createWriteException(Object outputName, IOException cause) {
        String message = outputName + ": cannot write: " + describeFailure(cause);
        return isBrokenPipe(cause) ? new BrokenPipeException(message, cause) : new IOException(message, cause);
    }

    /** Java exposes only the localized text of an errno, so this provokes EPIPE to obtain the text to compare with. */
    private static boolean isBrokenPipe(IOException failure) {
        try {
            Pipe pipe = Pipe.open();
            try (Pipe.SinkChannel sink = pipe.sink()) {
                pipe.source().close();
                sink.write(ByteBuffer.allocate(1));
            }
            return false;
        } catch (IOException brokenPipe) {
            return Objects.equals(brokenPipe.getMessage(), failure.getMessage());
        }
    }
}
