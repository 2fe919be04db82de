package kqf.io.gzip;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import kqf.io.source.BulkInputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The oracle is the gzip reader of commons-compress, which unlike the JDK's rejects a damaged later member. */
@Timeout(120)
class ParallelGzipReaderTest {
    private static final int ROUND_COUNT = Integer.getInteger("kqf.gzip.rounds", 1);
    private static final int SLICE_BYTES = 20_000;
    private static final GzipSettings PARALLEL = new GzipSettings(256 << 10, 16, true);
    private static final GzipSettings STREAMING = new GzipSettings(50_000, 2, false);

    @ParameterizedTest
    @EnumSource
    void inflatesEveryBlockStructureWithAnySettings(GzipStreams kind) throws Exception {
        for (int seed = 0; seed < ROUND_COUNT; seed++) {
            Random random = new Random(seed);
            byte[] stream = kind.generateStream(random, 1_500_000);
            byte[] expected = inflateWithOracle(stream);
            for (int run = 0; run < 5; run++) {
                GzipSettings settings = run == 0 ? STREAMING : createRandomSettings(random);
                int threadCount = 1 + random.nextInt(8);
                assertThat(Arrays.mismatch(inflateStream(stream, settings, threadCount), expected))
                        .as("seed %d, %s, %d threads", seed, settings, threadCount)
                        .isEqualTo(-1);
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"DYNAMIC_BLOCKS", "FLUSHED_BLOCKS", "SMALL_MEMBERS", "LARGE_MEMBERS"})
    void aSpeculativeRangeResolvesToTheSequentialOne(GzipStreams kind) throws IOException {
        byte[] stream = kind.generateStream(new Random(1), 3_000_000);
        BufferPool pool = new BufferPool(PARALLEL.segmentBytes());
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        int adoptedBytes = 0;
        try (var inflater = new SequentialInflater(new ByteArrayInputStream(stream), 0, PARALLEL, pool)) {
            for (boolean isLast = false; !isLast; ) {
                Segment speculative = inflater.isAtPageBlockStart()
                        ? RangeInflater.inflatePage(pool, inflater.getPage(), PARALLEL)
                        : null;
                Segment segment = inflater.inflateSegment(speculative);
                segment.complete(pool);
                output.write(segment.bytes, segment.start, segment.getSize());
                adoptedBytes += speculative == null ? 0 : segment.getSize();
                isLast = segment.isLast;
            }
        }
        assertThat(Arrays.mismatch(output.toByteArray(), inflateWithOracle(stream)))
                .isEqualTo(-1);
        assertThat(adoptedBytes).isGreaterThan(output.size() / 2);
    }

    @ParameterizedTest
    @EnumSource
    void acceptsAMutatedStreamOnlyIfTheOracleDoes(GzipStreams kind) throws Exception {
        Random random = new Random(kind.name().hashCode());
        byte[] original = kind.generateStream(random, 300_000);
        for (int run = 0; run < 20 * ROUND_COUNT; run++) {
            byte[] stream = mutateStream(original, random);
            GzipSettings settings = createRandomSettings(random);
            int threadCount = 1 + random.nextInt(5);
            byte[] expected;
            try {
                expected = inflateWithOracle(stream);
            } catch (IOException _) {
                assertThatThrownBy(() -> inflateStream(stream, settings, threadCount), "run %d", run)
                        .isInstanceOfSatisfying(
                                GzipException.class,
                                e -> assertThat(e.getOffset()).isBetween(0L, (long) stream.length));
                continue;
            }
            assertThat(Arrays.mismatch(inflateStream(stream, settings, threadCount), expected))
                    .as("run %d", run)
                    .isEqualTo(-1);
        }
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "SMALL_MEMBERS")
    void reportsTruncationAtTheEndOfTheInput(GzipStreams kind) {
        Random random = new Random(2);
        byte[] stream = kind.generateStream(random, 300_000);
        for (int run = 0; run < 24; run++) {
            int length = run < 12 ? stream.length - 1 - run : 1 + random.nextInt(stream.length - 1);
            assertThatThrownBy(() -> inflateStream(Arrays.copyOf(stream, length), createRandomSettings(random), 4))
                    .isInstanceOfSatisfying(GzipException.class, e -> {
                        assertThat(e.isTruncation()).isTrue();
                        assertThat(e.getOffset()).isEqualTo(length);
                    });
        }
    }

    @Test
    void verifiesTheChecksumAndTheLengthOfAMemberInTheMiddle() {
        byte[] member = GzipStreams.DYNAMIC_BLOCKS.generateStream(new Random(3), 1_000_000);
        for (String field : List.of("checksum", "length")) {
            byte[] stream = new byte[3 * member.length];
            for (int i = 0; i < 3; i++) {
                System.arraycopy(member, 0, stream, i * member.length, member.length);
            }
            stream[2 * member.length - (field.equals("length") ? 1 : 5)] ^= 1;
            for (GzipSettings settings : List.of(PARALLEL, STREAMING)) {
                assertThatThrownBy(() -> inflateStream(stream, settings, 6))
                        .hasMessageStartingWith(field + " mismatch")
                        .isInstanceOfSatisfying(
                                GzipException.class,
                                e -> assertThat(e.getOffset()).isEqualTo(2L * member.length - 8));
            }
        }
    }

    @Test
    void propagatesAFailureOfTheInput() {
        byte[] stream = GzipStreams.DYNAMIC_BLOCKS.generateStream(new Random(4), 2_000_000);
        IOException failure = new IOException("Input/output error");
        InputStream failing = new BulkInputStream() {
            @Override
            public int read(byte[] bytes, int from, int length) throws IOException {
                throw failure;
            }
        };
        InputStream input = new SequenceInputStream(new ByteArrayInputStream(stream, 0, stream.length / 2), failing);
        assertThatThrownBy(() -> readConcurrently(new ParallelGzipReader(input, 0, PARALLEL, SLICE_BYTES), 6))
                .isSameAs(failure);
    }

    @Test
    void readAheadIsBoundedIfNothingIsClaimed() throws Exception {
        byte[] stream = GzipStreams.DYNAMIC_BLOCKS.generateStream(new Random(5), 6_000_000);
        ByteArrayInputStream input = new ByteArrayInputStream(stream);
        try (var reader = new ParallelGzipReader(input, 0, new GzipSettings(256 << 10, 6, true), SLICE_BYTES)) {
            runThreads(200, () -> {
                reader.prefetch();
                return null;
            });
        }
        assertThat(input.available()).isGreaterThan(stream.length / 2);
    }

    private static GzipSettings createRandomSettings(Random random) {
        return new GzipSettings((32 << 10) + random.nextInt(400_000), 2 + random.nextInt(16), true);
    }

    private static byte[] mutateStream(byte[] original, Random random) {
        byte[] stream = original.clone();
        int index = random.nextInt(random.nextInt(8) == 0 ? 10 : stream.length);
        int length = Math.min(1 + random.nextInt(3000), stream.length - index);
        switch (random.nextInt(5)) {
            case 0 -> Arrays.fill(stream, index, index + length, (byte) 0);
            case 1 -> System.arraycopy(original, random.nextInt(stream.length - length + 1), stream, index, length);
            case 2 -> stream = Arrays.copyOf(stream, stream.length + length);
            default -> stream[index] ^= (byte) (1 << random.nextInt(8));
        }
        return stream;
    }

    private static byte[] inflateWithOracle(byte[] stream) throws IOException {
        try (InputStream oracle = GzipCompressorInputStream.builder()
                .setByteArray(stream)
                .setDecompressConcatenated(true)
                .get()) {
            return oracle.readAllBytes();
        } catch (IllegalArgumentException e) {
            throw new IOException(e);
        }
    }

    /** Inflates from an input whose reads are short, as those of a pipe are. */
    private static byte[] inflateStream(byte[] stream, GzipSettings settings, int threadCount) throws Exception {
        InputStream input = new ByteArrayInputStream(stream) {
            @Override
            public synchronized int read(byte[] bytes, int from, int length) {
                return super.read(bytes, from, Math.min(length, 4099));
            }
        };
        ParallelGzipReader reader = new ParallelGzipReader(input, 0, settings, SLICE_BYTES);
        byte[] output = readConcurrently(reader, threadCount);
        assertThat(reader.getClaimedOffset()).isEqualTo(stream.length);
        return output;
    }

    private static byte[] readConcurrently(ParallelGzipReader reader, int threadCount) throws Exception {
        List<byte[]> parts = new ArrayList<>();
        try (reader) {
            runThreads(threadCount, () -> {
                for (boolean isLast = false; !isLast; ) {
                    reader.prefetch();
                    Slice slice;
                    byte[] part;
                    synchronized (parts) {
                        slice = reader.claimSlice(SLICE_BYTES);
                        part = new byte[slice.getSize()];
                        parts.add(part);
                    }
                    slice.moveTo(part, 0);
                    isLast = slice.isLast();
                }
                return null;
            });
        }
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        parts.forEach(output::writeBytes);
        return output.toByteArray();
    }

    private static void runThreads(int threadCount, Callable<Void> task) throws Exception {
        try (ExecutorService executor = Executors.newFixedThreadPool(threadCount)) {
            for (Future<Void> result : executor.invokeAll(
                    Stream.generate(() -> task).limit(threadCount).toList())) {
                result.get();
            }
        } catch (ExecutionException e) {
            throw e.getCause() instanceof IOException failure ? failure : e;
        }
    }
}
