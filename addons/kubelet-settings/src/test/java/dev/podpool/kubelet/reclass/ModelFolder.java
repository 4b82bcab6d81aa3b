package dev.podpool.kubelet.reclass;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/** A model that a test writes file by file. */
public record ModelFolder(Path folder) {
    public ModelFolder with(String file, String text) {
        try {
            Files.createDirectories(folder.resolve(file).getParent());
            Files.writeString(folder.resolve(file), text);
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public ReclassModel model() {
        return new ReclassModel(folder, Optional.empty());
    }

    public ModelNode node(String name) {
        return model().node(name, Map.of());
    }

    /** The node n, whose classes c0, c1 and so on have these parameters, each written as the inside of a flow map. */
    public ModelNode layered(String... parameters) {
        var classes = new StringBuilder();
        for (int i = 0; i < parameters.length; i++) {
            with("classes/c" + i + ".yml", "parameters: {" + parameters[i] + "}");
            classes.append("c").append(i).append(",");
        }
        return with("nodes/n.yml", "classes: [" + classes + "]").node("n");
    }
}
