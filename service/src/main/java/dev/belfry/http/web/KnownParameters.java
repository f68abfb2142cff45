package dev.belfry.http.web;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.lang.reflect.Parameter;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.HandlerInterceptor;

/**
 * Refuses an unknown or empty query parameter. Spring would ignore {@code ?dryrun=plan} and {@code ?dryRun=}, and the
 * settings would then be published.
 */
final class KnownParameters implements HandlerInterceptor {
    @Override
    public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler) {
        if (handler instanceof HandlerMethod route) {
            Map<String, Class<?>> known = new LinkedHashMap<>();
            for (Parameter parameter : route.getMethod().getParameters()) {
                if (parameter.isAnnotationPresent(ParameterObject.class)) {
                    Stream.of(parameter.getType().getRecordComponents())
                            .forEach(field -> known.put(field.getName(), field.getType()));
                } else if (parameter.isAnnotationPresent(RequestParam.class)) {
                    known.put(parameter.getName(), parameter.getType());
                }
            }
            request.getParameterMap().forEach((name, values) -> check(name, values, known));
        }
        return true;
    }

    private static void check(String name, String[] values, Map<String, Class<?>> known) {
        if (!known.containsKey(name)) {
            throw unreadable(Finding.unknownKey(name, known.keySet()));
        } else if (values.length > 1) {
            throw unreadable(Finding.error(Code.BAD_VALUE, name + " is given more than once.", "Keep one."));
        } else if (values[0].isBlank() && known.get(name) != String.class) {
            throw unreadable(Finding.error(Code.BAD_VALUE, name + " has no value.", "Give it one, or leave it out."));
        }
    }

    private static Refusal unreadable(Finding finding) {
        return new Refusal(Refusal.Kind.UNREADABLE, finding);
    }
}
