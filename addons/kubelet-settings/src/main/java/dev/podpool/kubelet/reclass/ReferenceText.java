package dev.podpool.kubelet.reclass;

import java.util.ArrayList;
import java.util.List;

/** Text with references, such as <code>http://${hosts:${role}}/</code>. */
record ReferenceText(List<Piece> parts) {
    private static final int MAX_NESTING = 20;

    sealed interface Piece {}

    record Literal(String text) implements Piece {}

    record Reference(ReferenceText path) implements Piece {}

    record InventoryQuery() implements Piece {}

    static boolean appearsIn(String text) {
        return text.contains("${") || text.contains("$[");
    }

    static ReferenceText parse(String text, ValueOrigin origin) {
        return new Parser(text, origin).template(0);
    }

    private static final class Parser {
        private final String text;
        private final ValueOrigin origin;
        private int position;

        Parser(String text, ValueOrigin origin) {
            this.text = text;
            this.origin = origin;
        }

        /** Reads to the end of the text or, inside a reference, past its closing brace. */
        ReferenceText template(int nesting) {
            if (nesting > MAX_NESTING) {
                throw new ModelException(origin, "references are nested more than " + MAX_NESTING + " deep");
            }
            boolean inside = nesting > 0;
            String otherMark = inside ? "}" : "$[";
            List<Piece> parts = new ArrayList<>();
            var literal = new StringBuilder();
            while (!(inside && skip("}"))) {
                if (position == text.length()) {
                    if (inside) {
                        throw new ModelException(origin, "a ${ is never closed; write \\${ to mean those characters");
                    }
                    break;
                } else if (skip("${")) {
                    flush(literal, parts);
                    parts.add(new Reference(template(nesting + 1)));
                } else if (!inside && skip("$[")) {
                    return new ReferenceText(List.of(new InventoryQuery()));
                } else if (!escape("${", literal) && !escape(otherMark, literal)) {
                    literal.append(text.charAt(position++));
                }
            }
            flush(literal, parts);
            if (parts.isEmpty()) {
                throw new ModelException(origin, "${} refers to nothing");
            }
            return new ReferenceText(parts);
        }

        /** One backslash makes the mark plain text. Two make one backslash, and leave the mark its meaning. */
        private boolean escape(String mark, StringBuilder literal) {
            if (text.charAt(position) != '\\') {
                return false;
            }
            if (text.startsWith("\\\\" + mark, position)) {
                position += 2;
                literal.append('\\');
                return true;
            }
            if (skip("\\" + mark)) {
                literal.append(mark);
                return true;
            }
            return false;
        }

        private boolean skip(String mark) {
            boolean found = text.startsWith(mark, position);
            position += found ? mark.length() : 0;
            return found;
        }

        private static void flush(StringBuilder literal, List<Piece> parts) {
            if (!literal.isEmpty()) {
                parts.add(new Literal(literal.toString()));
                literal.setLength(0);
            }
        }
    }
}
