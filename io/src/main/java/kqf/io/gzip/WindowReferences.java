package kqf.io.gzip;

import static kqf.io.gzip.RangeFraming.WINDOW_BYTES;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * The bytes of a speculative segment that were copied from its unknown window.
 *
 * <p>The range is inflated twice, with windows that differ at every index. Where the two outputs are equal, the byte
 * came from a literal. Elsewhere it came from the window: the first output has the low byte of the window index, and
 * the XOR of the outputs has its high byte plus 1.
 */
final class WindowReferences {
    static final byte[] FIRST_PLACEHOLDER = new byte[WINDOW_BYTES];
    static final byte[] SECOND_PLACEHOLDER = new byte[WINDOW_BYTES];

    private static final int LITERAL_COUNT = 256;
    private static final int BATCH_BYTES = 1024;
    private static final long EVEN_BYTES = 0x00ff_00ff_00ff_00ffL;
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    static {
        for (int i = 0; i < WINDOW_BYTES; i++) {
            FIRST_PLACEHOLDER[i] = (byte) i;
            SECOND_PLACEHOLDER[i] = (byte) (i ^ (1 + (i >>> Byte.SIZE)));
        }
    }

    final byte[] secondOutput;

    /** Each literal, then the window, so that one lookup without a branch resolves either. */
    private final byte[] table = Arrays.copyOf(FIRST_PLACEHOLDER, LITERAL_COUNT + WINDOW_BYTES);

    private final int[] wordIndexes = new int[BATCH_BYTES / Long.BYTES];
    private int unresolvedEnd;

    WindowReferences(byte[] secondOutput, int end) {
        this.secondOutput = secondOutput;
        unresolvedEnd = end;
    }

    void setWindow(byte[] window) {
        System.arraycopy(window, 0, table, LITERAL_COUNT, WINDOW_BYTES);
    }

    /** Replaces the references in {@code firstOutput} from index {@code from} on, except those already replaced. */
    void resolveFrom(byte[] firstOutput, int from) {
        int index = from;
        for (; index + BATCH_BYTES <= unresolvedEnd; index += BATCH_BYTES) {
            resolveWords(firstOutput, listUnequalWords(firstOutput, index));
        }
        for (; index < unresolvedEnd; index++) {
            int low = firstOutput[index] & 0xff;
            firstOutput[index] = table[(((secondOutput[index] & 0xff) ^ low) << Byte.SIZE) | low];
        }
        unresolvedEnd = Math.min(unresolvedEnd, from);
    }

    /** Lists the words of a batch that contain a reference, and returns their number. */
    private int listUnequalWords(byte[] firstOutput, int from) {
        int count = 0;
        for (int index = from; index < from + BATCH_BYTES; index += Long.BYTES) {
            long difference = (long) WORDS.get(firstOutput, index) ^ (long) WORDS.get(secondOutput, index);
            wordIndexes[count] = index;
            count += (int) ((difference | -difference) >>> 63);
        }
        return count;
    }

    private void resolveWords(byte[] firstOutput, int count) {
        for (int i = 0; i < count; i++) {
            long lows = (long) WORDS.get(firstOutput, wordIndexes[i]);
            long highs = lows ^ (long) WORDS.get(secondOutput, wordIndexes[i]);
            long even = lookUpFourBytes((lows & EVEN_BYTES) | ((highs & EVEN_BYTES) << Byte.SIZE));
            long odd = lookUpFourBytes(((lows >>> Byte.SIZE) & EVEN_BYTES) | (highs & ~EVEN_BYTES));
            WORDS.set(firstOutput, wordIndexes[i], even | odd << Byte.SIZE);
        }
    }

    /** Replaces each 16-bit index of a word by its byte of the table. */
    private long lookUpFourBytes(long indexes) {
        return (table[(char) indexes] & 0xffL)
                | (table[(char) (indexes >>> 16)] & 0xffL) << 16
                | (table[(char) (indexes >>> 32)] & 0xffL) << 32
                | (table[(char) (indexes >>> 48)] & 0xffL) << 48;
    }
}
