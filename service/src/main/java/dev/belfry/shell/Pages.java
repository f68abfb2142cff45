package dev.belfry.shell;

import java.util.List;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;

/** One page of a list, chosen by {@link Params#LIMIT} and {@link Params#BEFORE}. */
final class Pages {
    private Pages() {}

    static <T> void list(Call call, String command, String path, Class<T> type, Function<List<T>, Table> view) {
        Output out = call.out();
        Reply reply = call.client().get(Client.route(path, call.fields(List.of(Params.LIMIT, Params.BEFORE))));
        JsonNode next = reply.echo(out, JsonNode.class).path("nextBefore");
        List<T> items = reply.list("items", type);
        if (items.isEmpty()) {
            out.line("There are no " + path.substring(1) + ".");
        } else {
            out.table(view.apply(items));
        }
        if (next.isNumber()) {
            out.line(Style.FAINT.of("Older ones: belfry " + command + " --before " + next.asLong()));
        }
    }
}
