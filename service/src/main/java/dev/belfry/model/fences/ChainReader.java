package dev.belfry.model.fences;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.findings.Where;
import dev.belfry.common.input.Document;
import dev.belfry.common.input.Documents;
import dev.belfry.common.text.LowerCaseEnum;
import dev.belfry.common.text.Text;
import java.math.BigInteger;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a chain from YAML or JSON, and refuses it with every mistake and its line. */
final class ChainReader {
    static final int WQES_MAX = 256;
    static final int CONSUMES_MAX = 64;
    private static final int MISTAKES_MAX = 20;

    /** Names reach terminals and logs, so they hold nothing but visible characters. */
    private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}_][\\p{L}\\p{M}\\p{N}_.:/#\\[\\] -]{0,63}");

    private static final Pattern NUMBER = Pattern.compile("0x([0-9a-f]{1,16})|([0-9]{1,16})(?:\\.0+)?");
    private static final Map<String, String> OTHER_SPELLINGS = Map.of(
            "fmcese", "flags",
            "write", "rdmawrite",
            "read", "rdmaread");

    private final List<Finding> mistakes = new ArrayList<>();
    /**
     * Each WQE's position, by its id in lower case. A WQE with a mistake is listed too, so that references to it cause
     * no further findings.
     */
    private final Map<String, Integer> positions = new LinkedHashMap<>();

    private ChainReader() {}

    static Chain read(byte[] text) {
        ChainReader reader = new ChainReader();
        Chain chain = reader.chain(Documents.read(text));
        Refusal.onError(reader.mistakes);
        return chain;
    }

    private Chain chain(Document root) {
        Map<String, Document> fields = root instanceof Document.Sequence
                ? Map.of("wqes", root)
                : fields(root, "A chain", "conditions", "wqes");
        Conditions conditions = conditions(fields.get("conditions"));
        List<Chain.Wqe> wqes = new ArrayList<>();
        Document listed = fields.getOrDefault("wqes", root);
        if (listed instanceof Document.Sequence sequence && !sequence.items().isEmpty()) {
            requireAtMost(sequence, WQES_MAX, "WQEs in a chain", "Split it where the CPU waits.");
            for (int position = 0; position < sequence.items().size(); position++) {
                wqe(sequence.items().get(position), position).ifPresent(wqes::add);
            }
        } else if (mistakes.isEmpty()) {
            mistake(
                    listed,
                    "wqes",
                    "The chain lists no WQEs.",
                    "List them under wqes, as config/examples/all-to-all.yaml does.");
        }
        return new Chain(conditions, wqes);
    }

    private Conditions conditions(@Nullable Document value) {
        Map<String, Document> fields =
                fields(value, "conditions", "relaxedOrdering", "adaptiveRouting", "ddp", "pcieAtomics");
        boolean ddp = truth(fields, "ddp");
        return new Conditions(
                truth(fields, "relaxedOrdering"),
                truth(fields, "adaptiveRouting") || ddp,
                truth(fields, "pcieAtomics"));
    }

    private Optional<Chain.Wqe> wqe(Document item, int position) {
        int known = mistakes.size();
        Map<String, Document> fields = fields(item, "A WQE", "id", "op", "qp", "consumes", "cpuWaits", "flags");
        for (String key : List.of("id", "op", "qp")) {
            if (!fields.containsKey(key) && mistakes.size() == known) {
                mistake(item, key, "This WQE has no " + key + ".", "Give each WQE an id, an op and a qp.");
            }
        }
        Optional<String> id = name(fields.get("id"), "id");
        Optional<Op> op = text(fields.get("op"), "op").flatMap(this::op);
        Optional<String> qp = name(fields.get("qp"), "qp").map(ChainReader::lowerCase);
        List<Integer> consumes = consumes(fields.get("consumes"));
        boolean cpuWaits = truth(fields, "cpuWaits");
        Flags flags = text(fields.get("flags"), "flags").flatMap(this::flags).orElse(null);

        if (id.isPresent() && positions.putIfAbsent(lowerCase(id.get()), position) != null) {
            mistake(item, "id", "An earlier WQE is also called " + Text.quote(id.get()) + ".", "Rename one.");
        }
        return id.isPresent() && op.isPresent() && qp.isPresent()
                ? Optional.of(new Chain.Wqe(id.get(), op.get(), qp.get(), consumes, cpuWaits, flags, item.line()))
                : Optional.empty();
    }

    private Optional<Op> op(Document.Scalar typed) {
        Optional<Op> op =
                match(typed.text(), LowerCaseEnum.all(Op.class)).flatMap(word -> LowerCaseEnum.find(Op.class, word));
        if (op.isEmpty()) {
            mistake(typed, Finding.badValue("op", typed.text(), LowerCaseEnum.all(Op.class)));
        }
        return op;
    }

    private List<Integer> consumes(@Nullable Document value) {
        List<Document> items = value == null ? List.of() : List.of(value);
        if (value instanceof Document.Sequence sequence) {
            requireAtMost(sequence, CONSUMES_MAX, "names in consumes", "Name only the last of each queue pair and op.");
            items = sequence.items();
        }
        Set<Integer> consumed = new LinkedHashSet<>();
        for (Document item : items) {
            name(item, "consumes").ifPresent(id -> {
                Integer position = positions.get(lowerCase(id));
                if (position != null) {
                    consumed.add(position);
                } else {
                    String nearest = Text.nearest(id, positions.keySet())
                            .map(other -> "Did you mean " + other + "? ")
                            .orElse("");
                    String message = "No WQE before this one is called " + Text.quote(id) + ".";
                    mistake(item, "consumes", message, nearest + "List each WQE after those that it consumes.");
                }
            });
        }
        return List.copyOf(consumed);
    }

    private Optional<Flags> flags(Document.Scalar typed) {
        Matcher number = NUMBER.matcher(lowerCase(typed.text()));
        if (number.matches()) {
            BigInteger value =
                    number.group(1) != null ? new BigInteger(number.group(1), 16) : new BigInteger(number.group(2));
            if (value.bitLength() <= Byte.SIZE) {
                return Optional.of(new Flags(value.intValue()));
            }
        }
        mistake(
                typed,
                "flags",
                "flags cannot be " + Text.quote(typed.text()) + ".",
                "Give the fm_ce_se byte, such as 0x28 or 40.");
        return Optional.empty();
    }

    private boolean truth(Map<String, Document> fields, String key) {
        Document.Scalar typed = text(fields.get(key), key).orElse(null);
        String word = typed == null ? "false" : lowerCase(typed.text());
        if (typed != null && !word.matches("true|yes|on|1|false|no|off|0")) {
            mistake(typed, Finding.badValue(key, typed.text(), List.of("true", "false")));
        }
        return word.matches("true|yes|on|1");
    }

    private Optional<String> name(@Nullable Document value, String key) {
        return text(value, key).flatMap(typed -> {
            String name = typed.text();
            if (NAME.matcher(name).matches()) {
                return Optional.of(name);
            }
            String fix = "A name is up to 64 letters, digits, spaces and _ . : / # [ ] -. Write several as [a, b].";
            mistake(typed, key, key + " cannot be " + Text.quote(name) + ".", fix);
            return Optional.empty();
        });
    }

    private Optional<Document.Scalar> text(@Nullable Document value, String key) {
        if (value instanceof Document.Scalar scalar) {
            return Optional.of(new Document.Scalar(
                    scalar.line(),
                    Normalizer.normalize(scalar.text(), Normalizer.Form.NFKC).strip()));
        } else if (value != null) {
            mistake(value, key, key + " needs a single value here.", "Write " + key + ": VALUE.");
        }
        return Optional.empty();
    }

    /** The entries of a mapping that have a value, under their proper keys. */
    private Map<String, Document> fields(@Nullable Document value, String what, String... keys) {
        Map<String, Document> fields = new HashMap<>();
        if (value instanceof Document.Mapping mapping) {
            for (Document.Entry entry : mapping.entries()) {
                Optional<String> key = match(entry.key(), List.of(keys));
                if (key.isEmpty()) {
                    record(entry.line(), Finding.unknownKey(entry.key(), List.of(keys)));
                } else if (!(entry.value() instanceof Document.Nothing)
                        && fields.put(key.get(), entry.value()) != null) {
                    mistake(entry.value(), key.get(), key.get() + " is set twice.", "Keep one.");
                }
            }
        } else if (value != null && !(value instanceof Document.Nothing)) {
            mistake(value, null, what + " must be key: value pairs.", "Its keys are " + String.join(", ", keys) + ".");
        }
        return fields;
    }

    /** The accepted word that was typed, in any letter case and with any of - and _ between its parts. */
    private static Optional<String> match(String typed, List<String> accepted) {
        String letters = Text.letters(typed);
        String wanted = OTHER_SPELLINGS.getOrDefault(letters, letters);
        return accepted.stream()
                .filter(word -> Text.letters(word).equals(wanted))
                .findFirst();
    }

    private static String lowerCase(String text) {
        return text.toLowerCase(Locale.ROOT);
    }

    private static void requireAtMost(Document.Sequence sequence, int limit, String what, String fix) {
        if (sequence.items().size() > limit) {
            String message = "There are %d %s, and the limit is %d."
                    .formatted(sequence.items().size(), what, limit);
            throw new Refusal(
                    Refusal.Kind.TOO_LARGE,
                    Finding.error(Code.TOO_LARGE, message, fix).at(Where.NODE.atLine(sequence.line())));
        }
    }

    private void mistake(Document place, @Nullable String key, String message, String fix) {
        mistake(place, Finding.error(Code.BAD_VALUE, message, fix).atKey(key));
    }

    private void mistake(Document place, Finding finding) {
        record(place.line(), finding);
    }

    private void record(int line, Finding finding) {
        mistakes.add(finding.at(finding.where().atLine(line)));
        if (mistakes.size() == MISTAKES_MAX) {
            Refusal.onError(mistakes);
        }
    }
}
