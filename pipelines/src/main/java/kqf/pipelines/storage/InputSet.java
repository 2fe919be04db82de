package kqf.pipelines.storage;

import java.util.HashMap;
import java.util.Map;
import kqf.io.BadInputException;
import kqf.pipelines.input.InputValidator;

/** The files that a run reads, indexed by identity to detect duplicates in constant time. */
public final class InputSet {
    private final Map<Object, Location> locationsByIdentity = new HashMap<>();

    /** Adds a file, and rejects it if it is unreadable or was already added under any name. */
    public Location.Status addUnique(Location input) throws BadInputException {
        Location.Status status = input.requireReadable();
        Location previous = locationsByIdentity.putIfAbsent(status.identity(), input);
        if (previous != null) {
            throw InputValidator.createDuplicateException(input, previous);
        }
        return status;
    }
}
