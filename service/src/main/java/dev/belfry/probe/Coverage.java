package dev.belfry.probe;

import dev.belfry.text.Word;

/** How much a doorbell probe covers; docs/probe.md has the lists. */
public enum Coverage implements Word {
    QUICK,
    FULL
}
