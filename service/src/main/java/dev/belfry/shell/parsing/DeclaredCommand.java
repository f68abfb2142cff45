package dev.belfry.shell.parsing;

import dev.belfry.shell.command.Call;
import dev.belfry.shell.command.Session;
import dev.belfry.shell.exit.Exit;
import dev.belfry.shell.exit.Failure;
import jakarta.validation.ConstraintViolation;
import jakarta.validation.Path.ParameterNode;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.shell.core.ParameterValidationException;
import org.springframework.shell.core.command.AbstractCommand;
import org.springframework.shell.core.command.CommandContext;
import org.springframework.shell.core.command.CommandOption;
import org.springframework.shell.core.command.CommandRegistry;
import org.springframework.shell.core.command.ExitStatus;
import org.springframework.util.ReflectionUtils;

/**
 * Wraps the command that Spring Shell made from an annotated method. It adds the {@code --json} option that all
 * commands share, completion of values, and failures printed as findings. Spring Shell's
 * {@code ExitStatusExceptionMapper} cannot print those: it is given neither the options nor the streams, and it never
 * sees a violated constraint.
 */
public final class DeclaredCommand extends AbstractCommand {
    private static final CommandOption JSON =
            CommandOption.with().longName("json").type(boolean.class).build();

    private final AbstractCommand annotated;
    private final Method method;
    private final Session session;
    private final List<Input> inputs;

    public DeclaredCommand(AbstractCommand annotated, Method method, CommandRegistry registry, Session session) {
        super(annotated.getName(), annotated.getDescription(), annotated.getGroup(), annotated.getHelp());
        this.annotated = annotated;
        this.method = method;
        this.session = session;
        inputs = Stream.of(method.getParameters())
                .flatMap(parameter -> Input.of(parameter).stream())
                .toList();
        setAliases(annotated.getAliases());
        setAvailabilityProvider(annotated.getAvailabilityProvider());
        setOptions(
                Stream.concat(annotated.getOptions().stream(), Stream.of(JSON)).toList());
        setCompletionProvider(new ValueCompletion(this, annotated.getCompletionProvider(), registry));
    }

    /** The options and arguments that the command's method declares, in their order. */
    public List<Input> inputs() {
        return inputs;
    }

    /** The command's synopsis, such as {@code history diff [OPTION]... FROM [TO]}. */
    public String usage() {
        return Stream.of(
                        Stream.of(getName()),
                        options().stream().filter(Input::required).map(Input::spelling),
                        Stream.of("[OPTION]..."),
                        arguments().stream().map(each -> each.required() ? each.name() : "[" + each.name() + "]"))
                .flatMap(words -> words)
                .collect(Collectors.joining(" "));
    }

    /** The command's options, with the {@code --json} that every command takes. */
    public List<Input> options() {
        return Stream.concat(inputs.stream().filter(Input::isOption), Stream.of(Input.JSON))
                .toList();
    }

    public List<Input> arguments() {
        return inputs.stream().filter(input -> !input.isOption()).toList();
    }

    @Override
    public ExitStatus doExecute(CommandContext context) {
        int status = Call.run(session, context, this::invoke);
        return status == Exit.OK ? ExitStatus.OK : new ExitStatus(status, "failed");
    }

    private void invoke(CommandContext context) {
        try {
            annotated.doExecute(context);
        } catch (ParameterValidationException invalid) {
            throw usage(invalid.getConstraintViolations().stream()
                    .min(Comparator.comparing(DeclaredCommand::parameterIndex))
                    .orElseThrow());
        } catch (InvocationTargetException thrown) {
            ReflectionUtils.handleInvocationTargetException(thrown);
        } catch (Exception e) {
            ReflectionUtils.rethrowRuntimeException(e);
        }
    }

    private Failure usage(ConstraintViolation<?> violation) {
        Input input =
                Input.of(method.getParameters()[parameterIndex(violation)]).orElseThrow();
        return violation.getInvalidValue() instanceof Number number
                ? Failure.usage(input.name() + " cannot be " + number + ".", "It " + violation.getMessage() + ".")
                : Failure.usage(
                        getName() + " needs " + input.name().replace("...", "") + ".",
                        "That is: " + input.description() + ".");
    }

    private static int parameterIndex(ConstraintViolation<?> violation) {
        List<jakarta.validation.Path.Node> path = new ArrayList<>();
        violation.getPropertyPath().forEach(path::add);
        return path.get(1).as(ParameterNode.class).getParameterIndex();
    }
}
