package dev.belfry.runs.atomics;

import static java.util.Objects.requireNonNullElse;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.input.Requests;
import dev.belfry.common.text.LowerCaseEnum;
import dev.belfry.common.text.Text;
import java.math.BigInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One atomic with a caller's operands, on the run's own buffer. Operands are text, since JSON numbers lose bits past
 * 53, and are 0 unless given.
 *
 * @param offset of the target in the buffer
 * @param initial what the target holds beforehand
 */
record Operation(
        @Nullable Kind op,
        long offset,
        @Nullable String initial,
        @Nullable String compare,
        @Nullable String swap,
        @Nullable String add) {
    private static final int BUFFER_BYTES = 4096;
    private static final Pattern OPERAND = Pattern.compile("0[xX](\\p{XDigit}{1,16})|(-?[0-9]{1,20})");

    enum Kind implements LowerCaseEnum {
        COMPARE_SWAP,
        FETCH_ADD
    }

    /**
     * Returns this operation with its operands in hexadecimal. Throws a refusal if it is invalid, before anything is
     * posted.
     */
    Operation checked() {
        if (op == null) {
            throw Refusal.of(Finding.badValue("operation.op", "", LowerCaseEnum.all(Kind.class)));
        }
        Requests.within("operation.offset", offset, 0, BUFFER_BYTES - Long.BYTES);
        if (offset % Long.BYTES != 0) {
            long below = offset - offset % Long.BYTES;
            throw Refusal.of(Finding.error(
                            Code.MISALIGNED_ATOMIC,
                            "Offset %d is not 8-byte aligned. The responder would reject the atomic, and put the queue pair in error."
                                    .formatted(offset),
                            "Use offset %d or %d.".formatted(below, below + Long.BYTES))
                    .atKey("operation.offset"));
        }
        return new Operation(
                op,
                offset,
                operand("initial", initial, true),
                operand("compare", compare, op == Kind.COMPARE_SWAP),
                operand("swap", swap, op == Kind.COMPARE_SWAP),
                operand("add", add, op == Kind.FETCH_ADD));
    }

    private static String operand(String name, @Nullable String typed, boolean taken) {
        String key = "operation." + name;
        if (typed != null && !taken) {
            String fix = "compare_swap takes compare and swap, and fetch_add takes add.";
            throw Refusal.of(Finding.error(Code.BAD_VALUE, "This op takes no " + name + ".", fix)
                    .atKey(key));
        }
        String text = requireNonNullElse(typed, "0").strip();
        Matcher number = OPERAND.matcher(text);
        if (number.matches()) {
            BigInteger value = number.group(1) != null ? new BigInteger(number.group(1), 16) : new BigInteger(text);
            if (value.bitLength() <= (value.signum() < 0 ? Long.SIZE - 1 : Long.SIZE)) {
                return "0x" + Long.toHexString(value.longValue());
            }
        }
        String fix = "Give a 64-bit number, decimal or 0x hexadecimal.";
        throw Refusal.of(Finding.error(Code.BAD_VALUE, key + " cannot be " + Text.quote(text) + ".", fix)
                .atKey(key));
    }
}
