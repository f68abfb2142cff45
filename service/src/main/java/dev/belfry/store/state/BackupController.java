package dev.belfry.store.state;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.text.Text;
import dev.belfry.http.web.OneAtATime;
import io.swagger.v3.oas.annotations.Operation;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
class BackupController {
    private final OneAtATime oneAtATime = new OneAtATime();
    private final DatabaseFile database;

    BackupController(DatabaseFile database) {
        this.database = database;
    }

    @Operation(summary = "A consistent copy of the database, for belfry restore. It has no token in it")
    @PostMapping("/api/v1/backup")
    void make(HttpServletResponse response) throws IOException {
        try (FileChannel backup = oneAtATime.run(this::copy)) {
            response.setContentType("application/vnd.sqlite3");
            response.setContentLengthLong(backup.size());
            Channels.newInputStream(backup).transferTo(response.getOutputStream());
        }
    }

    /**
     * Copies the database to a temporary file, since the state directory's disk may be full. The file is deleted once
     * it is open, so a broken download leaves nothing behind.
     */
    private FileChannel copy() {
        try {
            Path file = Files.createTempFile("belfry-backup", ".db");
            try {
                database.backUp(file);
                return FileChannel.open(file);
            } finally {
                Files.delete(file);
            }
        } catch (IOException e) {
            throw Refusal.Kind.UNAVAILABLE.refusal(
                    Code.STATE_UNUSABLE,
                    "Cannot copy the history: " + Text.cause(e) + ".",
                    "Check that the service's temporary directory has room for a copy of " + database.path() + ".");
        }
    }
}
