package kqf.io.gzip;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Random;
import java.util.zip.CRC32;
import java.util.zip.Deflater;

/** Generates gzip streams with the block structures of different encoders. */
enum GzipStreams {
    DYNAMIC_BLOCKS,
    FLUSHED_BLOCKS,
    MIXED_BLOCK_TYPES,
    STORED_BLOCKS,
    ONE_FIXED_BLOCK,
    SMALL_MEMBERS,
    LARGE_MEMBERS,
    HIGH_RATIO,
    FALSE_BLOCK_STARTS;

    /** Returns a stream of about {@code size} uncompressed bytes, or many more for {@link #HIGH_RATIO}. */
    byte[] generateStream(Random random, int size) {
        ByteArrayOutputStream stream = new ByteArrayOutputStream();
        for (int remaining = size; remaining > 0; ) {
            int memberSize = switch (this) {
                case SMALL_MEMBERS -> random.nextInt(4) * random.nextInt(1000);
                case LARGE_MEMBERS -> random.nextInt(size / 3);
                default -> size;
            };
            stream.writeBytes(generateMember(random, memberSize));
            remaining -= memberSize;
        }
        return stream.toByteArray();
    }

    private byte[] generateMember(Random random, int size) {
        if (this == ONE_FIXED_BLOCK) {
            byte[] data = generateReads(random, size);
            return frameMember(random, encodeFixedBlock(data), data);
        }
        ByteArrayOutputStream data = new ByteArrayOutputStream();
        ByteArrayOutputStream deflated = new ByteArrayOutputStream();
        try (Deflater deflater = new Deflater(this == STORED_BLOCKS ? 0 : 1 + random.nextInt(4), true)) {
            for (int remaining = size; remaining > 0; ) {
                byte[] part = generateReads(random, Math.min(remaining, random.nextInt(30_000)));
                remaining -= part.length;
                int flushMode = Deflater.NO_FLUSH;
                if (this == FLUSHED_BLOCKS) {
                    flushMode = random.nextBoolean() ? Deflater.SYNC_FLUSH : Deflater.FULL_FLUSH;
                } else if (this == MIXED_BLOCK_TYPES) {
                    // A change of level ends the block, and zlib encodes a short one with the fixed codes.
                    deflater.setLevel(random.nextInt(5));
                    deflater.setStrategy(random.nextInt(3));
                    part = random.nextInt(3) == 0 ? generateReads(random, 20) : part;
                } else if (this == HIGH_RATIO && random.nextInt(10) == 0) {
                    part = "N".repeat(random.nextInt(2 * size)).getBytes(US_ASCII);
                } else if (this == FALSE_BLOCK_STARTS) {
                    boolean isStored = random.nextInt(3) == 0;
                    deflater.setLevel(isStored ? 0 : 1);
                    part = isStored ? SMALL_MEMBERS.generateStream(random, part.length) : part;
                }
                drainDeflater(deflater, deflated, Deflater.NO_FLUSH);
                data.writeBytes(part);
                deflater.setInput(part);
                drainDeflater(deflater, deflated, flushMode);
            }
            deflater.finish();
            while (!deflater.finished()) {
                drainDeflater(deflater, deflated, Deflater.NO_FLUSH);
            }
        }
        return frameMember(random, deflated.toByteArray(), data.toByteArray());
    }

    private static void drainDeflater(Deflater deflater, ByteArrayOutputStream deflated, int flushMode) {
        byte[] buffer = new byte[1 << 16];
        int count;
        do {
            count = deflater.deflate(buffer, 0, buffer.length, flushMode);
            deflated.write(buffer, 0, count);
        } while (count == buffer.length || !deflater.needsInput());
    }

    private static byte[] encodeFixedBlock(byte[] ascii) {
        BitSet bits = new BitSet();
        bits.set(0, 2);
        for (int bit = 0; bit < 8 * ascii.length; bit++) {
            bits.set(3 + bit, ((0x30 + ascii[bit / 8]) & (0x80 >>> (bit % 8))) != 0);
        }
        return Arrays.copyOf(bits.toByteArray(), ascii.length + 2);
    }

    /** Adds a header with a random choice of the optional fields, and the trailer. */
    private static byte[] frameMember(Random random, byte[] deflated, byte[] data) {
        ByteBuffer member = ByteBuffer.allocate(deflated.length + 100).order(ByteOrder.LITTLE_ENDIAN);
        int flags = random.nextInt(8) << 2;
        member.put(new byte[] {0x1f, (byte) 0x8b, 8, (byte) flags, 0, 0, 0, 0, 0, 3});
        if ((flags & 4) != 0) {
            member.put(new byte[] {6, 0, 'X', 'Y', 2, 0, 0, 1});
        }
        member.put("reads.fq\0".repeat(Integer.bitCount(flags & 24)).getBytes(US_ASCII));
        CRC32 crc = new CRC32();
        crc.update(data);
        member.put(deflated).putInt((int) crc.getValue()).putInt(data.length);
        byte[] bytes = new byte[member.position()];
        member.get(0, bytes);
        return bytes;
    }

    /** Returns FASTQ text, whose names refer back to the window throughout a range. */
    private static byte[] generateReads(Random random, int size) {
        StringBuilder text = new StringBuilder();
        while (text.length() < size) {
            text.append("@instrument:run:").append(random.nextInt(1000)).append('\n');
            for (int i = 0; i < 50; i++) {
                text.append("ACGT".charAt(random.nextInt(4)));
            }
            text.append("\n+\n").append("F".repeat(50)).append('\n');
        }
        return text.substring(0, size).getBytes(US_ASCII);
    }
}
