package dev.belfry.node.conf;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.belfry.common.text.LowerCaseEnum;
import dev.belfry.model.effective.NodeFiles;
import dev.belfry.model.effective.Resolver;
import dev.belfry.model.effective.ThreadMode;
import dev.belfry.model.keys.UcxKey;
import dev.belfry.model.machine.Node;
import dev.belfry.model.machine.UcxInstallation;
import dev.belfry.model.settings.Settings;
import dev.belfry.model.settings.Slot;
import dev.belfry.model.ucxconf.Assignment;
import dev.belfry.model.ucxconf.ConfFile;
import dev.belfry.model.ucxconf.ManagedBlock;
import dev.belfry.model.ucxconf.UcxConfig;
import dev.belfry.model.ucxconf.Variable;
import dev.belfry.node.ucx.ConfFiles;
import dev.belfry.node.ucx.InstalledUcx;
import dev.belfry.store.publish.Place;
import dev.belfry.store.publish.PublishedFiles;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.springframework.stereotype.Component;

/** Reads the files that every job on this node reads, and makes resolvers that take them into account. */
@Component
public final class Resolvers {

    private final PublishedFiles published;
    private final Site site;
    private final InstalledUcx installed;

    Resolvers(PublishedFiles published, Site site, InstalledUcx installed) {
        this.published = published;
        this.site = site;
        this.installed = installed;
    }

    /** For the thread mode that the site has declared. */
    public Resolver of(Settings settings, Node node) {
        return of(settings, node, site.threadMode());
    }

    public Resolver of(Settings settings, Node node, ThreadMode threads) {
        return new Resolver(settings, files(node.ucx()), node, threads).besideBuildsReading(this::anyBuildReads);
    }

    private boolean anyBuildReads(String name) {
        return installed.builds().stream()
                .anyMatch(build -> build.current().dialect().keys().find(name).isPresent());
    }

    /** The last of Belfry's places that {@code ucx} reads by itself, or else {@code belfry.publish.file}. */
    public Place place(UcxInstallation ucx) {
        return published.places().all().stream()
                .max(Comparator.comparingInt(place -> ConfFiles.indexOf(ucx, place.conf())))
                .orElseThrow();
    }

    /** A published file that UCX does not find by itself comes last, as it does through UCX_CONFIG_DIR. */
    public NodeFiles files(UcxInstallation ucx) {
        List<String> own = ucx.files();
        Path conf = place(ucx).conf();
        int at = ConfFiles.indexOf(ucx, conf);
        return new NodeFiles(
                ConfFiles.readable(at < 0 ? own : own.subList(0, at)).stream()
                        .map(this::withoutRepeatedBlock)
                        .toList(),
                ConfFiles.readable(List.of(conf.toString())).stream()
                        .findFirst()
                        .orElse(null),
                ConfFiles.readable(at < 0 ? List.of() : own.subList(at + 1, own.size())));
    }

    /** Where UCX reads two of Belfry's places, the later block repeats the earlier, and an apply replaces both. */
    private ConfFile withoutRepeatedBlock(ConfFile file) {
        return published.paths().contains(Path.of(file.path()))
                ? new ConfFile(file.path(), ManagedBlock.without(file.bytes()))
                : file;
    }

    /**
     * The copy of {@code draft} to show UCX. A UCX that reads the published file by itself also reads the block that is
     * about to go, so each name that is being removed is set to the value that it will fall back to.
     */
    public byte[] staged(byte[] draft, UcxInstallation ucx, UcxConfig next) {
        if (ConfFiles.indexOf(ucx, place(ucx).conf()) < 0) {
            return draft;
        }
        UcxConfig now = files(ucx).asTheyAre(ucx);
        StringBuilder staged = new StringBuilder(new String(draft, ISO_8859_1));
        // A section of their own keeps the added lines clear of any filter at the end of the site's.
        staged.append("\n[Staged by Belfry]\n");
        // The staged copy outranks all of UCX's own files. So the lines of files that outrank the published one are
        // repeated here, to win as they will for jobs.
        List<String> later = files(ucx).after().stream().map(ConfFile::path).toList();
        next.assignments().stream()
                .filter(line -> line.file() != null
                        && later.contains(line.file())
                        && line.name().startsWith("UCX_"))
                .forEach(line -> staged.append(line.name() + "=" + line.value() + "\n"));
        for (Slot slot : Slot.ALL) {
            if (now.get(slot.variable()).isPresent()
                    && next.get(slot.variable()).isEmpty()) {
                String inherited = Optional.ofNullable(slot.transport())
                        .flatMap(transport -> next.mode(transport, slot.key()))
                        .map(LowerCaseEnum::word)
                        .orElse("auto");
                staged.append(slot.variable()).append('=').append(inherited).append('\n');
            }
        }
        successors(now, next).forEach((name, value) -> staged.append(name + "=" + value + "\n"));
        return staged.toString().getBytes(ISO_8859_1);
    }

    /** The same for the other keys. The keys that inherit a name can have different defaults, so each is given its own. */
    private static Map<String, String> successors(UcxConfig now, UcxConfig next) {
        Map<String, String> values = new TreeMap<>();
        for (Assignment old : now.assignments()) {
            Assignment line = next.get(old.name()).orElse(null);
            if (line != null
                    && line.origin() == Assignment.Origin.FILE
                    && !line.value().equals(old.value())) {
                values.put(line.name(), line.value());
            } else if (line == null && Variable.named(old.name()).isEmpty()) {
                for (UcxKey key : next.dialect().keys().readers(old.name())) {
                    String value = next.deciding(key).map(Assignment::value).orElse(key.byDefault());
                    if (value != null
                            && !values.computeIfAbsent(old.name(), name -> value)
                                    .equals(value)) {
                        values.put(key.name(), value);
                    }
                }
            }
        }
        return values;
    }
}
