package dev.belfry.fleet.resources;

/** A number of nodes, written as a number or a percentage. */
public final class Quota {
    private Quota() {}

    /** A percentage rounds down. */
    public static int of(String quota, int nodes) {
        long number = Long.parseLong(quota.replace("%", ""));
        return (int) (quota.endsWith("%") ? nodes * number / 100 : number);
    }
}
