package dev.belfry.revisions;

import dev.belfry.text.Word;

/** How much proof an apply asks for. */
public enum Verify implements Word {
    NONE,
    QUICK,
    FULL
}
