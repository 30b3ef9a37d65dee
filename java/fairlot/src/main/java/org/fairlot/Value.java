package org.fairlot;

import java.util.Arrays;

/** An immutable object that is no more than its fields. */
abstract class Value {
    abstract Object[] fields();

    @Override
    public boolean equals(Object other) {
        return other != null
                && other.getClass() == getClass()
                && Arrays.deepEquals(fields(), ((Value) other).fields());
    }

    @Override
    public int hashCode() {
        return Arrays.deepHashCode(fields());
    }

    @Override
    public String toString() {
        return getClass().getSimpleName() + Arrays.deepToString(fields());
    }
}
