package org.fairlot.yarn;

import java.util.Set;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.AbstractYarnScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplication;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.constraint.InvalidAllocationTagsQueryException;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.constraint.api.ConstraintPlacementAlgorithm;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.constraint.api.ConstraintPlacementAlgorithmInput;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.constraint.api.ConstraintPlacementAlgorithmOutput;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.constraint.api.ConstraintPlacementAlgorithmOutputCollector;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.constraint.processor.BatchedRequests;
import org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Fairlot as the planner of YARN's placement processor. Name this class in
 * {@code yarn.resourcemanager.placement-constraints.algorithm.class}.
 *
 * <p>It plans one batch at a time. YARN never closes an algorithm, so its native memory is freed when it is
 * garbage.
 */
public final class FairlotPlacementAlgorithm implements ConstraintPlacementAlgorithm {
    private static final Logger LOG = LoggerFactory.getLogger(FairlotPlacementAlgorithm.class);

    private RMContext context;
    private AbstractYarnScheduler<?, ?> scheduler;
    private Mirror mirror;

    /** The resource manager calls this, and then {@link #init}. */
    public FairlotPlacementAlgorithm() {}

    @Override
    public synchronized void init(RMContext context) {
        this.context = context;
        scheduler = (AbstractYarnScheduler<?, ?>) context.getScheduler();
        mirror = newMirror();
    }

    @Override
    public synchronized void place(
            ConstraintPlacementAlgorithmInput input, ConstraintPlacementAlgorithmOutputCollector collector) {
        BatchedRequests batch = (BatchedRequests) input;
        ConstraintPlacementAlgorithmOutput output = plan(batch).output;
        collector.collect(output);
        if (LOG.isDebugEnabled()) {
            LOG.debug("Planned {} containers and rejected {} requests for {}, attempt {}",
                    output.getPlacedRequests().stream().mapToInt(placed -> placed.getNodes().size()).sum(),
                    output.getRejectedRequests().size(),
                    batch.getApplicationId(),
                    batch.getPlacementAttempt());
        }
    }

    synchronized Mirror mirror() {
        return mirror;
    }

    /** YARN drops an exception from here without a word, and the batch with it. Rejections are retried. */
    private Plan plan(BatchedRequests batch) {
        try {
            return Plan.of(batch, context, mirror, blacklistOf(batch.getApplicationId()));
        } catch (RuntimeException | InvalidAllocationTagsQueryException failure) {
            LOG.warn("Rejecting a whole batch of {}, and starting afresh", batch.getApplicationId(), failure);
            mirror.close();
            mirror = newMirror();
            return Plan.rejectingAll(batch);
        }
    }

    /** The default calculator ignores all but the first type, memory, and so must the plan. */
    private Mirror newMirror() {
        boolean memoryOnly = scheduler.getResourceCalculator() instanceof DefaultResourceCalculator;
        return new Mirror(scheduler, memoryOnly ? 1 : ResourceUtils.getNumberOfCountableResourceTypes());
    }

    private Set<String> blacklistOf(ApplicationId id) {
        SchedulerApplication<?> application = scheduler.getSchedulerApplications().get(id);
        SchedulerApplicationAttempt attempt = application == null ? null : application.getCurrentAppAttempt();
        return attempt == null ? Set.of() : attempt.getBlacklistedNodes();
    }
}
