package dev.belfry.security;

import dev.belfry.text.Word;

/** Each role has one token, in {@code STATE/ROLE.token}. */
public enum Role implements Word {
    ADMIN,
    /** Changes nothing and starts no run. */
    READER;

    public String fileName() {
        return word() + ".token";
    }
}
