package org.fairlot.yarn;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.UUID;
import java.util.regex.Pattern;

/** Spells YARN's names, which may be any text, in a way that Fairlot's unquoted syntax accepts. */
final class Names {
    private static final Pattern PLAIN = Pattern.compile("[A-Za-z][\\w.-]{0,63}");

    private Names() {}

    /** The name itself if it is plain, and otherwise a digest, which no plain name can equal. */
    static String of(String name) {
        return PLAIN.matcher(name).matches() ? name : "_" + UUID.nameUUIDFromBytes(name.getBytes(UTF_8));
    }

    /** The name of a node attribute. Its slash keeps it apart from {@code rack} and {@code partition}. */
    static String ofAttribute(String prefix, String name) {
        // Fairlot gives YARN's default prefix a meaning of its own, which the leading mark turns off.
        return "@" + of(prefix) + "/" + of(name);
    }
}
