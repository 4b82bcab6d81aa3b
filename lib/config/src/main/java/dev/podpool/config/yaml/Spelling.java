package dev.podpool.config.yaml;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;

/** Finds what a misspelt word was meant to be. */
public final class Spelling {
    private static final int MAX_COMPARED = 64;

    private Spelling() {}

    /** The nearest candidate, if it is near enough for a slip of the hand. */
    public static Optional<String> meant(String word, Collection<String> candidates) {
        return candidates.stream()
                .min(nearTo(word))
                .filter(nearest -> distance(word, nearest) <= Math.max(2, nearest.length() / 4));
    }

    public static List<String> nearestFirst(String word, Collection<String> candidates) {
        return candidates.stream().sorted(nearTo(word)).toList();
    }

    private static Comparator<String> nearTo(String word) {
        return Comparator.comparingInt(candidate -> distance(word, candidate));
    }

    /** Returns the Levenshtein distance, ignoring case. */
    private static int distance(String word, String candidate) {
        String typed = word.substring(0, Math.min(word.length(), MAX_COMPARED)).toLowerCase(Locale.ROOT);
        int[] row = IntStream.rangeClosed(0, candidate.length()).toArray();
        for (int i = 0; i < typed.length(); i++) {
            int diagonal = row[0]++;
            for (int j = 1; j < row.length; j++) {
                int replaced = diagonal + (typed.charAt(i) == candidate.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[candidate.length()];
    }
}
