package dev.belfry.http.security;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.http.web.Problem;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.web.util.matcher.RequestMatcher;
import org.springframework.web.filter.OncePerRequestFilter;

/**
 * Bounds the memory that scrapes take, since each holds its whole answer until that is read, and the CPU that callers
 * with no token take. Scrapes with a token have a separate limit, which callers with no token cannot use up.
 */
final class Throttle extends OncePerRequestFilter {
    private static final int SCRAPES_MAX = 2;
    private static final int SCRAPES_WAITING_MAX = 16;
    private static final int SCRAPE_WAIT_S = 5;
    private static final int TOKENLESS_MAX = 2;
    private static final Finding BUSY = Finding.error(
            Code.BUSY, "Other scrapes are ahead of this one.", "Try again shortly, or scrape with reader.token.");

    private final Semaphore scrapesWithToken = new Semaphore(SCRAPES_MAX, true);
    private final Semaphore tokenlessScrapes = new Semaphore(SCRAPES_MAX, true);
    private final Semaphore tokenless = new Semaphore(TOKENLESS_MAX, true);
    private final RequestMatcher scrape;

    Throttle(RequestMatcher scrape) {
        this.scrape = scrape;
    }

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws ServletException, IOException {
        boolean hasToken = SecurityContextHolder.getContext().getAuthentication() != null;
        Semaphore scrapes = hasToken ? scrapesWithToken : tokenlessScrapes;
        if (!scrape.matches(request)) {
            if (hasToken) {
                chain.doFilter(request, response);
            } else {
                tokenless.acquireUninterruptibly();
                thenRelease(tokenless, chain, request, response);
            }
        } else if (enter(scrapes)) {
            thenRelease(scrapes, chain, request, response);
        } else {
            tokenless.acquireUninterruptibly();
            Problem busy = Problem.of(Refusal.Kind.BUSY.status(), List.of(BUSY));
            thenRelease(tokenless, (in, out) -> busy.send(response), request, response);
        }
    }

    private static boolean enter(Semaphore scrapes) {
        try {
            return scrapes.getQueueLength() < SCRAPES_WAITING_MAX
                    && scrapes.tryAcquire(SCRAPE_WAIT_S, TimeUnit.SECONDS);
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    private static void thenRelease(
            Semaphore place, FilterChain answer, HttpServletRequest request, HttpServletResponse response)
            throws ServletException, IOException {
        try {
            answer.doFilter(request, response);
        } finally {
            place.release();
        }
    }
}
