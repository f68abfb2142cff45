package dev.belfry.common.input;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.findings.Where;
import dev.belfry.common.text.Text;
import java.text.Normalizer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.composer.Composer;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.events.NodeEvent;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.parser.Parser;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.resolver.Resolver;

/** Reads YAML or JSON into a {@link Document}. A YAML tag cannot make it load a Java class. */
public final class Documents {
    public static final int DEPTH_MAX = 20;
    public static final int ALIASES_MAX = 50;
    public static final int VALUES_MAX = 100_000;

    /**
     * Lines that come along with pasted text: a Markdown code fence, or a // comment. Neither is YAML, so they are
     * blanked, which keeps the line numbers.
     */
    private static final Pattern PASTED = Pattern.compile("(?m)^(```\\w*+\\h*+|\\h*+//.*+)$");

    private int values;

    private Documents() {}

    public static Document read(byte[] bytes) {
        // NFKC turns what a word processor or an input method typed, such as no-break spaces, into plain characters.
        String text = Normalizer.normalize(TypedText.decode(bytes), Normalizer.Form.NFKC);
        if (text.length() > TypedText.BYTES_MAX) {
            throw TypedText.tooLarge(); // NFKC can expand one character to eighteen
        }
        text = PASTED.matcher(text).replaceAll("");
        // JSON may be indented with tabs, and YAML may not. A tab at the end of a line means nothing in either.
        text = text.stripLeading().startsWith("{") ? text.replace('\t', ' ') : stripLineEnds(text);
        LoaderOptions limits = new LoaderOptions();
        limits.setNestingDepthLimit(DEPTH_MAX);
        limits.setMaxAliasesForCollections(ALIASES_MAX);
        try {
            Parser events = new Counted(new ParserImpl(new StreamReader(text), limits));
            return new Documents().only(new Composer(events, new Resolver(), limits));
        } catch (MarkedYAMLException e) {
            int line = e.getProblemMark() == null ? 1 : e.getProblemMark().getLine() + 1;
            if (e.getProblem().contains("(TAB)")) {
                throw malformed(line, "the line is indented with a tab", "Indent it with spaces.");
            }
            throw malformed(line, e.getProblem(), "Check the indentation (spaces only), quotes and brackets there.");
        } catch (YAMLException e) {
            throw malformed(null, Text.cause(e), limits());
        } catch (IllegalArgumentException e) {
            throw malformed(null, "a backslash escape names no character", "Remove it, or use single quotes.");
        }
    }

    private static String stripLineEnds(String text) {
        return text.lines().map(String::stripTrailing).collect(Collectors.joining("\n"));
    }

    private Document only(Composer roots) {
        Document found = new Document.Nothing(1);
        while (roots.checkNode()) {
            Document next = convert(roots.getNode(), 0);
            if (found instanceof Document.Nothing) {
                found = next;
            } else if (!(next instanceof Document.Nothing)) {
                throw malformed(next.line(), "a second document starts here", "Keep one document in a file.");
            }
        }
        return found;
    }

    private Document convert(Node node, int depth) {
        int line = line(node);
        if (depth > DEPTH_MAX || ++values > VALUES_MAX) {
            throw malformed(line, "it is too deep or too long once its aliases are expanded", limits());
        }
        if (node instanceof MappingNode mapping) {
            return mapping(mapping, depth);
        } else if (node instanceof SequenceNode sequence) {
            return new Document.Sequence(
                    line,
                    sequence.getValue().stream()
                            .map(item -> convert(item, depth + 1))
                            .toList());
        }
        return node.getTag().equals(Tag.NULL)
                ? new Document.Nothing(line)
                : new Document.Scalar(line, ((ScalarNode) node).getValue());
    }

    private Document mapping(MappingNode mapping, int depth) {
        Map<String, Document.Entry> entries = new LinkedHashMap<>();
        for (NodeTuple pair : mapping.getValue()) {
            int line = line(pair.getKeyNode());
            if (!(pair.getKeyNode() instanceof ScalarNode key)) {
                throw malformed(line, "a key must be a plain word", "Write key: value.");
            }
            Document.Entry entry = new Document.Entry(line, key.getValue(), convert(pair.getValueNode(), depth + 1));
            Document.Entry earlier = entries.put(entry.key().toLowerCase(Locale.ROOT), entry);
            if (earlier != null) {
                throw malformed(
                        line, Text.quote(entry.key()) + " is already set on line " + earlier.line(), "Keep one.");
            }
        }
        return new Document.Mapping(line(mapping), List.copyOf(entries.values()));
    }

    private static int line(Node node) {
        return node.getStartMark().getLine() + 1;
    }

    private static String limits() {
        return "Send text with at most %d levels, %d aliases and %d values."
                .formatted(DEPTH_MAX, ALIASES_MAX, VALUES_MAX);
    }

    private static Refusal malformed(@Nullable Integer line, String problem, String fix) {
        String message = "Cannot read this as YAML or JSON: " + Text.printable(problem) + ".";
        return new Refusal(
                Refusal.Kind.UNREADABLE,
                Finding.error(Code.MALFORMED_LINE, message, fix).at(Where.NODE.atLine(line)));
    }

    /**
     * Counts values while they are parsed, and stops at the limit: 1 MiB of short values takes over 100 MiB as nodes.
     */
    private static final class Counted implements Parser {
        private final Parser parser;
        private int nodes;

        Counted(Parser parser) {
            this.parser = parser;
        }

        @Override
        public boolean checkEvent(Event.ID choice) {
            return parser.checkEvent(choice);
        }

        @Override
        public Event peekEvent() {
            return parser.peekEvent();
        }

        @Override
        public Event getEvent() {
            Event event = parser.getEvent();
            if (event instanceof NodeEvent && ++nodes > VALUES_MAX) {
                throw malformed(event.getStartMark().getLine() + 1, "it has too many keys and values", limits());
            }
            return event;
        }
    }
}
