package org.fairlot;

/** Spark's immutable condition on an agent's attributes, written {@code os:debian;zone:a,b}. */
public final class AttributeMatch extends Value {
    private final String text;

    private AttributeMatch(String text) {
        this.text = text;
    }

    /** Reads the text form. The empty text matches every agent. */
    public static AttributeMatch parse(String text) {
        return new AttributeMatch(Encoder.local().text(text).send(Native::matchParse).text());
    }

    /** Whether every attribute named is present and matches. */
    public boolean matches(Attributes attributes) {
        return Encoder.local().text(text).text(attributes.toString()).send(Native::matchTest).flag();
    }

    /** The text form. */
    @Override
    public String toString() {
        return text;
    }

    @Override
    Object[] fields() {
        return new Object[] {text};
    }
}
