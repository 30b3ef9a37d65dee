package org.fairlot;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** Remembers the strings of encoded roles, so that reading one again makes no garbage. */
final class RoleNames {
    private static final int KEPT = 1 << 16;

    private final Map<Text, String> names = new HashMap<>();
    private final Text probe = new Text();

    /** The text at the reply's position. */
    String read(Decoder reply) {
        int start = reply.position();
        String name = names.get(probe.set(reply.words(), start, reply.afterText(start)));
        return name == null ? remember(reply) : name;
    }

    private String remember(Decoder reply) {
        if (names.size() == KEPT) {
            names.clear();
        }
        long[] words = Arrays.copyOfRange(probe.words, probe.start, probe.end);
        String name = reply.text();
        names.put(new Text().set(words, 0, words.length), name);
        return name;
    }

    /** A few words of an array, as a key. */
    private static final class Text {
        private long[] words;
        private int start;
        private int end;

        Text set(long[] words, int start, int end) {
            this.words = words;
            this.start = start;
            this.end = end;
            return this;
        }

        @Override
        public boolean equals(Object other) {
            Text text = (Text) other;
            return Arrays.equals(words, start, end, text.words, text.start, text.end);
        }

        @Override
        public int hashCode() {
            long hash = 0;
            for (int at = start; at < end; at++) {
                hash = (hash + words[at]) * 0x9e3779b97f4a7c15L;
            }
            return Long.hashCode(hash);
        }
    }
}
