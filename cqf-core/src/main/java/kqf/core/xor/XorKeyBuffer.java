package kqf.core.xor;

import java.util.Arrays;
import kqf.core.Entries;
import kqf.core.support.WordSort;

/** The keys of one shard of an xor filter, in any order and possibly with duplicates. Reusable; not thread-safe. */
final class XorKeyBuffer {
    private long[] keys;
    private int size;

    XorKeyBuffer(int capacity) {
        keys = new long[capacity];
    }

    long[] getArray() {
        return keys;
    }

    int size() {
        return size;
    }

    void clear() {
        size = 0;
    }

    /** Adds a key. Duplicates are removed before the array grows, so memory is proportional to the distinct keys. */
    void add(long key) {
        if (size == keys.length) {
            removeDuplicates();
            reserveCapacity(size / 4 + 1);
        }
        keys[size++] = key;
    }

    /** Adds the keys of a batch of fingerprints. */
    void addAll(Entries entries) {
        reserveCapacity(entries.size());
        if (entries.words() == 1) {
            System.arraycopy(entries.fingerprints(), 0, keys, size, entries.size());
        } else {
            for (int i = 0; i < entries.size(); i++) {
                keys[size + i] = XorGeometry.computeKey(entries.fingerprints(), i * entries.words(), entries.words());
            }
        }
        size += entries.size();
    }

    /** Removes duplicate keys, and returns whether there were any. */
    boolean removeDuplicates() {
        new WordSort().sort(keys, 0, size, Long.SIZE);
        int previousSize = size;
        size = Math.min(1, previousSize);
        for (int i = 1; i < previousSize; i++) {
            if (keys[i] != keys[size - 1]) {
                keys[size++] = keys[i];
            }
        }
        return size < previousSize;
    }

    private void reserveCapacity(int additionalCount) {
        int requiredCapacity = Math.addExact(size, additionalCount);
        if (requiredCapacity > keys.length) {
            keys = Arrays.copyOf(keys, Math.max(requiredCapacity, keys.length + keys.length / 4));
        }
    }
}
