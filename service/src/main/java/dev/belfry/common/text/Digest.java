package dev.belfry.common.text;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

public final class Digest {
    private Digest() {}

    /** The first 16 hex digits of the SHA-256 of {@code bytes}. */
    public static String of(byte[] bytes) {
        return sha256(bytes).substring(0, 16);
    }

    /** The whole hash, as sha256sum prints it. */
    public static String sha256(byte[] bytes) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("every JDK has SHA-256", e);
        }
    }
}
