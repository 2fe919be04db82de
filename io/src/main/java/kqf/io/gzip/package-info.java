/**
 * Inflates any gzip stream in segments, in parallel when the calling threads would otherwise be idle.
 *
 * <p>libdeflate is about three times as fast as zlib, but can neither stream nor take a window. So the compressed input
 * is read in pages, {@code BlockFinder} locates a probable deflate block start in each, and the range between two of
 * them is wrapped into a complete deflate stream ({@code RangeFraming}). A range is inflated in one of three ways:
 *
 * <pre>
 * sequential   the window is known     one libdeflate pass
 * speculative  the window is unknown   two passes with placeholder windows, resolved once the window is known
 * streaming    any other case          zlib: small inputs, no block start in reach, too much output, and all errors
 * </pre>
 *
 * <p>Only {@code SequentialInflater} advances the position in the stream, and it adopts a speculative result only if
 * that starts exactly where the previous range ended. A false block start therefore costs time and nothing else. Every
 * member's CRC-32 and length are verified.
 */
@NullMarked
package kqf.io.gzip;

import org.jspecify.annotations.NullMarked;
