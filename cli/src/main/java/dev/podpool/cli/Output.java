package dev.podpool.cli;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.podpool.api.Table;
import dev.podpool.formats.PlainText;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.util.function.Supplier;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The {@code --output} option, for a command to take as a {@code @Mixin} and print through. */
public final class Output {
    enum Format {
        TEXT,
        JSON,
        CSV
    }

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "text (the default), json, or csv for a table.")
    Format format = Format.TEXT;

    @Spec(Spec.Target.MIXEE)
    CommandSpec command;

    public boolean json() {
        return format == Format.JSON;
    }

    /** Prints a result: {@code value} as one line of JSON, or else the text, which may be a {@link Table}. */
    public void print(Object value, Supplier<?> text) {
        try {
            Object shown = json() ? PlainText.json(Json.MAPPER.writeValueAsString(value)) : text.get();
            PrintWriter out = command.commandLine().getOut();
            out.print(
                    format == Format.CSV && shown instanceof Table table
                            ? table.toCsv()
                            : shown + System.lineSeparator());
            out.flush();
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Prints progress or a warning to standard error, so that standard output holds only the result. */
    public void note(String line) {
        command.commandLine().getErr().println(plain(line));
    }

    /** Keeps someone else's text from starting a line or steering the terminal. */
    public static String plain(String text) {
        return PlainText.of(text);
    }
}
