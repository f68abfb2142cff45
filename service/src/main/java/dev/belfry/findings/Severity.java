package dev.belfry.findings;

import dev.belfry.text.Word;

/** Errors stop an apply; warnings and infos travel with its result. */
public enum Severity implements Word {
    ERROR,
    WARNING,
    INFO
}
