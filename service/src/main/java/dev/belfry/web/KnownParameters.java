package dev.belfry.web;

import dev.belfry.findings.Finding;
import dev.belfry.findings.Refusal;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.stream.Stream;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.HandlerInterceptor;

/** Refuses a query parameter that a route does not have: ignoring {@code ?dryrun=plan} would apply for real. */
final class KnownParameters implements HandlerInterceptor {
    @Override
    public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler) {
        if (handler instanceof HandlerMethod route) {
            List<String> known = Stream.of(route.getMethod().getParameters())
                    .flatMap(KnownParameters::names)
                    .toList();
            request.getParameterMap().forEach((name, values) -> {
                if (!known.contains(name)) {
                    throw new Refusal(Refusal.Kind.UNREADABLE, Finding.unknownKey(name, known));
                } else if (values.length > 1) {
                    throw new Refusal(
                            Refusal.Kind.UNREADABLE,
                            Finding.error("bad_value", name + " is given more than once.", "Keep one."));
                }
            });
        }
        return true;
    }

    private static Stream<String> names(java.lang.reflect.Parameter parameter) {
        if (parameter.isAnnotationPresent(ParameterObject.class)) {
            return Stream.of(parameter.getType().getRecordComponents()).map(RecordComponent::getName);
        }
        return parameter.isAnnotationPresent(RequestParam.class) ? Stream.of(parameter.getName()) : Stream.empty();
    }
}
