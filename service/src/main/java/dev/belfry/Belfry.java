package dev.belfry;

import dev.belfry.serve.BelfryService;
import java.util.Arrays;

/** Chooses which program the arguments ask for. */
public final class Belfry {
    private Belfry() {}

    public static void main(String[] arguments) {
        int status = BelfryService.serve(Arrays.copyOfRange(arguments, 1, arguments.length));
        if (status != 0) {
            System.exit(status);
        }
    }
}
