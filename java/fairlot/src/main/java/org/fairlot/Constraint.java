package org.fairlot;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.ToLongBiFunction;

/** YARN's immutable condition on an agent and the work near it, written {@code and(os=a:notin,rack,db)}. */
public final class Constraint extends Value {
    private final String text;
    private final List<String> scopes;

    Constraint(Decoder reply) {
        text = reply.text();
        scopes = reply.list(Decoder::text);
    }

    /** Reads the text form, which may use {@code scopes} besides {@code node} and {@code rack}. */
    public static Constraint parse(String text, String... scopes) {
        Encoder arguments = Encoder.local().text(text).texts(List.of(scopes));
        return new Constraint(arguments.send(Native::constraintParse));
    }

    /**
     * Whether an agent with these attributes qualifies.
     *
     * @param count is given a scope and a target such as {@code db} or {@code all/db}, and says how many such
     *     units are already in the agent's domain of that scope
     */
    public boolean holds(Attributes attributes, ToLongBiFunction<String, String> count) {
        Objects.requireNonNull(count);
        // Each call gives the verdict or asks for one more count, so native code never calls back.
        for (long[] counts = {}; ; ) {
            Encoder arguments = encode(Encoder.local()).text(attributes.toString()).longs(counts);
            Decoder reply = arguments.send(Native::constraintTest);
            if (!reply.flag()) {
                return reply.flag();
            }
            counts = Arrays.copyOf(counts, counts.length + 1);
            counts[counts.length - 1] = count.applyAsLong(reply.text(), reply.text());
        }
    }

    /** The text form. */
    @Override
    public String toString() {
        return text;
    }

    Encoder encode(Encoder out) {
        return out.text(text).texts(scopes);
    }

    @Override
    Object[] fields() {
        return new Object[] {text};
    }
}
