package dev.belfry.model.lint;

import java.util.Arrays;
import java.util.stream.IntStream;

/** The line numbers of the offsets in one text. */
final class Lines {
    private final int[] newlines;

    Lines(String text) {
        newlines = IntStream.range(0, text.length())
                .filter(at -> text.charAt(at) == '\n')
                .toArray();
    }

    int at(int offset) {
        int index = Arrays.binarySearch(newlines, offset);
        return index < 0 ? -index : index + 1;
    }
}
