package dev.belfry.model.lint;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Where;
import dev.belfry.common.text.Text;
import dev.belfry.model.lint.Mention.Doubt;
import dev.belfry.model.lint.Mention.Owner;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.composer.Composer;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.resolver.Resolver;

/** Reads a Kubernetes env list, a Compose list or map, any other key that is a UCX name, and the commands in strings. */
final class YamlVariables {
    /** A file with a longer line is not parsed, because SnakeYAML's time grows with the square of a word's length. */
    private static final int LINE_CHARS_MAX = 1 << 16;

    private static final Predicate<String> ENVIRONMENT =
            Pattern.compile("(?i)(?:extra_?)?env(?:s|ironment|_?vars)?").asMatchPredicate();

    /** The keys whose text is for people. */
    private static final Set<String> PROSE =
            Set.of("name", "title", "summary", "description", "comment", "help", "msg");

    /** The keys under which a build or a pipeline keeps variables of its own. */
    private static final Predicate<String> BUILD_VARIABLES = Pattern.compile(
                    "(?i)(?:build.?)?args|inputs|outputs|matrix|axes|with")
            .asMatchPredicate();

    /** What Kubernetes takes for a number or a truth value, unless it is quoted. */
    private static final Pattern NO_STRING =
            Pattern.compile("(?i)[yn]|yes|no|on|off|true|false|[-+]?+\\d++(?:\\.\\d*+)?+|0x\\p{XDigit}++");

    /** A node, and the key that it stands under. */
    private record Place(String key, Node node) {}

    private final String file;
    private final int[] codePoints;
    private final Mentions mentions;
    private final Notes notes;

    /** The nodes that have been read, so that an alias does not have one read again. */
    private final Set<Node> seen = Collections.newSetFromMap(new IdentityHashMap<>());

    private final Deque<Place> left = new ArrayDeque<>();
    private boolean manifest;

    private YamlVariables(String file, String text, Notes notes) {
        this.file = file;
        this.codePoints = text.codePoints().toArray();
        this.mentions = new Mentions(file, "", true);
        this.notes = notes;
    }

    /** Text that does not parse as YAML, such as a Helm template, is searched as plain text. */
    static List<Mention> find(String file, String text, Notes notes) {
        int line = 1;
        if (text.lines().allMatch(each -> each.length() <= LINE_CHARS_MAX)) {
            try {
                // JSON may be indented with tabs, and YAML may not.
                String yaml = text.stripLeading().startsWith("{") ? text.replace('\t', ' ') : text;
                return new YamlVariables(file, yaml, notes).read(yaml);
            } catch (MarkedYAMLException e) {
                line = e.getProblemMark() == null ? 1 : e.getProblemMark().getLine() + 1;
            } catch (YAMLException | IllegalArgumentException pastALimitOrBadEscape) {
                // SnakeYAML gives no line for these errors.
            }
        }
        Finding unread = Finding.info(
                Code.NOT_EVALUATED,
                "This cannot be read as YAML, so only the names and values that can be seen are checked.",
                "If it is a template, lint what it renders to.");
        notes.add(unread, Where.NODE.inFile(file).atLine(line));
        return VisibleVariables.find(file, text);
    }

    private List<Mention> read(String text) {
        LoaderOptions limits = new LoaderOptions();
        // Aliases are never expanded here, so any number is safe.
        limits.setMaxAliasesForCollections(Integer.MAX_VALUE);
        Composer documents = new Composer(new ParserImpl(new StreamReader(text), limits), new Resolver(), limits);
        while (documents.checkNode()) {
            Node root = documents.getNode();
            manifest = root instanceof MappingNode top && get(top, "apiVersion").isPresent();
            left.add(new Place("", root));
            while (!left.isEmpty()) {
                visit(left.remove());
            }
        }
        return mentions.list().stream().sorted(Mention.BY_LINE).toList();
    }

    private void visit(Place place) {
        if (!seen.add(place.node())) {
            return;
        }
        if (place.node() instanceof MappingNode mapping) {
            mapping(mapping, place.key());
        } else if (place.node() instanceof SequenceNode sequence) {
            sequence(sequence.getValue(), place.key());
        } else if (place.node() instanceof ScalarNode scalar && !PROSE.contains(place.key())) {
            string(scalar, place.key());
        }
    }

    private void mapping(MappingNode mapping, String key) {
        String name = get(mapping, "name").map(YamlVariables::text).orElse("");
        Optional<Node> value = get(mapping, "value");
        if (isVariable(name, key) && (value.isPresent() || ENVIRONMENT.test(key))) {
            entry(name, mapping, value);
            return;
        }
        for (NodeTuple pair : mapping.getValue()) {
            String inner = text(pair.getKeyNode());
            if (isVariable(inner, key) && BUILD_VARIABLES.test(key)) {
                String given = text(pair.getValueNode());
                Doubt doubt = NestedText.isPlaceholder(given) ? Doubt.COMPUTED : Doubt.SEEN;
                mentions.add(inner, given, line(pair.getKeyNode()), doubt, Owner.EITHER);
            } else if (isVariable(inner, key)) {
                add(inner, pair.getValueNode(), line(pair.getKeyNode()));
            } else {
                left.add(new Place(inner, pair.getValueNode()));
            }
        }
    }

    /** Outside an environment, a name in small letters is the file's own, as Ansible's variables are. */
    private static boolean isVariable(String name, String key) {
        return Names.isVariable(name)
                && (ENVIRONMENT.test(key) || Names.asJobSees(name).matches("(?:UCX|MLX5)_.*"));
    }

    /** Reads one entry of a container's env list. */
    private void entry(String name, MappingNode entry, Optional<Node> given) {
        Node value = given.orElse(null);
        if (value == null || value.getTag().equals(Tag.NULL)) {
            boolean elsewhere = !manifest || get(entry, "valueFrom").isPresent();
            mentions.add(name, "", line(entry), elsewhere ? Doubt.COMPUTED : null);
            return;
        }
        add(name, value, line(value));
        if (manifest
                && value instanceof ScalarNode scalar
                && scalar.isPlain()
                && NO_STRING.matcher(scalar.getValue()).matches()) {
            String message = "Kubernetes takes only a string for %s, and %s with no quotes is not one."
                    .formatted(Text.printable(name), Text.quote(scalar.getValue()));
            notes.add(
                    Finding.warning(Code.MALFORMED_LINE, message, "Put the value in quotes."),
                    Where.NODE.inFile(file).atLine(line(value)));
        }
    }

    /** Compose passes on the caller's own value where a name has none. */
    private void add(String name, Node value, int line) {
        if (value instanceof ScalarNode scalar && !value.getTag().equals(Tag.NULL)) {
            mentions.addExpanding(name, scalar.getValue(), line);
        } else {
            mentions.add(name, "", line, Doubt.COMPUTED);
        }
    }

    private void sequence(List<Node> items, String key) {
        for (int at = 0; at < items.size(); at++) {
            if (at > 1 && text(items.get(at - 2)).matches("-g?env")) {
                add(text(items.get(at - 1)), items.get(at), line(items.get(at)));
            }
            left.add(new Place(key, items.get(at)));
        }
    }

    private void string(ScalarNode scalar, String key) {
        String[] pair = scalar.getValue().split("=", 2);
        if (ENVIRONMENT.test(key) && pair.length == 2 && !pair[1].contains("\n") && !pair[1].contains(" UCX_")) {
            mentions.addExpanding(pair[0], pair[1], line(scalar));
        } else if (Names.anyIn(scalar.getValue())) {
            mentions.addNested(NestedText.find(scalar.getValue(), sourceLines(scalar)), Owner.JOB);
        }
    }

    /**
     * Gives the file's line for the offset of a name in a string. Folding and escapes change a string's line breaks but
     * not its underscores, so a name's underscore is found by counting them from the end, in the value and the source.
     */
    private IntUnaryOperator sourceLines(ScalarNode scalar) {
        int start = scalar.getStartMark().getIndex();
        String source = new String(codePoints, start, scalar.getEndMark().getIndex() - start);
        Lines lines = new Lines(source);
        int[] inSource = underscores(source);
        int[] inValue = underscores(scalar.getValue());
        return offset -> {
            int next = Arrays.binarySearch(inValue, offset);
            int index = (next < 0 ? -next - 1 : next) + inSource.length - inValue.length;
            return line(scalar) + (index >= 0 && index < inSource.length ? lines.at(inSource[index]) - 1 : 0);
        };
    }

    private static int[] underscores(String text) {
        return IntStream.range(0, text.length())
                .filter(at -> text.charAt(at) == '_')
                .toArray();
    }

    private static Optional<Node> get(MappingNode mapping, String key) {
        return mapping.getValue().stream()
                .filter(pair -> text(pair.getKeyNode()).equals(key))
                .map(NodeTuple::getValueNode)
                .findFirst();
    }

    private static String text(Node node) {
        return node instanceof ScalarNode scalar ? scalar.getValue() : "";
    }

    private static int line(Node node) {
        return node.getStartMark().getLine() + 1;
    }
}
