package org.fairlot.yarn;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.ResourceSizing;
import org.apache.hadoop.yarn.api.records.SchedulingRequest;
import org.apache.hadoop.yarn.api.resource.PlacementConstraint;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.constraint.InvalidAllocationTagsQueryException;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.constraint.PlacementConstraintManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.constraint.api.ConstraintPlacementAlgorithmOutput;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.constraint.api.PlacedSchedulingRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.constraint.api.SchedulingRequestWithPlacementAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.constraint.processor.BatchedRequests;
import org.fairlot.Change;
import org.fairlot.Constraint;
import org.fairlot.Outcome;
import org.fairlot.Placement;
import org.fairlot.Rejection;
import org.fairlot.Request;
import org.fairlot.Terms;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One batch: its requests go to Fairlot, and the grants and rejections of one pass come back. */
final class Plan {
    private static final Logger LOG = LoggerFactory.getLogger(Plan.class);

    final ConstraintPlacementAlgorithmOutput output;

    private final BatchedRequests batch;

    /** Those that were translated. A request's place here is its value in Fairlot. */
    private final List<SchedulingRequest> asked = new ArrayList<>();

    private Plan(BatchedRequests batch) {
        this.batch = batch;
        output = new ConstraintPlacementAlgorithmOutput(batch.getApplicationId());
    }

    /** Places a batch on an up-to-date mirror, and leaves that as it was. */
    static Plan of(BatchedRequests batch, RMContext context, Mirror mirror)
            throws InvalidAllocationTagsQueryException {
        Plan plan = new Plan(batch);
        try (Census census = new Census(context, mirror, batch.getApplicationId())) {
            List<Request> requests = plan.translate(context, mirror, new ConstraintText(census));
            plan.queue(mirror, census.take(), requests);
            plan.place(mirror, census);
        }
        return plan;
    }

    static Plan rejectingAll(BatchedRequests batch) {
        Plan plan = new Plan(batch);
        batch.getSchedulingRequests().forEach(request -> plan.reject(request, count(request)));
        return plan;
    }

    private List<Request> translate(RMContext context, Mirror mirror, ConstraintText text) {
        PlacementConstraintManager levels = context.getPlacementConstraintManager();
        ApplicationId application = batch.getApplicationId();
        List<Request> requests = new ArrayList<>();
        for (SchedulingRequest request : batch) {
            if (count(request) <= 0) {
                continue;
            }
            try {
                PlacementConstraint constraint = levels.getMultilevelConstraint(
                        application, request.getAllocationTags(), request.getPlacementConstraint());
                requests.add(translate(request, text.of(constraint), mirror));
                asked.add(request);
            } catch (RuntimeException cause) {
                // Translating changes nothing in the mirror, so whatever went wrong is this request's alone.
                refuse(request, cause);
            }
        }
        return requests;
    }

    private Request translate(SchedulingRequest request, String constraint, Mirror mirror) {
        Set<String> tags = request.getAllocationTags();
        Terms.Builder terms = Terms.builder().value(asked.size());
        terms.tags(tags.stream().map(Names::of).collect(toList()));
        if (!constraint.equals(ConstraintText.ANYWHERE)) {
            terms.constraint(Constraint.parse(constraint));
        }
        // YARN files a failed commit under the request's first tag.
        Set<NodeId> failed = tags.isEmpty() ? Set.of() : batch.getBlacklist(tags.iterator().next());
        return Request.builder(mirror.resources(request.getResourceSizing().getResources()))
                .count(count(request))
                .terms(terms.build())
                .avoid(failed.stream().map(Mirror::nameOf).collect(toList()))
                .unplaced(Request.Unplaced.REJECT)
                .build();
    }

    private void queue(Mirror mirror, long framework, List<Request> requests) {
        List<Change> changes = new ArrayList<>();
        requests.forEach(request -> changes.add(Change.request(framework, Mirror.ROLE, request)));
        List<Outcome> outcomes = mirror.allocator.applyAll(changes);
        for (int index = 0; index < outcomes.size(); index++) {
            SchedulingRequest request = asked.get(index);
            outcomes.get(index).failure().ifPresent(cause -> refuse(request, cause));
        }
    }

    /** YARN commits in the order of its list, so that keeps the order of the grants, which may interleave. */
    private void place(Mirror mirror, Census census) {
        Placement grants = new Placement();
        mirror.allocator.place(grants);
        PlacedSchedulingRequest run = null;
        for (int grant = 0; grant < grants.size(); grant++) {
            SchedulingRequest request = asked.get((int) grants.value(grant));
            if (run == null || run.getSchedulingRequest() != request) {
                run = new PlacedSchedulingRequest(request);
                run.setPlacementAttempt(batch.getPlacementAttempt());
                output.getPlacedRequests().add(run);
            }
            run.getNodes().add(mirror.node(grants.agent(grant)));
            census.endOnClose(grants.lease(grant));
        }
        for (Rejection rejection : grants.rejections()) {
            reject(asked.get((int) rejection.value()), rejection.count());
        }
    }

    private void refuse(SchedulingRequest request, RuntimeException cause) {
        LOG.warn("Rejecting request {} of {}: {}",
                request.getAllocationRequestId(), batch.getApplicationId(), cause.getMessage());
        reject(request, count(request));
    }

    private void reject(SchedulingRequest request, int count) {
        SchedulingRequest rest = SchedulingRequest.newInstance(
                request.getAllocationRequestId(),
                request.getPriority(),
                request.getExecutionType(),
                request.getAllocationTags(),
                ResourceSizing.newInstance(count, request.getResourceSizing().getResources()),
                request.getPlacementConstraint());
        int attempt = batch.getPlacementAttempt();
        output.getRejectedRequests().add(new SchedulingRequestWithPlacementAttempt(attempt, rest));
    }

    private static int count(SchedulingRequest request) {
        return request.getResourceSizing().getNumAllocations();
    }
}
