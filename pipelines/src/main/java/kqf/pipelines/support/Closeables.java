package kqf.pipelines.support;

import java.io.IOException;

/** Transfers the ownership of open resources. */
public final class Closeables {
    /** A function that may throw {@link IOException}. */
    public interface IoFunction<T, R> {
        R apply(T argument) throws IOException;
    }

    private Closeables() {}

    /** Returns the owner that {@code ownerFactory} creates for {@code resource}; closes the resource if that fails. */
    public static <R extends AutoCloseable, T> T transferOwnership(R resource, IoFunction<R, T> ownerFactory)
            throws IOException {
        try {
            return ownerFactory.apply(resource);
        } catch (IOException | RuntimeException | Error failure) {
            try {
                resource.close();
            } catch (Exception e) {
                failure.addSuppressed(e);
            }
            throw failure;
        }
    }
}
