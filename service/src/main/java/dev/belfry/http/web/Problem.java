package dev.belfry.http.web;

import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.text.Json;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;

/** An RFC 9457 problem, with the findings that explain it. */
public record Problem(String type, String title, int status, String detail, List<Finding> findings) {
    private static final String RETRY_AFTER_SECONDS = "2";

    public static Problem of(int status, List<Finding> findings) {
        return new Problem(
                "about:blank",
                HttpStatus.valueOf(status).getReasonPhrase(),
                status,
                findings.get(0).message(),
                findings);
    }

    /** Writes the problem as JSON whatever the Accept header says, so that the caller always learns of the error. */
    public void send(HttpServletResponse response) throws IOException {
        response.setStatus(status);
        response.setContentType(MediaType.APPLICATION_PROBLEM_JSON_VALUE);
        if (status == Refusal.Kind.BUSY.status() || status == Refusal.Kind.UNAVAILABLE.status()) {
            response.setHeader(HttpHeaders.RETRY_AFTER, RETRY_AFTER_SECONDS);
        }
        response.getOutputStream().write(Json.MAPPER.writeValueAsBytes(this));
    }
}
