package dev.podpool.kubelet.reclass;

import java.io.IOException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The class and node files of a model, by name. Each is read once, when first needed. */
final class ModelInventory {
    /** A name that cannot lead out of the folder. As a/init.yml is the class a, it does not end in init. */
    private static final Pattern PLAIN_NAME = Pattern.compile("\\w[\\w.-]*+(?<!\\.init)");

    private final Path folder;
    private final ReclassOptions options;
    private final Path classFolder;
    private final Map<String, Path> nodes;
    private final Map<Path, ClassOrNode> read = new HashMap<>();
    private final Map<String, Optional<Path>> classFiles = new HashMap<>();
    private @Nullable Map<String, Path> allClasses;

    ModelInventory(Path folder) {
        this.folder = folder;
        options = ReclassOptions.of(folder);
        classFolder = folder.resolve(options.text("classes_uri", "classes"));
        Path nodeFolder = folder.resolve(options.text("nodes_uri", "nodes"));
        if (!Files.isDirectory(classFolder) && !Files.isDirectory(nodeFolder)) {
            throw new ModelException(folder + " is not a reclass model: it has no folder named classes or nodes");
        }
        nodes = index(nodeFolder, path -> path.substring(path.lastIndexOf('/') + 1));
    }

    ReclassOptions options() {
        return options;
    }

    Set<String> classNames() {
        return allClasses().keySet();
    }

    Set<String> nodeNames() {
        return nodes.keySet();
    }

    Optional<ClassOrNode> classNamed(String name) {
        return classFile(name).map(file -> entity(name, file));
    }

    Optional<ClassOrNode> node(String name) {
        return Optional.ofNullable(nodes.get(name)).map(file -> entity(name, file));
    }

    /** A node uses few of a model's classes, so all are listed only for a file that has dots in its own name. */
    Optional<Path> classFile(String name) {
        return classFiles.computeIfAbsent(name, absent -> atUsualPlace(name)
                .or(() -> Optional.ofNullable(allClasses().get(name))));
    }

    private Optional<Path> atUsualPlace(String name) {
        Path found = null;
        if (PLAIN_NAME.matcher(name).matches()) {
            for (String ending : List.of(".yml", ".yaml", "/init.yml", "/init.yaml")) {
                Path file = classFolder.resolve(name.replace('.', '/') + ending);
                if (file.toFile().isFile()) {
                    requireSingle(name, found, file);
                    found = file;
                }
            }
        }
        return Optional.ofNullable(found);
    }

    private Map<String, Path> allClasses() {
        if (allClasses == null) {
            allClasses =
                    index(classFolder, path -> (path.endsWith("/init") ? path.substring(0, path.length() - 5) : path)
                            .replace('/', '.'));
        }
        return allClasses;
    }

    private void requireSingle(String name, @Nullable Path first, Path second) {
        if (first != null) {
            throw new ModelException("%s and %s both define %s".formatted(shown(first), shown(second), name));
        }
    }

    private ClassOrNode entity(String name, Path file) {
        return read.computeIfAbsent(
                file, absent -> ClassOrNode.of(name, shown(file), YamlFile.read(file, shown(file))));
    }

    private String shown(Path file) {
        return (file.startsWith(folder) ? folder.relativize(file) : file).toString();
    }

    /** @param naming gives the name for a file's path below {@code top}, less its extension */
    private Map<String, Path> index(Path top, UnaryOperator<String> naming) {
        Map<String, Path> files = new TreeMap<>();
        if (!Files.isDirectory(top)) {
            return files;
        }
        int prefixLength = top.toString().length() + 1;
        var visitor = new SimpleFileVisitor<Path>() {
            @Override
            public FileVisitResult preVisitDirectory(Path directory, BasicFileAttributes attributes) {
                boolean hidden = !directory.equals(top)
                        && directory.getFileName().toString().startsWith(".");
                return hidden ? FileVisitResult.SKIP_SUBTREE : FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                String path = file.toString()
                        .substring(prefixLength)
                        .replace(top.getFileSystem().getSeparator(), "/");
                if (path.endsWith(".yml") || path.endsWith(".yaml")) {
                    String name = naming.apply(path.substring(0, path.lastIndexOf('.')));
                    requireSingle(name, files.put(name, file), file);
                }
                return FileVisitResult.CONTINUE;
            }
        };
        try {
            Files.walkFileTree(top, Set.of(FileVisitOption.FOLLOW_LINKS), Integer.MAX_VALUE, visitor);
        } catch (FileSystemLoopException e) {
            throw new ModelException(e.getFile() + " is a link to a folder that holds it");
        } catch (IOException e) {
            throw new ModelException("cannot list " + top + ": " + e);
        }
        return files;
    }
}
