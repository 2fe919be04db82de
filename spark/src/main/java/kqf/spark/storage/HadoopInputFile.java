package kqf.spark.storage;

import java.io.IOException;
import java.io.Serializable;
import java.net.URI;
import java.nio.channels.SeekableByteChannel;
import kqf.core.support.FileIo;
import kqf.io.BadInputException;
import kqf.pipelines.storage.Location;
import org.apache.hadoop.conf.Configuration;

/**
 * One version of an input file, which any task can open.
 *
 * @param name its name in messages
 */
public record HadoopInputFile(URI uri, String name, long sizeBytes, long modifiedMillis) implements Serializable {
    /** Returns the current version of {@code location}. */
    public static HadoopInputFile of(Location location) throws BadInputException {
        Location.Status status = location.requireReadable();
        if (!status.isRegularFile()) {
            throw new BadInputException(
                    location.toString(), "not a regular file, which an input of a Spark job must be");
        }
        return new HadoopInputFile(
                location.getUri(),
                location.toString(),
                status.sizeBytes(),
                status.modifiedTime().toEpochMilli());
    }

    /** Opens the file. Tasks that read different versions would give a result that matches neither, so this fails then. */
    public SeekableByteChannel openChannel(Configuration hadoop) throws BadInputException {
        Location location = new HadoopStorage(hadoop).resolveUri(uri);
        try {
            Location.Status status = location.readStatus();
            if (status.sizeBytes() == sizeBytes && status.modifiedTime().toEpochMilli() == modifiedMillis) {
                return location.openChannel();
            }
        } catch (IOException e) {
            throw new BadInputException(name, FileIo.describeFailure(e), e);
        }
        throw new BadInputException(name, "the file changed while the job ran");
    }
}
