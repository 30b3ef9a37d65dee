package org.fairlot.yarn;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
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

/**
 * One batch: its requests go to Fairlot, and the grants and rejections of one pass come back.
 *
 * <p>A small batch is first tried on a mirror that may be stale. That pass stands only if it rejected nothing
 * and each node that it chose still takes its share. Otherwise every node is read, and the pass is run again.
 */
final class Plan {
    private static final Logger LOG = LoggerFactory.getLogger(Plan.class);

    final ConstraintPlacementAlgorithmOutput output;

    private final BatchedRequests batch;

    /** Those that were translated. A request's place in both lists is its value in Fairlot. */
    private final List<SchedulingRequest> asked = new ArrayList<>();
    private final List<Request> requests = new ArrayList<>();
    private long containers;

    // What came of the last pass.
    private final Placement grants = new Placement();
    private List<Outcome> queued;

    private Plan(BatchedRequests batch) {
        this.batch = batch;
        output = new ConstraintPlacementAlgorithmOutput(batch.getApplicationId());
    }

    /** Places a batch, and leaves nothing of it in the mirror. */
    static Plan of(BatchedRequests batch, RMContext context, Mirror mirror, Set<String> blacklist)
            throws InvalidAllocationTagsQueryException {
        Plan plan = new Plan(batch);
        Census census = new Census(context, mirror, batch.getApplicationId());
        plan.translate(context.getPlacementConstraintManager(), mirror, census);
        if (!plan.passOnStale(mirror, census, blacklist)) {
            mirror.refreshAll(blacklist);
            plan.pass(mirror, census, census.lend(false));
        }
        plan.report(mirror);
        return plan;
    }

    static Plan rejectingAll(BatchedRequests batch) {
        Plan plan = new Plan(batch);
        batch.getSchedulingRequests().forEach(request -> plan.reject(request, count(request)));
        return plan;
    }

    /**
     * Constraints come first, since they decide which tags matter. Translating changes nothing in the
     * allocator, so whatever goes wrong is one request's alone.
     */
    private void translate(PlacementConstraintManager levels, Mirror mirror, Census census) {
        ApplicationId application = batch.getApplicationId();
        ConstraintText text = new ConstraintText(census);
        List<Map.Entry<SchedulingRequest, String>> constrained = new ArrayList<>();
        for (SchedulingRequest request : batch) {
            if (count(request) <= 0) {
                continue;
            }
            try {
                PlacementConstraint constraint = levels.getMultilevelConstraint(
                        application, request.getAllocationTags(), request.getPlacementConstraint());
                constrained.add(Map.entry(request, text.of(constraint)));
            } catch (RuntimeException cause) {
                refuse(request, cause);
            }
        }
        for (Map.Entry<SchedulingRequest, String> entry : constrained) {
            SchedulingRequest request = entry.getKey();
            try {
                requests.add(translate(request, entry.getValue(), mirror, census));
                asked.add(request);
                containers += count(request);
            } catch (RuntimeException cause) {
                refuse(request, cause);
            }
        }
    }

    private Request translate(SchedulingRequest request, String constraint, Mirror mirror, Census census) {
        Set<String> tags = request.getAllocationTags();
        Terms.Builder terms = Terms.builder().value(asked.size()).tags(Names.ofEach(census.counted(tags)));
        if (!constraint.equals(ConstraintText.ANYWHERE)) {
            terms.constraint(Constraint.parse(constraint));
        }
        // YARN files a failed commit under the request's first tag.
        Set<NodeId> failed = tags.isEmpty() ? Set.of() : batch.getBlacklist(tags.iterator().next());
        List<String> avoided = new ArrayList<>();
        failed.forEach(node -> avoided.add(Mirror.nameOf(node)));
        return Request.builder(mirror.size(size(request)))
                .count(count(request))
                .terms(terms.build())
                .avoid(avoided)
                .unplaced(Request.Unplaced.REJECT)
                .build();
    }

    /** Returns whether it made a pass that stands. */
    private boolean passOnStale(Mirror mirror, Census census, Set<String> blacklist)
            throws InvalidAllocationTagsQueryException {
        if (!mirror.refreshSlice(containers, blacklist)) {
            return false;
        }
        pass(mirror, census, census.lend(true));
        if (!grants.rejections().isEmpty()) {
            return false;
        }
        Map<Long, List<Resource>> shares = new HashMap<>();
        for (int grant = 0; grant < grants.size(); grant++) {
            shares.computeIfAbsent(grants.agent(grant), id -> new ArrayList<>()).add(size(requestOf(grant)));
        }
        for (Map.Entry<Long, List<Resource>> share : shares.entrySet()) {
            Mirror.Agent agent = mirror.agent(share.getKey());
            if (!agent.stillTakes(share.getValue(), blacklist) || census.overlooked(agent)) {
                return false;
            }
        }
        return true;
    }

    private void pass(Mirror mirror, Census census, long framework) {
        List<Change> changes = new ArrayList<>(requests.size());
        requests.forEach(request -> changes.add(Change.request(framework, Mirror.ROLE, request)));
        queued = mirror.allocator.applyAll(changes);
        mirror.allocator.place(grants);
        for (int grant = 0; grant < grants.size(); grant++) {
            census.takeBackLater(grants.lease(grant));
        }
        census.takeBack();
    }

    /** YARN commits in the order of its list, so that keeps the order of the grants, which may interleave. */
    private void report(Mirror mirror) {
        for (int index = 0; index < queued.size(); index++) {
            SchedulingRequest request = asked.get(index);
            queued.get(index).failure().ifPresent(cause -> refuse(request, cause));
        }
        PlacedSchedulingRequest run = null;
        for (int grant = 0; grant < grants.size(); grant++) {
            SchedulingRequest request = requestOf(grant);
            if (run == null || run.getSchedulingRequest() != request) {
                run = new PlacedSchedulingRequest(request);
                run.setPlacementAttempt(batch.getPlacementAttempt());
                output.getPlacedRequests().add(run);
            }
            run.getNodes().add(mirror.agent(grants.agent(grant)).node);
        }
        for (Rejection rejection : grants.rejections()) {
            reject(asked.get((int) rejection.value()), rejection.count());
        }
    }

    private SchedulingRequest requestOf(int grant) {
        return asked.get((int) grants.value(grant));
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
                ResourceSizing.newInstance(count, size(request)),
                request.getPlacementConstraint());
        int attempt = batch.getPlacementAttempt();
        output.getRejectedRequests().add(new SchedulingRequestWithPlacementAttempt(attempt, rest));
    }

    private static Resource size(SchedulingRequest request) {
        return request.getResourceSizing().getResources();
    }

    private static int count(SchedulingRequest request) {
        return request.getResourceSizing().getNumAllocations();
    }
}
