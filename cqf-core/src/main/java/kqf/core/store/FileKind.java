package kqf.core.store;

import java.nio.file.Path;

/** The kinds of filter file. They use one container format, and are identified by content. */
public enum FileKind {
    /** A counting quotient filter, by convention {@code .cqf}. */
    COUNTING("CQF ", "a counting quotient filter"),
    /** An xor or binary fuse filter, by convention {@code .xor}. */
    XOR("XOR ", "an xor filter"),
    /** A counting quotient filter whose values name sets, by convention {@code .kqi}. */
    INDEX("KQI ", "an index");

    /** Four ASCII letters in the file's header. */
    final String tag;

    final String description;

    FileKind(String tag, String description) {
        this.tag = tag;
        this.description = description;
    }

    /**
     * Returns the kind of a file.
     *
     * @throws kqf.core.FilterFileException if it is not a complete filter file
     */
    public static FileKind detectKind(Path file) {
        try (SectionFile sections = SectionFile.open(file)) {
            return sections.getKind();
        }
    }
}
