package dev.podpool.config.yaml;

import static dev.podpool.config.yaml.Remarks.quote;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Reader;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.events.AliasEvent;
import org.yaml.snakeyaml.events.CollectionStartEvent;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.events.NodeEvent;
import org.yaml.snakeyaml.events.ScalarEvent;
import org.yaml.snakeyaml.events.SequenceStartEvent;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.parser.Parser;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.ReaderException;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.reader.UnicodeReader;

/**
 * Builds values from SnakeYAML's events. Its own composer would limit the number of aliases, which real files have many
 * of; what costs memory is their expansion, so that is what is limited here, over all files of one reader together.
 */
public final class YamlReader {
    public static final int MAX_CHARACTERS = 8 << 20;
    static final int MAX_VALUES = 500_000;
    static final int MAX_DOCUMENTS = 5_000;
    static final int MAX_DEPTH = 50;
    /** The scanner's time grows with the square of a token's length. */
    static final int MAX_LINE = 256 << 10;

    private static final Set<Tag> TEXT_TAGS = Set.of(Tag.STR, Tag.TIMESTAMP, Tag.BINARY);

    private final Remarks report;
    private int documentsRead;
    private long values;
    private long characters;

    private record Anchor(YamlNode node, long values, long characters, int height) {}

    private static final class NotReadable extends RuntimeException {
        private static final long serialVersionUID = 1;
        private final int line;

        NotReadable(int line, String message) {
            super(message);
            this.line = line;
        }
    }

    /** Of two equal keys the last one counts. It is an error only when a {@link YamlValue} is asked for that key. */
    public YamlReader(Remarks report) {
        this.report = report;
    }

    /** UTF-8, or the encoding that a byte order mark names. */
    public static String decode(byte[] bytes) throws IOException {
        try (Reader reader = new UnicodeReader(new ByteArrayInputStream(bytes))) {
            var text = new StringWriter(bytes.length);
            reader.transferTo(text);
            return text.toString();
        }
    }

    /** One value for each document in the text, or none if the report says why it is not YAML. */
    public List<YamlValue> read(String file, String text) {
        try {
            checkLines(text);
            return new Builder(file, text).documents();
        } catch (NotReadable e) {
            report.error(new SourceLine(file, e.line), String.valueOf(e.getMessage()));
        } catch (MarkedYAMLException e) {
            String context = e.getContext() == null || e.getContextMark() == null
                    ? ""
                    : " (%s from line %d)".formatted(e.getContext(), line(e.getContextMark()));
            int line = line(e.getProblemMark());
            report.error(
                    new SourceLine(file, line), "not valid YAML: " + e.getProblem() + context + pasted(text, line));
        } catch (ReaderException e) {
            long line = text.substring(0, text.indexOf(e.getCodePoint()) + 1)
                    .lines()
                    .count();
            report.error(
                    new SourceLine(file, (int) line),
                    "YAML does not allow the character U+%04X".formatted(e.getCodePoint()));
        } catch (YAMLException e) {
            report.error(new SourceLine(file, 0), "not valid YAML: " + e.getMessage());
        }
        return List.of();
    }

    private static void checkLines(String text) {
        var lines = text.lines().iterator();
        for (int line = 1; lines.hasNext(); line++) {
            if (lines.next().length() > MAX_LINE) {
                throw new NotReadable(line, "the line is longer than the limit of " + MAX_LINE + " characters");
            }
        }
    }

    /** Text from a web page brings spaces that look like any other but are letters to YAML. */
    private static String pasted(String text, int line) {
        boolean found = text.lines().limit(line).skip(Math.max(0, line - 2)).anyMatch(near -> near.contains("\u00A0"));
        return found ? "; this line or the one before has a no-break space, which should be a plain one" : "";
    }

    private static int line(Mark mark) {
        return mark.getLine() + 1;
    }

    private void charge(int line, long moreValues, long moreCharacters) {
        values += moreValues;
        characters += moreCharacters;
        if (values > MAX_VALUES || characters > MAX_CHARACTERS) {
            throw new NotReadable(
                    line,
                    "with its aliases expanded, it is over the limit of %d values or %d MiB"
                            .formatted(MAX_VALUES, MAX_CHARACTERS >> 20));
        }
    }

    private final class Builder {
        private final String file;
        private final Parser events;
        private final Map<String, Anchor> anchors = new HashMap<>();
        private int anchorsDefined;
        private int deepest;

        Builder(String file, String text) {
            this.file = file;
            var options = new LoaderOptions();
            options.setCodePointLimit(Integer.MAX_VALUE);
            events = new ParserImpl(new StreamReader(text), options);
        }

        List<YamlValue> documents() {
            List<YamlValue> documents = new ArrayList<>();
            while (!events.checkEvent(Event.ID.StreamEnd)) {
                if (events.getEvent().is(Event.ID.DocumentStart)) {
                    YamlNode root = node(1);
                    if (++documentsRead > MAX_DOCUMENTS) {
                        throw new NotReadable(
                                root.line(), "more than the limit of " + MAX_DOCUMENTS + " YAML documents");
                    }
                    documents.add(new YamlValue("the file", root, new SourceLine(file, root.line()), report));
                }
            }
            return documents;
        }

        private YamlNode node(int depth) {
            var event = (NodeEvent) events.getEvent();
            int line = line(event.getStartMark());
            if (event instanceof AliasEvent) {
                return alias(event.getAnchor(), line, depth);
            }
            long valuesBefore = values;
            long charactersBefore = characters;
            int deepestBefore = deepest;
            deepest = 0;
            reach(line, depth);
            YamlNode node = content(event, line, depth);
            if (event.getAnchor() != null) {
                anchorsDefined++;
                anchors.put(
                        event.getAnchor(),
                        new Anchor(node, values - valuesBefore, characters - charactersBefore, deepest - depth));
            }
            deepest = Math.max(deepest, deepestBefore);
            return node;
        }

        private YamlNode alias(String name, int line, int depth) {
            Anchor anchor = anchors.get(name);
            if (anchor == null) {
                throw new NotReadable(
                        line, "no anchor " + quote(name) + " is complete before this alias, in this file");
            }
            charge(line, anchor.values(), anchor.characters());
            reach(line, depth + anchor.height());
            return anchor.node();
        }

        private void reach(int line, int depth) {
            if (depth > MAX_DEPTH) {
                throw new NotReadable(line, "nested deeper than the limit of " + MAX_DEPTH + " levels");
            }
            deepest = Math.max(deepest, depth);
        }

        private YamlNode content(NodeEvent event, int line, int depth) {
            String tag = event instanceof ScalarEvent s ? s.getTag() : ((CollectionStartEvent) event).getTag();
            if (tag != null && !Tag.standardTags.contains(new Tag(tag))) {
                throw new NotReadable(line, "the tag " + quote(tag) + " has no meaning here; put text in quotes");
            }
            if (event instanceof ScalarEvent scalar) {
                charge(line, 1, scalar.getValue().length());
                boolean plain = tag == null ? scalar.isPlain() : !TEXT_TAGS.contains(new Tag(tag));
                boolean wholeFloat =
                        Tag.FLOAT.getValue().equals(tag) && scalar.getValue().matches("[-+]?\\d+");
                return new YamlNode.Scalar(line, scalar.getValue() + (wholeFloat ? ".0" : ""), plain);
            }
            charge(line, 1, 0);
            return event instanceof SequenceStartEvent ? sequence(line, depth) : mapping(line, depth);
        }

        private YamlNode sequence(int line, int depth) {
            List<YamlNode> items = new ArrayList<>();
            while (!events.checkEvent(Event.ID.SequenceEnd)) {
                items.add(node(depth + 1));
            }
            events.getEvent();
            return new YamlNode.Sequence(line, items);
        }

        private YamlNode mapping(int line, int depth) {
            Map<String, YamlNode.Entry> entries = new LinkedHashMap<>();
            Map<String, YamlNode.Entry> merged = new LinkedHashMap<>();
            while (!events.checkEvent(Event.ID.MappingEnd)) {
                if (!(node(depth + 1) instanceof YamlNode.Scalar key)) {
                    throw new NotReadable(line, "a key must be text; if this is a {{ template }}, render it first");
                }
                int anchorsBefore = anchorsDefined;
                YamlNode value = node(depth + 1);
                if (key.plain() && key.text().equals("<<")) {
                    merge(value, line, merged);
                    continue;
                }
                YamlNode.Entry first = entries.get(key.text());
                int contradicts =
                        first == null ? 0 : isSameText(first.value(), value) ? first.contradicts() : first.line();
                entries.put(key.text(), new YamlNode.Entry(key, value, anchorsDefined > anchorsBefore, contradicts));
            }
            events.getEvent();
            merged.putAll(entries);
            return new YamlNode.Mapping(line, merged);
        }

        private static boolean isSameText(YamlNode one, YamlNode other) {
            return one instanceof YamlNode.Scalar first
                    && other instanceof YamlNode.Scalar second
                    && first.text().equals(second.text());
        }

        /** As in PyYAML, a later merge key beats an earlier one, and the first of a list beats the rest. */
        private static void merge(YamlNode value, int line, Map<String, YamlNode.Entry> into) {
            List<YamlNode> sources = value instanceof YamlNode.Sequence list ? list.items() : List.of(value);
            for (int i = sources.size() - 1; i >= 0; i--) {
                if (!(sources.get(i) instanceof YamlNode.Mapping mapping)) {
                    throw new NotReadable(
                            line,
                            "<< merges only mappings, and line "
                                    + sources.get(i).line() + " has none");
                }
                into.putAll(mapping.entries());
            }
        }
    }
}
