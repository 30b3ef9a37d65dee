package org.fairlot.yarn;

import java.util.Set;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceSizing;
import org.apache.hadoop.yarn.api.records.SchedulingRequest;
import org.apache.hadoop.yarn.api.resource.PlacementConstraint.AbstractConstraint;

/** Scheduling requests in one line. */
public final class Requests {
    private Requests() {}

    /** A request for {@code count} containers. The constraint may be null. */
    public static SchedulingRequest request(
            long id, int count, Resource size, AbstractConstraint constraint, String... tags) {
        return SchedulingRequest.newBuilder()
                .allocationRequestId(id)
                .priority(Priority.newInstance(1))
                .resourceSizing(ResourceSizing.newInstance(count, size))
                .placementConstraintExpression(constraint == null ? null : constraint.build())
                .allocationTags(Set.of(tags))
                .build();
    }
}
