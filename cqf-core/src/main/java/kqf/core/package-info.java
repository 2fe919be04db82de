/**
 * Filters over fingerprints: quotient, counting quotient and xor, and their files.
 *
 * <p>A <em>fingerprint</em> of p bits is held left-aligned in {@code ceil(p / 64)} longs, unused low bits zero, and
 * ordered as an unsigned number. Its first word is its <em>head</em>; the others are its <em>tail</em>. Everything
 * here is read as, or built from, a {@link kqf.core.FingerprintSource}.
 */
@NullMarked
package kqf.core;

import org.jspecify.annotations.NullMarked;
