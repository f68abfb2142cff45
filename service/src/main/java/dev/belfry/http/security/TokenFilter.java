package dev.belfry.http.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Base64;
import java.util.Optional;
import org.springframework.http.HttpHeaders;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.core.authority.AuthorityUtils;
import org.springframework.security.core.context.SecurityContext;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.web.filter.OncePerRequestFilter;

/** Authenticates a request by its token. The caller's name is the token's role: admin or reader. */
final class TokenFilter extends OncePerRequestFilter {
    private final Tokens tokens;

    TokenFilter(Tokens tokens) {
        this.tokens = tokens;
    }

    /**
     * A browser cannot send a bearer token for a page, so the API's description also takes one as a Basic password.
     * Nothing else does, because a browser would repeat that password on requests that other sites forge.
     */
    static boolean isDocumentation(HttpServletRequest request) {
        String path = request.getRequestURI();
        return request.getMethod().equals("GET") && (path.startsWith("/swagger-ui") || path.startsWith("/v3/api-docs"));
    }

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws ServletException, IOException {
        tokens.roleOfBearer(request.getHeader(HttpHeaders.AUTHORIZATION))
                .or(() -> password(request).flatMap(tokens::roleOf))
                .ifPresent(role -> {
                    SecurityContext context = SecurityContextHolder.createEmptyContext();
                    context.setAuthentication(UsernamePasswordAuthenticationToken.authenticated(
                            role.word(), null, AuthorityUtils.createAuthorityList(role.word())));
                    SecurityContextHolder.setContext(context);
                });
        chain.doFilter(request, response);
    }

    private static Optional<String> password(HttpServletRequest request) {
        String[] header = requireNonNullElse(request.getHeader(HttpHeaders.AUTHORIZATION), "")
                .split(" +", 2);
        if (header.length == 2 && header[0].equalsIgnoreCase("Basic") && isDocumentation(request)) {
            try {
                String pair = new String(Base64.getDecoder().decode(header[1]), UTF_8);
                return Optional.of(pair.substring(pair.indexOf(':') + 1));
            } catch (IllegalArgumentException notBase64) {
                return Optional.empty();
            }
        }
        return Optional.empty();
    }
}
