package kqf.spark.shuffle;

import java.io.BufferedInputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.nio.ByteBuffer;
import org.apache.spark.SparkConf;
import org.apache.spark.serializer.DeserializationStream;
import org.apache.spark.serializer.JavaSerializer;
import org.apache.spark.serializer.SerializationStream;
import org.apache.spark.serializer.Serializer;
import org.apache.spark.serializer.SerializerInstance;
import scala.reflect.ClassTag;

/** Java serialization, read through a buffer. Without one, an uncompressed shuffle takes a system call a kilobyte. */
final class BufferedSerializer extends Serializer implements Serializable {
    private static final long serialVersionUID = 1;
    private static final int BUFFER_BYTES = 1 << 16;

    private final JavaSerializer serializer = new JavaSerializer(new SparkConf(false));

    @Override
    public SerializerInstance newInstance() {
        SerializerInstance delegate = serializer.newInstance();
        return new SerializerInstance() {
            @Override
            public DeserializationStream deserializeStream(InputStream in) {
                return delegate.deserializeStream(new BufferedInputStream(in, BUFFER_BYTES));
            }

            @Override
            public SerializationStream serializeStream(OutputStream out) {
                return delegate.serializeStream(out);
            }

            @Override
            public <T> ByteBuffer serialize(T value, ClassTag<T> type) {
                return delegate.serialize(value, type);
            }

            @Override
            public <T> T deserialize(ByteBuffer bytes, ClassTag<T> type) {
                return delegate.deserialize(bytes, type);
            }

            @Override
            public <T> T deserialize(ByteBuffer bytes, ClassLoader loader, ClassTag<T> type) {
                return delegate.deserialize(bytes, loader, type);
            }
        };
    }
}
