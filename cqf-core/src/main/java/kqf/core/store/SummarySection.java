package kqf.core.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.foreign.MemorySegment;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The last section of a file: the numeric fields that its kind defines, and the caller's attributes. */
public final class SummarySection {
    public final long[] fields;
    public final Map<String, String> attributes;

    public SummarySection(long[] fields, Map<String, String> attributes) {
        this.fields = fields;
        this.attributes = Collections.unmodifiableMap(new TreeMap<>(attributes));
    }

    /** Returns a 4-byte count and the fields, then a 4-byte count and the sorted pairs of length-prefixed UTF-8. */
    MemorySegment encodeSection() {
        List<byte[]> strings = new ArrayList<>();
        int size = 2 * Integer.BYTES + fields.length * Long.BYTES;
        for (Map.Entry<String, String> attribute : attributes.entrySet()) {
            for (String string : List.of(attribute.getKey(), attribute.getValue())) {
                strings.add(string.getBytes(UTF_8));
                size += Integer.BYTES + strings.getLast().length;
            }
        }
        ByteBuffer out = ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
        out.putInt(fields.length);
        for (long field : fields) {
            out.putLong(field);
        }
        out.putInt(attributes.size());
        for (byte[] string : strings) {
            out.putInt(string.length).put(string);
        }
        return MemorySegment.ofArray(out.array());
    }

    /** Throws {@link BufferUnderflowException} if a size points past the section. */
    static SummarySection decodeSection(MemorySegment section) {
        ByteBuffer in = section.asByteBuffer().order(ByteOrder.LITTLE_ENDIAN);
        long[] fields = new long[readLength(in, Long.BYTES)];
        in.asLongBuffer().get(fields);
        in.position(in.position() + fields.length * Long.BYTES);
        Map<String, String> attributes = new TreeMap<>();
        for (int remaining = readLength(in, 2 * Integer.BYTES); remaining > 0; remaining--) {
            attributes.put(readString(in), readString(in));
        }
        return new SummarySection(fields, attributes);
    }

    private static String readString(ByteBuffer in) {
        byte[] bytes = new byte[readLength(in, 1)];
        in.get(bytes);
        return new String(bytes, UTF_8);
    }

    private static int readLength(ByteBuffer in, int elementBytes) {
        int size = in.getInt();
        if (size < 0 || size > in.remaining() / elementBytes) {
            throw new BufferUnderflowException();
        }
        return size;
    }
}
