package dev.podpool.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.avro.Schema;
import org.apache.avro.SchemaNormalization;
import org.apache.avro.data.TimeConversions;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DatumReader;
import org.apache.avro.io.DatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.specific.SpecificData;
import org.apache.avro.specific.SpecificDatumReader;
import org.apache.avro.specific.SpecificDatumWriter;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;

/**
 * Events in Avro's single-object encoding: two marker bytes, the schema's fingerprint, the record. The fingerprint
 * also tells the event's type, so one topic can carry several.
 */
public final class Events {
    /** Starts the message for an event whose schema is neither in this release nor in Kafka. */
    public static final String UNKNOWN_SCHEMA = "unknown schema";

    private static final short MARKER = 0x01C3;
    private static final int HEADER_BYTES = 10;
    private static final SpecificData MODEL = new SpecificData(Events.class.getClassLoader());
    private static final Map<Class<?>, Writer> WRITERS = new ConcurrentHashMap<>();
    private static final Map<Long, Reader> READERS = new ConcurrentHashMap<>();
    private static final Map<Long, Schema> SCHEMAS = new ConcurrentHashMap<>();

    static {
        MODEL.addLogicalTypeConversion(new TimeConversions.TimestampMillisConversion());
        released().forEach(Events::learn);
        EventTypes.ALL.forEach(Events::learn);
    }

    private static final class UnknownTypeException extends SerializationException {
        private static final long serialVersionUID = 1;

        UnknownTypeException(String type) {
            super(type + " is not a podpool event");
        }
    }

    private record Writer(ByteBuffer header, DatumWriter<SpecificRecord> body) {
        static Writer of(Schema schema) {
            var header = ByteBuffer.allocate(HEADER_BYTES).order(ByteOrder.LITTLE_ENDIAN);
            header.putShort(MARKER).putLong(SchemaNormalization.parsingFingerprint64(schema));
            return new Writer(header, new SpecificDatumWriter<>(schema, MODEL));
        }
    }

    /** Reads records written with one schema into today's class of the same name. */
    public static final class Reader {
        private final String type;
        private final DatumReader<SpecificRecord> body;

        public Reader(Schema written) {
            type = written.getFullName();
            Schema current = EventTypes.ALL.stream()
                    .filter(schema -> schema.getFullName().equals(type))
                    .findFirst()
                    .orElseThrow(() -> new UnknownTypeException(type));
            body = new SpecificDatumReader<>(written, current, MODEL);
        }

        public SpecificRecord read(byte[] bytes, int offset) {
            BinaryDecoder in = DecoderFactory.get().binaryDecoder(bytes, offset, bytes.length - offset, null);
            try {
                SpecificRecord event = body.read(null, in);
                if (!in.isEnd()) {
                    throw new IOException("more bytes follow the record");
                }
                return event;
            } catch (IOException | RuntimeException e) {
                throw new SerializationException("not a valid " + type + ": " + e, e);
            }
        }
    }

    private Events() {}

    public static byte[] encode(SpecificRecord event) {
        Writer writer = WRITERS.computeIfAbsent(event.getClass(), type -> Writer.of(event.getSchema()));
        var out = new ByteArrayOutputStream(256);
        out.writeBytes(writer.header().array());
        try {
            writer.body().write(event, EncoderFactory.get().directBinaryEncoder(out, null));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return out.toByteArray();
    }

    /**
     * Reads an event written with today's schema, with a released one, or with one that {@link WriterSchemas} has found.
     *
     * @throws SerializationException naming what is wrong with the bytes
     */
    public static SpecificRecord decode(byte[] bytes) {
        var header = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        if (bytes.length < HEADER_BYTES || header.getShort() != MARKER) {
            throw new SerializationException("not Avro single-object encoding, which starts with the bytes C3 01");
        }
        return READERS.computeIfAbsent(header.getLong(), Events::reader).read(bytes, HEADER_BYTES);
    }

    /** As {@link #decode}, but empty for a kind of record that only a later release has. */
    public static Optional<SpecificRecord> decodeIfKnown(byte[] bytes) {
        try {
            return Optional.of(decode(bytes));
        } catch (UnknownTypeException e) {
            return Optional.empty();
        }
    }

    /** For Kafka clients. A tombstone is null both ways. */
    public static Serde<SpecificRecord> serde() {
        return Serdes.serdeFrom(
                (topic, event) -> event == null ? null : encode(event),
                (topic, bytes) -> bytes == null ? null : decode(bytes));
    }

    /** A fingerprint means the same in every installation, so all of a JVM's readers share what one has learnt. */
    static void learn(Schema schema) {
        SCHEMAS.put(SchemaNormalization.parsingFingerprint64(schema), schema);
    }

    /** The fingerprint that these bytes start with, if it is of a schema that is not known yet. */
    static OptionalLong unknownFingerprint(byte[] bytes) {
        var header = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        return bytes.length < HEADER_BYTES || header.getShort() != MARKER || SCHEMAS.containsKey(header.getLong(2))
                ? OptionalLong.empty()
                : OptionalLong.of(header.getLong(2));
    }

    private static Reader reader(long fingerprint) {
        Schema written = SCHEMAS.get(fingerprint);
        if (written == null) {
            throw new SerializationException(
                    "%s %016x: write with the .avsc files of this release or an earlier one, or put the schema in the schemas topic"
                            .formatted(UNKNOWN_SCHEMA, fingerprint));
        }
        return new Reader(written);
    }

    /** Every schema that was ever released, one to a line. */
    static List<Schema> released() {
        var resource = Objects.requireNonNull(Events.class.getResourceAsStream("/dev/podpool/events/released.jsonl"));
        try (var lines = new BufferedReader(new InputStreamReader(resource, UTF_8))) {
            return lines.lines().map(line -> new Schema.Parser().parse(line)).toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
