package dev.podpool.server.model;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.podpool.cli.Output;
import dev.podpool.kubelet.KubeletFormats;
import dev.podpool.kubelet.reclass.ModelException;
import dev.podpool.kubelet.reclass.ModelNode;
import dev.podpool.kubelet.reclass.NodeParameters.Traced;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "show", description = "Print a node's parameters, passwords included.")
final class ModelShowCommand implements Callable<Integer> {
    static final class Shown {
        @Option(names = "--origin", description = "Say which file and line set each value.")
        boolean origin;

        @Option(names = "--classes", description = "Print its classes instead, in the order in which they merge.")
        boolean classes;

        @Option(names = "--applications", description = "Print its applications instead.")
        boolean applications;
    }

    @Mixin
    ModelNodeOptions options;

    @Mixin
    Output output;

    @Spec
    CommandSpec command;

    @ArgGroup
    Shown view = new Shown();

    @Parameters(arity = "0..1", paramLabel = "KEY", description = "Only this part, such as kubernetes:pool:kubelet.")
    String key = "";

    @Override
    public Integer call() throws IOException {
        ModelNode node = options.node();
        if (view.classes || view.applications) {
            List<String> names = view.classes ? node.classes() : node.applications();
            output.print(names, () -> names.stream().map(Output::plain).collect(joining("\n")));
        } else if (!node.parameters().has(key)) {
            throw new ModelException(node.name() + " has no parameter " + key);
        } else if (view.origin) {
            List<Traced> values = node.parameters().trace(key);
            output.print(
                    values,
                    () -> values.stream().map(ModelShowCommand::describe).collect(joining("\n")));
        } else if (output.json()) {
            printJson(node.parameters().get(key));
        } else {
            command.commandLine()
                    .getOut()
                    .print(KubeletFormats.yaml(node.parameters().get(key)));
        }
        return 0;
    }

    /** The JSON is streamed, since setting up an ObjectMapper takes longer than resolving a node. */
    private void printJson(@Nullable Object value) throws IOException {
        PrintWriter out = command.commandLine().getOut();
        JsonGenerator json = new JsonFactory().createGenerator(out);
        write(value, json);
        json.flush();
        out.println();
    }

    private static void write(@Nullable Object value, JsonGenerator json) throws IOException {
        if (value instanceof Map<?, ?> map) {
            json.writeStartObject();
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                json.writeFieldName(entry.getKey().toString());
                write(entry.getValue(), json);
            }
            json.writeEndObject();
        } else if (value instanceof List<?> list) {
            json.writeStartArray();
            for (Object item : list) {
                write(item, json);
            }
            json.writeEndArray();
        } else {
            json.writeObject(value);
        }
    }

    private static String describe(Traced traced) {
        return Output.plain(traced.key() + " = " + traced.value())
                + traced.trail().stream()
                        .map(origin -> "\n  " + Output.plain(origin.toString()))
                        .collect(joining());
    }
}
