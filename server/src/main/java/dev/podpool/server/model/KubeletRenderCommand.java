package dev.podpool.server.model;

import dev.podpool.cli.Output;
import dev.podpool.kubelet.KubeletFormats;
import dev.podpool.kubelet.KubeletSettings;
import java.util.Locale;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "render", description = "Print a node's kubelet settings.")
final class KubeletRenderCommand implements Runnable {
    enum Format {
        DROP_IN,
        FLAGS,
        MACHINE_CONFIG;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    @Mixin
    ModelNodeOptions options;

    @Mixin
    Output output;

    @Option(
            names = "--format",
            paramLabel = "FORM",
            description = "drop-in (a KubeletConfiguration; the default), flags, or machine-config (for OpenShift).")
    Format format = Format.DROP_IN;

    @Override
    public void run() {
        KubeletSettings settings = options.kubelet();
        if (format == Format.FLAGS) {
            settings.notes().forEach(output::note);
            output.print(KubeletFormats.flags(settings), () -> KubeletFormats.commandLine(settings));
            return;
        }
        settings.dropInNotes().forEach(output::note);
        Map<String, Object> document =
                format == Format.DROP_IN ? KubeletFormats.dropIn(settings) : KubeletFormats.machineConfig(settings);
        output.print(document, () -> KubeletFormats.yaml(document).stripTrailing());
    }
}
