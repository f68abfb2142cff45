package dev.belfry.model.effective;

import java.math.BigInteger;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The IP addresses or GIDs that start with the same {@code bits}. An IPv4-mapped GID counts as its IPv4 address. */
record Subnet(BigInteger prefix, int bits, int addressBits) {
    private static final Pattern IPV4 = Pattern.compile("(?:::ffff:)?((?:\\d{1,3}\\.){3}\\d{1,3})/(\\d{1,3})");
    private static final Pattern IPV6 = Pattern.compile("((?:\\p{XDigit}{0,4}:){2,8}\\p{XDigit}{0,4})/(\\d{1,3})");
    private static final int IPV6_GROUPS = 8;

    /** Such as {@code 10.1.0.0/16} or {@code fe80::/64}. Empty for any other text. */
    static Optional<Subnet> parse(String text) {
        Matcher ipv4 = IPV4.matcher(text);
        if (ipv4.matches()) {
            return Optional.of(of(Stream.of(ipv4.group(1).split("\\.")).map(Integer::parseInt), 2, ipv4.group(2)));
        }
        Matcher ipv6 = IPV6.matcher(text);
        if (!ipv6.matches()) {
            return Optional.empty();
        }
        int omitted = IPV6_GROUPS - (int) groups(ipv6.group(1)).count();
        String whole = ipv6.group(1).replace("::", ":" + "0:".repeat(Math.max(0, omitted)));
        return Optional.of(of(groups(whole).map(group -> Integer.parseInt(group, 16)), 4, ipv6.group(2)));
    }

    boolean contains(String gid) {
        return parse(gid + "/" + bits).filter(this::equals).isPresent();
    }

    private static Stream<String> groups(String ipv6) {
        return Stream.of(ipv6.split(":", -1)).filter(group -> !group.isEmpty());
    }

    private static Subnet of(Stream<Integer> parts, int hexDigitsEach, String length) {
        String hex = parts.map(("%0" + hexDigitsEach + "x")::formatted).collect(Collectors.joining());
        int addressBits = hex.length() * 4;
        int bits = Math.min(Integer.parseInt(length), addressBits);
        return new Subnet(new BigInteger("0" + hex, 16).shiftRight(addressBits - bits), bits, addressBits);
    }
}
