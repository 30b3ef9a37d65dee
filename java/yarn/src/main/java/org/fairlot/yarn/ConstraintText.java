package org.fairlot.yarn;

import static java.util.stream.Collectors.joining;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.NODE;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.NODE_PARTITION;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.RACK;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.NodeAttribute;
import org.apache.hadoop.yarn.api.records.NodeAttributeOpCode;
import org.apache.hadoop.yarn.api.resource.PlacementConstraint;
import org.apache.hadoop.yarn.api.resource.PlacementConstraint.AbstractConstraint;
import org.apache.hadoop.yarn.api.resource.PlacementConstraint.And;
import org.apache.hadoop.yarn.api.resource.PlacementConstraint.Or;
import org.apache.hadoop.yarn.api.resource.PlacementConstraint.SingleConstraint;
import org.apache.hadoop.yarn.api.resource.PlacementConstraint.TargetExpression;
import org.apache.hadoop.yarn.api.resource.PlacementConstraintTransformations.SingleConstraintTransformer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.constraint.InvalidAllocationTagsQueryException;

/**
 * Writes a YARN constraint in Fairlot's text, and tells a {@link Census} what it counts.
 *
 * <p>YARN checks each container again when it commits it, so the text never admits a node that
 * {@code PlacementConstraintsUtil} would refuse. What cannot be written so is an
 * {@link IllegalArgumentException}.
 */
final class ConstraintText {
    /** The text of a constraint that always holds. */
    static final String ANYWHERE = "";

    private final Census census;

    ConstraintText(Census census) {
        this.census = census;
    }

    String of(PlacementConstraint constraint) {
        return of(new SingleConstraintTransformer(constraint).transform().getConstraintExpr());
    }

    private String of(AbstractConstraint constraint) {
        List<String> parts = new ArrayList<>();
        if (constraint instanceof SingleConstraint) {
            SingleConstraint single = (SingleConstraint) constraint;
            single.getTargetExpressions().forEach(target -> parts.add(of(single, target)));
            return all(parts);
        }
        if (constraint instanceof And) {
            ((And) constraint).getChildren().forEach(child -> parts.add(of(child)));
            return all(parts);
        }
        require(constraint instanceof Or, "YARN cannot evaluate a " + constraint.getClass().getSimpleName());
        ((Or) constraint).getChildren().forEach(child -> parts.add(of(child)));
        require(!parts.isEmpty(), "an empty `or` never holds");
        return parts.contains(ANYWHERE) ? ANYWHERE : compose("or", parts);
    }

    private String of(SingleConstraint constraint, TargetExpression target) {
        if (target.getTargetType() == TargetExpression.TargetType.ALLOCATION_TAG) {
            return tags(constraint, target);
        }
        return NODE_PARTITION.equals(target.getTargetKey())
                ? partition(constraint, target.getTargetValues())
                : attribute(constraint.getNodeAttributeOpCode(), target);
    }

    /**
     * Affinity keeps YARN's upper bound of 2^31 - 1. Written as {@code in}, it would let a request with
     * affinity to itself start anywhere, which YARN refuses.
     */
    private String tags(SingleConstraint constraint, TargetExpression target) {
        String scope = constraint.getScope();
        int min = Math.max(constraint.getMinCardinality(), 0);
        int max = constraint.getMaxCardinality();
        require(scope.equals(NODE) || scope.equals(RACK), "the scope is neither node nor rack");
        require(!target.getTargetValues().isEmpty(), "a target names no allocation tag");
        require(min <= max, "the maximum cardinality is below the minimum");
        StringBuilder text = new StringBuilder("cardinality,").append(scope);
        try {
            String namespace = census.addNamespace(target.getTargetKey());
            for (String tag : target.getTargetValues()) {
                census.addTag(tag, max == Integer.MAX_VALUE ? min : max + 1);
                text.append(',').append(namespace).append('/').append(Names.of(tag));
            }
        } catch (InvalidAllocationTagsQueryException invalid) {
            throw new IllegalArgumentException(invalid.getMessage(), invalid);
        }
        return text.append(',').append(min).append(',').append(max).toString();
    }

    /** YARN reads only the first partition, and always as "is in". */
    private static String partition(SingleConstraint constraint, Set<String> partitions) {
        require(
                constraint.getMaxCardinality() != 0
                        && constraint.getNodeAttributeOpCode() != NodeAttributeOpCode.NE,
                "YARN would commit only to the partition that is excluded");
        return "partition=" + Names.of(partitions.isEmpty() ? "" : partitions.iterator().next());
    }

    /** YARN reads only the first value. Excluding the others too is what was asked, and still commits. */
    private static String attribute(NodeAttributeOpCode operator, TargetExpression target) {
        Set<String> values = target.getTargetValues();
        require(target.getTargetKey() != null, "a node attribute has no name");
        require(!values.isEmpty(), "a node attribute has no value");
        String[] key = target.getTargetKey().split("/");
        String name = key.length > 1
                ? Names.ofAttribute(key[0], key[1])
                : Names.ofAttribute(NodeAttribute.PREFIX_CENTRALIZED, target.getTargetKey());
        if (operator == NodeAttributeOpCode.EQ) {
            return name + "=" + Names.of(values.iterator().next());
        }
        require(operator == NodeAttributeOpCode.NE, "a node attribute needs EQ or NE");
        return name + "!=" + values.stream().map(Names::of).collect(joining(","));
    }

    private static String all(List<String> parts) {
        parts.removeIf(ANYWHERE::equals);
        return parts.isEmpty() ? ANYWHERE : compose("and", parts);
    }

    private static String compose(String operator, List<String> parts) {
        return parts.size() == 1 ? parts.get(0) : operator + "(" + String.join(":", parts) + ")";
    }

    private static void require(boolean condition, String cause) {
        if (!condition) {
            throw new IllegalArgumentException(cause);
        }
    }
}
