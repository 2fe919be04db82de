package kqf.pipelines.lookup.batch;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;

/** Converts record names, which are bytes in any encoding, for messages and listeners. */
public final class RecordNames {
    private static final int ESCAPE_LENGTH = 4;

    private RecordNames() {}

    /** Decodes UTF-8. Each byte that is invalid becomes {@code \xHH}, so that distinct names stay distinct. */
    public static String decodeName(byte[] name) {
        String text = new String(name, StandardCharsets.UTF_8);
        if (text.indexOf('\uFFFD') < 0) {
            return text;
        }
        CharsetDecoder decoder = StandardCharsets.UTF_8.newDecoder();
        ByteBuffer bytes = ByteBuffer.wrap(name);
        CharBuffer characters = CharBuffer.allocate(ESCAPE_LENGTH * name.length);
        while (decoder.decode(bytes, characters, true).isError()) {
            characters.put("\\x").put(HexFormat.of().toHexDigits(bytes.get()));
        }
        return characters.flip().toString();
    }
}
