package dev.belfry.model.verdict;

import dev.belfry.common.text.LowerCaseEnum;

/** How much a doorbell probe covers; docs/contributing/probe.md has the lists. */
public enum Coverage implements LowerCaseEnum {
    QUICK,
    FULL
}
