package kqf.cli.command;

import java.io.Console;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import kqf.pipelines.Progress;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;

/** A progress bar on stderr, which appears after an initial delay of one second. */
final class TerminalProgress implements Progress, AutoCloseable {
    private static final long INITIAL_DELAY_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private volatile long nextUpdateNanos = System.nanoTime() + INITIAL_DELAY_NANOS;
    private volatile boolean isHidden;
    private @Nullable ProgressBar bar;

    static boolean isEnabled() {
        return isTerminal(2);
    }

    /**
     * Without /proc, falls back to Java's console, which requires both stdin and stdout to be terminals.
     */
    private static boolean isTerminal(int descriptor) {
        try {
            String device = Files.readSymbolicLink(Path.of("/proc/self/fd/" + descriptor))
                    .toString();
            return device.startsWith("/dev/pts/") || device.startsWith("/dev/tty");
        } catch (IOException _) {
            return Optional.ofNullable(System.console())
                    .filter(Console::isTerminal)
                    .isPresent();
        }
    }

    void hideIfOutputIsTerminal() {
        isHidden = isTerminal(1);
    }

    @Override
    public void update(String stage, long done, long total) {
        if (!isHidden && System.nanoTime() - nextUpdateNanos >= 0) {
            renderBar(stage, done, total);
        }
    }

    private synchronized void renderBar(String stage, long done, long total) {
        nextUpdateNanos = System.nanoTime() + INTERVAL_NANOS;
        if (bar == null || !bar.getTaskName().equals(stage)) {
            close();
            bar = new ProgressBarBuilder()
                    .setTaskName(stage)
                    .setInitialMax(total > 0 ? 100 : -1)
                    .setStyle(ProgressBarStyle.ASCII)
                    .setUpdateIntervalMillis(200)
                    .setMaxRenderedLength(100)
                    .clearDisplayOnFinish()
                    .build();
        }
        // Only the input stage can have an unknown total, and its unit is the byte.
        bar.stepTo(total > 0 ? Math.min(100, 100 * done / total) : done >> 20).setExtraMessage(total > 0 ? "" : "MB");
    }

    @Override
    public synchronized void close() {
        if (bar != null) {
            bar.close();
            bar = null;
        }
    }
}
