package dev.belfry.model.lint;

import dev.belfry.common.input.TypedText;
import dev.belfry.common.text.LowerCaseEnum;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** Who reads a file, which decides what its lines mean. */
public enum FileKind implements LowerCaseEnum {
    /** UCX itself. */
    CONF("a ucx.conf"),
    /** Something that exports every assignment in it, such as systemd or {@code set -a}. */
    ENV("an env file"),
    SCRIPT("a shell script"),
    /** Kubernetes, Compose, or any other program that takes YAML or JSON. */
    YAML("YAML"),
    DOCKERFILE("a Dockerfile"),
    LMOD("an Lmod module"),
    TCL("a Tcl module"),
    MCA("Open MPI's parameters"),
    /** A program whose format is not known. */
    OTHER("plain text");

    private record Sign(FileKind kind, Pattern pattern) {
        Sign(FileKind kind, String regex) {
            this(kind, Pattern.compile(regex));
        }
    }

    /** A first line that tells the kind. It outranks every file name but ucx.conf. */
    private static final List<Sign> FIRST_LINES = List.of(
            new Sign(TCL, "\\A#%Module"),
            new Sign(OTHER, "\\A#!.{0,80}?\\b(?:python|perl|ruby|make)"),
            new Sign(SCRIPT, "\\A#!"));

    private static final List<Sign> NAMES = List.of(
            new Sign(MCA, "mca-params"),
            new Sign(ENV, "(?:\\.env|^environment)$|^\\.env\\."),
            new Sign(SCRIPT, "\\.(?:(?:ba|z|k|t?c|fi)?sh|sbatch|slurm|pbs|lsf|(?:ba|z|t?c)shrc|(?:bash_)?profile)$"),
            new Sign(YAML, "\\.(?:ya?ml|json)$"),
            new Sign(DOCKERFILE, "(?:^|\\.)(?:docker|container)file(?:$|[._-])"),
            new Sign(LMOD, "\\.lua$"),
            new Sign(TCL, "\\.tcl$"),
            new Sign(
                    OTHER,
                    "\\.(?:eb|py|ipynb|xml|toml|md|rst|html|j2|tpl|tmpl|erb|service|def|spec|nix|tf|mk|cmake"
                            + "|[ch](?:pp)?|cc|cu|go|rs|jl|java|js|pl|rb)$|^makefile|^cmakelists"));

    private static final List<Sign> TEXTS = List.of(
            new Sign(YAML, "(?m)^(?:apiVersion|services):|\\A\\s*+\\{\\s*+\""),
            new Sign(DOCKERFILE, "(?m)^FROM\\h++\\S"),
            new Sign(LMOD, "(?m)^\\h*+(?:setenv|pushenv|whatis|prepend_path)\\h*+\\("),
            new Sign(TCL, "(?m)^\\h*+(?:module-whatis|prepend-path)\\h"),
            new Sign(MCA, "(?m)^\\h*+mca_base_env_list\\h*+=|\\A(?:#.*+\\n|\\n)*+(?:-x|--?mca)\\h"),
            new Sign(SCRIPT, "(?m)^#(?:SBATCH|PBS|BSUB)\\h"));

    private static final Pattern CONF_NAME = Pattern.compile("ucx\\.conf(?!.*\\.(?:j2|tpl|tmpl|erb)$).*");
    private static final Pattern CONF_LINE =
            Pattern.compile("(?i)(?:export\\h++)?UCX_|CPU.(?:vendor|model)|Product.name");
    private static final Pattern CONF_ONLY = Pattern.compile(
            "(?m)^(?:\\[[^\\s\\]][^\\]\\n]*+]\\h*+$|CPU (?:vendor|model)|Product name|;|UCX_\\w++\\h*+:)");
    private static final Pattern SHELL_ONLY = Pattern.compile(
            "(?mi)^\\h*+(?:export|setenv|declare|env)\\h|\\\\\\h*+$|^[^#\\n]*?\\S[\\h,=]UCX_[\\w{},]{1,80}+[= ]|^UCX_[\\w{},]++=\\S++\\h++[\\w./]|^UCX_\\w*+\\{");

    private final String description;

    FileKind(String description) {
        this.description = description;
    }

    /** The kind in words, to complete a sentence such as "read as ...". */
    public String description() {
        return description;
    }

    /** Tells a file's kind by its first line or its name, or else by a line that only one kind of file has. */
    public static FileKind of(String path, byte[] bytes) {
        String name = path.substring(path.lastIndexOf('/') + 1).toLowerCase(Locale.ROOT);
        String text = TypedText.decodeLoosely(bytes);
        if (CONF_NAME.matcher(name).matches()) {
            return CONF;
        }
        return first(FIRST_LINES, text)
                .or(() -> first(NAMES, name))
                .or(() -> first(TEXTS, text))
                .orElseGet(() -> assignments(name, text));
    }

    private static Optional<FileKind> first(List<Sign> signs, String text) {
        return signs.stream()
                .filter(sign -> sign.pattern().matcher(text).find())
                .map(Sign::kind)
                .findFirst();
    }

    private static FileKind assignments(String name, String text) {
        boolean shell = !name.endsWith(".conf")
                && !name.endsWith(".ini")
                && !CONF_ONLY.matcher(text).find()
                && SHELL_ONLY.matcher(text).find();
        return shell ? ENV : isMostlyUcx(text) ? CONF : OTHER;
    }

    /** Many programs have a .conf with sections and keys, so it takes UCX's own keys to make one a ucx.conf. */
    private static boolean isMostlyUcx(String text) {
        return text.lines()
                        .map(String::strip)
                        .filter(line -> !line.isEmpty() && "#;[`".indexOf(line.charAt(0)) < 0)
                        .mapToInt(line -> CONF_LINE.matcher(line).lookingAt() ? 1 : -1)
                        .sum()
                >= 0;
    }

    /** Where the text gives UCX variables values. What is wrong with the text as a whole goes to {@code notes}. */
    List<Mention> mentions(String file, String text, Notes notes) {
        return switch (this) {
            case ENV, SCRIPT -> ShellVariables.find(file, text, this, notes);
            case YAML -> YamlVariables.find(file, text, notes);
            case DOCKERFILE -> DockerfileVariables.find(file, text, notes);
            case LMOD -> ModuleVariables.inLua(file, text);
            case TCL -> ModuleVariables.inTcl(file, text);
            case MCA -> McaVariables.find(file, text, notes);
            case OTHER -> VisibleVariables.find(file, text);
            case CONF -> throw new IllegalStateException("lint and import each read a ucx.conf in their own way");
        };
    }
}
