package dev.podpool.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.podpool.events.Outcome;
import dev.podpool.events.Reply;
import dev.podpool.events.RequestReleased;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.SchemaCompatibility;
import org.apache.avro.SchemaFormatter;
import org.apache.avro.SchemaNormalization;
import org.apache.avro.generic.GenericData;
import org.apache.avro.message.BinaryMessageEncoder;
import org.apache.avro.util.RandomData;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** After changing the IDL, {@code ./mvnw -pl schemas test -Dschemas.update} publishes the new schemas. */
class SchemasTest {
    private static final Path PUBLISHED = Path.of("avsc");
    private static final Path RELEASED = Path.of("src/main/resources/dev/podpool/events/released.jsonl");
    private static final String CURE = "run ./mvnw -pl schemas test -Dschemas.update";

    @BeforeAll
    static void updateIfAsked() throws IOException {
        if (!Boolean.getBoolean("schemas.update")) {
            return;
        }
        for (Schema schema : EventTypes.ALL) {
            Files.writeString(Files.createDirectories(PUBLISHED).resolve(schema.getName() + ".avsc"), pretty(schema));
            if (!Files.readAllLines(RELEASED).contains(SchemaNormalization.toParsingForm(schema))) {
                Files.writeString(
                        RELEASED, SchemaNormalization.toParsingForm(schema) + "\n", StandardOpenOption.APPEND);
            }
        }
    }

    private static String pretty(Schema schema) {
        // Avro's hint to its Java generator means nothing to other languages.
        return SchemaFormatter.format(
                        "json/pretty",
                        new Schema.Parser()
                                .parse(schema.toString()
                                        .replace("{\"type\":\"string\",\"avro.java.string\":\"String\"}", "\"string\"")
                                        .replace(",\"avro.java.string\":\"String\"", "")))
                + "\n";
    }

    @Test
    void todaysSchemasArePublishedAndKept() throws IOException {
        for (Schema schema : EventTypes.ALL) {
            assertThat(PUBLISHED.resolve(schema.getName() + ".avsc")).as(CURE).hasContent(pretty(schema));
            assertThat(Files.readAllLines(RELEASED)).as(CURE).contains(SchemaNormalization.toParsingForm(schema));
        }
    }

    @Test
    void recordsOfEveryReleasedSchemaStillRead() throws IOException {
        for (String line : Files.readAllLines(RELEASED)) {
            Schema released = new Schema.Parser().parse(line);
            assertThat(faults(current(released.getFullName()), released))
                    .as(released.getName())
                    .isEmpty();
        }
        for (Schema released : Events.released()) {
            var encoder = new BinaryMessageEncoder<>(GenericData.get(), released);
            for (Object record : new RandomData(released, 3, 1)) {
                var bytes = new ByteArrayOutputStream();
                encoder.encode(record, bytes);
                assertThat(Events.decode(bytes.toByteArray()).getSchema().getName())
                        .isEqualTo(released.getName());
            }
        }
    }

    @Test
    void aLaterReleasesFieldIsSkippedAndItsSymbolReadAsTheDefault() throws IOException {
        Schema later = SchemaBuilder.record(Reply.class.getName())
                .fields()
                .requiredString("added")
                .name("outcome")
                .type(SchemaBuilder.enumeration(Outcome.class.getName()).symbols("POSTPONED", "DONE"))
                .noDefault()
                .requiredString("message")
                .endRecord();
        var reply = new GenericData.Record(later);
        reply.put("added", "new");
        reply.put(
                "outcome", new GenericData.EnumSymbol(later.getField("outcome").schema(), "POSTPONED"));
        reply.put("message", "kept");
        var bytes = new ByteArrayOutputStream();
        new BinaryMessageEncoder<>(GenericData.get(), later).encode(reply, bytes);
        assertThatThrownBy(() -> Events.decode(bytes.toByteArray())).hasMessageStartingWith(Events.UNKNOWN_SCHEMA);

        Events.learn(later);

        assertThat(Events.decode(bytes.toByteArray()))
                .isEqualTo(Reply.newBuilder()
                        .setOutcome(Outcome.INVALID)
                        .setMessage("kept")
                        .build());
    }

    @Test
    void aNewFieldWithoutADefaultWouldBeCaught() {
        Schema released = RequestReleased.getClassSchema();
        Schema changed = SchemaBuilder.record(released.getFullName())
                .fields()
                .requiredString("id")
                .requiredString("why")
                .endRecord();
        assertThat(faults(changed, released)).hasSize(1);
    }

    @Test
    void everyRecordAndFieldHasADocAndEveryEnumADefault() {
        EventTypes.ALL.forEach(SchemasTest::isDocumented);
    }

    private static void isDocumented(Schema schema) {
        switch (schema.getType()) {
            case RECORD -> {
                assertThat(schema.getDoc()).as(schema.getName()).isNotBlank();
                for (Schema.Field field : schema.getFields()) {
                    assertThat(field.doc())
                            .as("%s.%s", schema.getName(), field.name())
                            .isNotBlank();
                    isDocumented(field.schema());
                }
            }
            case ENUM -> {
                assertThat(schema.getDoc()).as(schema.getName()).isNotBlank();
                assertThat(schema.getEnumDefault())
                        .as("what an older release reads for a new symbol of %s", schema.getName())
                        .isNotNull();
            }
            case UNION -> schema.getTypes().forEach(SchemasTest::isDocumented);
            case ARRAY -> isDocumented(schema.getElementType());
            case MAP -> isDocumented(schema.getValueType());
            default -> {}
        }
    }

    private static Schema current(String name) {
        return EventTypes.ALL.stream()
                .filter(schema -> schema.getFullName().equals(name))
                .findAny()
                .orElseThrow();
    }

    private static List<SchemaCompatibility.Incompatibility> faults(Schema reader, Schema writer) {
        return SchemaCompatibility.checkReaderWriterCompatibility(reader, writer)
                .getResult()
                .getIncompatibilities();
    }
}
