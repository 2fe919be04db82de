package kqf.cli.command;

import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import kqf.io.source.StandardStreamPath;

/**
 * Adapts the launcher's JVM to a job. It bounds the garbage on the heap, and disables the optimising compiler for a small
 * job, which it would only slow down by competing for the cores.
 */
public final class JvmTuner {
    /** The work of a job whose input size is unknown. */
    static final long UNKNOWN_BYTES = Long.MAX_VALUE;

    private static final long MAX_SMALL_JOB_BYTES = 12_000_000;

    /** The launcher sets this to a file of compiler directives. Without it, the JVM is not ours to tune. */
    private static final String DIRECTIVES_PROPERTY = "kqf.smallJobDirectives";

    private JvmTuner() {}

    /** Returns the total size of {@code files}, or {@link #UNKNOWN_BYTES} if one is not a regular file. */
    static long sumFileSizes(List<Path> files) {
        long totalBytes = 0;
        for (Path file : files) {
            if (StandardStreamPath.isStandardStream(file) || !Files.isRegularFile(file)) {
                return UNKNOWN_BYTES;
            }
            totalBytes += file.toFile().length();
        }
        return totalBytes;
    }

    /** Tunes the JVM for a job that takes about as long as counting {@code workBytes} of input. */
    static void tuneCompiler(long workBytes) {
        String directives = System.getProperty(DIRECTIVES_PROPERTY);
        if (directives != null && workBytes <= MAX_SMALL_JOB_BYTES) {
            addCompilerDirectives(directives);
        }
    }

    /** Returns a guard for a budget of {@code memoryBytes}, which runs until it is closed. */
    static HeapGuard guardHeap(long memoryBytes) {
        HeapGuard guard = new HeapGuard(memoryBytes);
        if (System.getProperty(DIRECTIVES_PROPERTY) != null) {
            guard.start();
        }
        return guard;
    }

    /** Applies a file of directives. The platform MBean server would take longer to start than the tuning saves. */
    public static void addCompilerDirectives(String file) {
        try {
            // Its initializer loads the native library.
            Class.forName("com.sun.management.internal.PlatformMBeanProviderImpl");
            Class<?> type = Class.forName("com.sun.management.internal.DiagnosticCommandImpl");
            Method getInstance = type.getDeclaredMethod("getDiagnosticCommandMBean");
            Method execute = type.getDeclaredMethod("executeDiagnosticCommand", String.class);
            Method.setAccessible(new Method[] {getInstance, execute}, true);
            execute.invoke(getInstance.invoke(null), "Compiler.directives_add \"" + file + '"');
        } catch (ReflectiveOperationException | InaccessibleObjectException _) {
            // Another JVM runs the job untuned, with the same result.
        }
    }
}
