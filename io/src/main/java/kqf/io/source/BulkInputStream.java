package kqf.io.source;

import java.io.IOException;
import java.io.InputStream;

/** An input stream whose subclasses implement only the bulk read. */
public abstract class BulkInputStream extends InputStream {
    private final byte[] singleByte = new byte[1];

    @Override
    public abstract int read(byte[] bytes, int from, int length) throws IOException;

    @Override
    public int read() throws IOException {
        return read(singleByte, 0, 1) < 0 ? -1 : singleByte[0] & 0xff;
    }
}
