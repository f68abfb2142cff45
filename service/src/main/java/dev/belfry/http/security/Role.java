package dev.belfry.http.security;

import dev.belfry.common.text.LowerCaseEnum;

/** Each role has one token, in {@code STATE/ROLE.token}. */
public enum Role implements LowerCaseEnum {
    ADMIN,
    /** A reader may change nothing, and may start no run. */
    READER;

    public String fileName() {
        return word() + ".token";
    }
}
