package kqf.pipelines.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import kqf.core.support.AtomicFile;

/**
 * Keeps {@code -o *.cqf} from replacing the first match, but lets {@code -o all.cqf s1.cqf s2.cqf} run again, although
 * the two are the same after the shell's expansion. An output in that position records the argument after it in an
 * extended attribute, since its bytes must not depend on the command line. Without that record, the first match of a
 * glob is replaced only by identical bytes.
 *
 * @param nextFile the argument after the output
 * @param isGlobMatch whether the output exists and a glob may have supplied both
 */
public record GlobGuard(Path output, Path nextFile, boolean isGlobMatch) {
    private static final String NEXT_FILE_ATTRIBUTE = "user:kqf.next-argument";

    /** Returns the guard of {@code output}, if the running command has a file of the same extension after it. */
    public static Optional<GlobGuard> find(Path output) throws IOException {
        Invocation invocation = Invocation.getCurrent();
        Optional<Path> nextFile = invocation.findNextFile(output);
        return nextFile.isEmpty()
                ? Optional.empty()
                : Optional.of(new GlobGuard(output, nextFile.get(), invocation.isGlobMatch(output, nextFile.get())));
    }

    /** Rejects the commit of {@code file} if that may destroy a match of a glob, and otherwise adds the record. */
    public void prepareCommit(AtomicFile file) throws IOException {
        Path tempFile = file.getTempFile();
        if (tempFile == null) {
            return;
        }
        byte[] record = nextFile.toString().getBytes(UTF_8);
        Preconditions.require(
                !isGlobMatch || Files.size(output) == 0 || hasRecord(record) || Files.mismatch(tempFile, output) < 0,
                "{}: the output would replace a file that a glob may have listed with {}; name another output, give it"
                        + " after the inputs, or delete this file first",
                output,
                nextFile);
        try {
            Files.setAttribute(tempFile, NEXT_FILE_ATTRIBUTE, record);
        } catch (IOException | UnsupportedOperationException _) {
            // The file system has no extended attributes.
        }
    }

    private boolean hasRecord(byte[] record) {
        try {
            return Arrays.equals(record, (byte[]) Files.getAttribute(output, NEXT_FILE_ATTRIBUTE));
        } catch (IOException | UnsupportedOperationException | IllegalArgumentException _) {
            return false;
        }
    }
}
