package dev.belfry.shell.admin;

import dev.belfry.http.security.Role;
import dev.belfry.shell.client.Reply;
import dev.belfry.shell.command.Call;
import dev.belfry.shell.command.Groups;
import dev.belfry.shell.command.Rest;
import jakarta.validation.constraints.NotNull;
import org.springframework.shell.core.command.CommandContext;
import org.springframework.shell.core.command.annotation.Argument;
import org.springframework.shell.core.command.annotation.Arguments;
import org.springframework.shell.core.command.annotation.Command;
import org.springframework.shell.core.command.annotation.CommandGroup;
import tools.jackson.databind.JsonNode;

@CommandGroup(name = Groups.ADMIN)
public final class ServiceCommands {
    @Command(
            name = "serve",
            description = "Run the service",
            help = "serve --simulate",
            availabilityProvider = Groups.OWN_PROGRAM)
    void serve(
            @Arguments @Rest(name = "ARGUMENT...", description = "belfry serve --help lists them")
                    String[] arguments) {}

    @Command(
            name = "controller",
            description = "Run the Kubernetes rollout controller",
            help = "controller --kubeconfig admin.conf",
            availabilityProvider = Groups.OWN_PROGRAM)
    void controller(
            @Arguments @Rest(name = "ARGUMENT...", description = "belfry controller --help lists them")
                    String[] arguments) {}

    @Command(
            name = "token rotate",
            description = "Replace a token, and print the new one",
            help = "token rotate reader")
    void tokenRotate(CommandContext context, @Argument(index = 0, description = "whose token") @NotNull Role role) {
        Call call = Call.of(context);
        Reply rotated = call.client().post("/tokens/" + role.word() + "/rotate", new byte[0]);
        call.out().line(rotated.echo(call.out(), JsonNode.class).path("token").asString());
        call.out().errors().line("The old token no longer works. The service's " + role.fileName() + " has this one.");
    }
}
