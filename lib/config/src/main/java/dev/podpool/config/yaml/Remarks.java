package dev.podpool.config.yaml;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Collects remarks, so that reading goes on after a mistake. One that an alias repeats is kept once. */
public final class Remarks {
    private static final int MAX_REMARKS = 1_000;
    private static final int MAX_QUOTED = 80;

    private final Set<Remark> errors = new LinkedHashSet<>();
    private final Set<Remark> notes = new LinkedHashSet<>();

    public void error(SourceLine place, String message) {
        add(errors, place, message);
    }

    public void note(SourceLine place, String message) {
        add(notes, place, message);
    }

    public List<Remark> errors() {
        return errors.stream().sorted(Remark.BY_PLACE).toList();
    }

    public List<Remark> notes() {
        return notes.stream().sorted(Remark.BY_PLACE).toList();
    }

    /** Whether further errors would go unlisted, so that none is worth the work of describing. */
    boolean full() {
        return errors.size() > MAX_REMARKS;
    }

    /** A user's text as part of a message: in quotes, short, and on one line. */
    public static String quote(String text) {
        String shown = text.length() > MAX_QUOTED ? text.substring(0, MAX_QUOTED) + "..." : text;
        return '"' + shown.replaceAll("[\\p{Cc}\\p{Cf}\\p{Z}&&[^ ]]", "\uFFFD") + '"';
    }

    private static void add(Set<Remark> remarks, SourceLine place, String message) {
        if (remarks.size() < MAX_REMARKS) {
            remarks.add(new Remark(place, message));
        } else if (remarks.size() == MAX_REMARKS) {
            remarks.add(new Remark(place, "only the first " + MAX_REMARKS + " are listed"));
        }
    }
}
