package kqf.io.gzip;

import java.io.IOException;
import java.util.zip.Inflater;

/** A byte position in the list of pages. One thread at a time moves it; any thread may read its page. */
final class PageCursor {
    private final long limitOffset;
    private volatile Page page;
    private long offset;

    /** Creates a cursor at {@code offset}, in or after {@code page}, whose input ends at {@code limitOffset}. */
    PageCursor(Page page, long offset, long limitOffset) {
        this.page = page;
        this.limitOffset = limitOffset;
        seek(offset);
    }

    Page getPage() {
        return page;
    }

    long getOffset() {
        return offset;
    }

    /** Moves to an offset that is not before the current page. Never reads the input. */
    void seek(long newOffset) {
        offset = newOffset;
        for (Page next; offset >= page.getEndOffset() && (next = page.next) != null; ) {
            page = next;
        }
    }

    /** Moves to an offset in an earlier page. */
    void rewind(Page earlierPage, long newOffset) {
        page = earlierPage;
        seek(newOffset);
    }

    boolean hasRemaining() throws IOException {
        while (offset < limitOffset && offset >= page.getEndOffset()) {
            Page next = page.readNext();
            if (next == null) {
                return false;
            }
            page = next;
        }
        return offset < limitOffset;
    }

    int readByte() throws IOException {
        requireRemaining();
        return page.bytes[(int) (offset++ - page.offset)] & 0xff;
    }

    void readFully(byte[] target, int from, int to) throws IOException {
        for (int index = from; index < to; ) {
            requireRemaining();
            int length = (int) Math.min(to - index, page.getEndOffset() - offset);
            System.arraycopy(page.bytes, (int) (offset - page.offset), target, index, length);
            index += length;
            offset += length;
        }
    }

    /** Makes the rest of the page, up to {@code endOffset}, the input of {@code inflater}, and moves past it. */
    void supplyInput(Inflater inflater, long endOffset) throws IOException {
        requireRemaining();
        int length = (int) (Math.min(endOffset, page.getEndOffset()) - offset);
        inflater.setInput(page.bytes, (int) (offset - page.offset), length);
        offset += length;
    }

    private void requireRemaining() throws IOException {
        if (!hasRemaining()) {
            throw GzipException.createTruncation(offset);
        }
    }
}
