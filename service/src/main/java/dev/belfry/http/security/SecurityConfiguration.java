package dev.belfry.http.security;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.http.web.Problem;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.HttpHeaders;
import org.springframework.security.authentication.AuthenticationManager;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configurers.AbstractHttpConfigurer;
import org.springframework.security.config.http.SessionCreationPolicy;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.authentication.AnonymousAuthenticationFilter;
import org.springframework.security.web.servlet.util.matcher.PathPatternRequestMatcher;
import org.springframework.security.web.util.matcher.RequestMatcher;

/** Who may call what. A route that is not named here is the admin's alone, unless it is a GET. */
@Configuration(proxyBeanMethods = false)
class SecurityConfiguration {
    private static final RequestMatcher SCRAPE = PathPatternRequestMatcher.pathPattern("/actuator/prometheus");

    @Bean
    SecurityFilterChain filterChain(HttpSecurity http, Tokens tokens, SecurityProperties properties) {
        return http.csrf(AbstractHttpConfigurer::disable)
                .logout(AbstractHttpConfigurer::disable)
                .requestCache(AbstractHttpConfigurer::disable)
                .sessionManagement(sessions -> sessions.sessionCreationPolicy(SessionCreationPolicy.STATELESS))
                .addFilterBefore(new TokenFilter(tokens), AnonymousAuthenticationFilter.class)
                .addFilterAfter(new Throttle(SCRAPE), TokenFilter.class)
                .authorizeHttpRequests(routes -> {
                    routes.dispatcherTypeMatchers(DispatcherType.ERROR).permitAll();
                    routes.requestMatchers("/actuator/health/**").permitAll();
                    if (properties.publicScrape()) {
                        routes.requestMatchers(SCRAPE).permitAll();
                    }
                    routes.requestMatchers(SecurityConfiguration::changesNothing)
                            .authenticated();
                    routes.anyRequest().hasAuthority(Role.ADMIN.word());
                })
                .exceptionHandling(errors -> errors.authenticationEntryPoint(
                                (request, response, e) -> challenge(request, response))
                        .accessDeniedHandler((request, response, e) -> forbid(response)))
                .build();
    }

    /** Refuses every password. Without this bean, Spring Boot makes up a user and logs its password. */
    @Bean
    AuthenticationManager noPasswords() {
        return authentication -> {
            throw new org.springframework.security.authentication.ProviderNotFoundException("only tokens are accepted");
        };
    }

    private static boolean changesNothing(HttpServletRequest request) {
        String path = request.getRequestURI();
        return switch (request.getMethod()) {
            case "GET", "HEAD" -> true;
            case "POST" -> path.equals("/api/v1/explain") || path.equals("/api/v1/chains/check");
            case "PUT", "PATCH" ->
                path.equals("/api/v1/config")
                        && Arrays.equals(request.getParameterValues("dryRun"), new String[] {"plan"});
            default -> false;
        };
    }

    private static void challenge(HttpServletRequest request, HttpServletResponse response) throws IOException {
        response.setHeader(
                HttpHeaders.WWW_AUTHENTICATE,
                (TokenFilter.isDocumentation(request) ? "Basic" : "Bearer") + " realm=\"Belfry\"");
        Finding finding = Finding.error(
                Code.UNAUTHORIZED,
                "The request has no token, or a wrong one.",
                "Send Authorization: Bearer with the contents of admin.token or reader.token in the state directory.");
        Problem.of(401, List.of(finding)).send(response);
    }

    private static void forbid(HttpServletResponse response) throws IOException {
        Finding finding = Finding.error(
                Code.FORBIDDEN, "The reader's token changes nothing and starts no run.", "Use admin.token.");
        Problem.of(403, List.of(finding)).send(response);
    }
}
