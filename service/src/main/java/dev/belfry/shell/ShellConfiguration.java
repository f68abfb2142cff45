package dev.belfry.shell;

import dev.belfry.common.text.LowerCaseEnum;
import dev.belfry.model.ucxconf.UcxVersion;
import dev.belfry.shell.admin.BackupCommands;
import dev.belfry.shell.admin.CompareCommand;
import dev.belfry.shell.admin.FleetStatusCommand;
import dev.belfry.shell.admin.HelpCommands;
import dev.belfry.shell.admin.ServiceCommands;
import dev.belfry.shell.command.Groups;
import dev.belfry.shell.command.Session;
import dev.belfry.shell.jobs.ExecCommand;
import dev.belfry.shell.jobs.ExplainCommand;
import dev.belfry.shell.jobs.LintCommand;
import dev.belfry.shell.jobs.TryCommand;
import dev.belfry.shell.node.CxlCommand;
import dev.belfry.shell.node.DevicesCommand;
import dev.belfry.shell.node.HealthCommands;
import dev.belfry.shell.node.VerdictCommands;
import dev.belfry.shell.parsing.DeclaredCommand;
import dev.belfry.shell.parsing.StrictParser;
import dev.belfry.shell.runs.AtomicsCommand;
import dev.belfry.shell.runs.DoorbellCommands;
import dev.belfry.shell.runs.OrderingCommands;
import dev.belfry.shell.runs.PeerCommand;
import dev.belfry.shell.runs.RunCommands;
import dev.belfry.shell.runs.TuneCommand;
import dev.belfry.shell.settings.ConfigCommands;
import dev.belfry.shell.settings.EditCommands;
import dev.belfry.shell.settings.HistoryCommands;
import dev.belfry.shell.settings.KeyCompletion;
import dev.belfry.shell.settings.KeysCommand;
import dev.belfry.shell.settings.UnpublishCommand;
import java.lang.reflect.Method;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.convert.ConversionService;
import org.springframework.core.convert.converter.Converter;
import org.springframework.core.convert.converter.ConverterFactory;
import org.springframework.core.convert.support.ConfigurableConversionService;
import org.springframework.core.convert.support.DefaultConversionService;
import org.springframework.shell.core.command.AbstractCommand;
import org.springframework.shell.core.command.CommandRegistry;
import org.springframework.shell.core.command.annotation.Command;
import org.springframework.shell.core.command.annotation.CommandGroup;
import org.springframework.shell.core.command.annotation.support.CommandFactoryBean;
import org.springframework.shell.core.command.availability.Availability;
import org.springframework.shell.core.command.availability.AvailabilityProvider;

/** The shell's application context. A new class of commands is added to the list here. */
@Configuration(proxyBeanMethods = false)
@Import({
    HealthCommands.class,
    VerdictCommands.class,
    DevicesCommand.class,
    CxlCommand.class,
    ConfigCommands.class,
    EditCommands.class,
    KeysCommand.class,
    KeyCompletion.class,
    HistoryCommands.class,
    UnpublishCommand.class,
    TryCommand.class,
    ExplainCommand.class,
    LintCommand.class,
    ExecCommand.class,
    DoorbellCommands.class,
    PeerCommand.class,
    TuneCommand.class,
    AtomicsCommand.class,
    OrderingCommands.class,
    RunCommands.class,
    ServiceCommands.class,
    BackupCommands.class,
    FleetStatusCommand.class,
    CompareCommand.class,
    HelpCommands.class
})
class ShellConfiguration {
    /**
     * Registers each {@link Command} method as Spring Shell's auto-configuration does. {@code EnableCommand} would
     * add a {@code script} command, whose lines would not go through {@link StrictParser}.
     */
    @Bean
    CommandRegistry commandRegistry(ApplicationContext context, Session session) {
        CommandRegistry registry = new CommandRegistry();
        for (Object group : context.getBeansWithAnnotation(CommandGroup.class).values()) {
            for (Method method : group.getClass().getDeclaredMethods()) {
                if (method.isAnnotationPresent(Command.class)) {
                    CommandFactoryBean factory = new CommandFactoryBean(method);
                    factory.setApplicationContext(context);
                    registry.registerCommand(
                            new DeclaredCommand((AbstractCommand) factory.getObject(), method, registry, session));
                }
            }
        }
        return registry;
    }

    @Bean
    StrictParser commandParser(CommandRegistry registry, ConversionService conversions, Session session) {
        return new StrictParser(registry, conversions, session);
    }

    /** Spring Shell passes an argument that was left out as empty text, which these converters turn into null. */
    @Bean
    @SuppressWarnings("NullAway") // a Converter may return null, which NullAway cannot see from a lambda
    ConfigurableConversionService conversionService() {
        DefaultConversionService conversions = new DefaultConversionService();
        conversions.addConverter(String.class, Path.class, typed -> typed.isEmpty() ? null : Path.of(typed));
        conversions.addConverter(String.class, UcxVersion.class, UcxVersion::typed);
        conversions.addConverterFactory(new ConverterFactory<String, LowerCaseEnum>() {
            @Override
            public <E extends LowerCaseEnum> Converter<String, @Nullable E> getConverter(Class<E> type) {
                return typed -> LowerCaseEnum.find(type, typed).orElse(null);
            }
        });
        return conversions;
    }

    /**
     * Marks commands such as {@code serve} as unavailable here. The launcher or {@code main} starts them in place of
     * the shell, which declares them only so that help lists them.
     */
    @Bean(Groups.OWN_PROGRAM)
    AvailabilityProvider ownProgram() {
        return () -> Availability.unavailable("is a program of its own");
    }
}
