package org.fairlot.yarn;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.UUID;

/** Spells YARN's names, which may be any text, in a way that Fairlot's unquoted syntax accepts. */
final class Names {
    private static final int LONGEST_PLAIN = 64;

    private Names() {}

    /** The name itself if it is plain, and otherwise a digest, which no plain name can equal. */
    static String of(String name) {
        return isPlain(name) ? name : "_" + UUID.nameUUIDFromBytes(name.getBytes(UTF_8));
    }

    static List<String> ofEach(Collection<String> names) {
        List<String> spelt = new ArrayList<>(names);
        spelt.replaceAll(Names::of);
        return spelt;
    }

    /** The name of a node attribute. Its slash keeps it apart from {@code rack} and {@code partition}. */
    static String ofAttribute(String prefix, String name) {
        // Fairlot gives YARN's default prefix a meaning of its own, which the leading mark turns off.
        return "@" + of(prefix) + "/" + of(name);
    }

    private static boolean isPlain(String name) {
        for (int at = 0; at < name.length(); at++) {
            char next = name.charAt(at);
            boolean isLetter = next >= 'a' && next <= 'z' || next >= 'A' && next <= 'Z';
            if (!isLetter && (at == 0 || "0123456789_.-".indexOf(next) < 0)) {
                return false;
            }
        }
        return !name.isEmpty() && name.length() <= LONGEST_PLAIN;
    }
}
