package org.fairlot.yarn;

import static java.util.stream.Collectors.toList;
import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.constraint.AllocationTags.createAllocationTags;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.constraint.AllocationTags;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.constraint.AllocationTagsManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.constraint.InvalidAllocationTagsQueryException;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.constraint.TargetApplicationsNamespace;
import org.fairlot.Answers;
import org.fairlot.Change;
import org.fairlot.Terms;

/**
 * The applications and live allocation tags that one batch's constraints can see, lent to the mirror until
 * this is closed. So a batch pays only for the tags that it names, and no application outlives a batch.
 *
 * <p>Counts come from the tags manager, which is also what YARN reads when it commits.
 */
final class Census implements AutoCloseable {
    /** The framework for all applications that no constraint singles out. */
    private static final String OTHERS = "others";

    private final RMContext context;
    private final Mirror mirror;
    private final ApplicationId requester;

    /** For each tag, the count beyond which no constraint can tell a difference. */
    private final Map<String, Integer> ceilings = new HashMap<>();

    /** The applications that are singled out, each with the application tags that it is found by. */
    private final Map<ApplicationId, Set<String>> applications = new HashMap<>();

    private final Set<String> applicationTags = new HashSet<>();
    private boolean countsOthers;

    private final Map<String, Long> frameworks = new HashMap<>();
    private final Answers releases = new Answers();

    Census(RMContext context, Mirror mirror, ApplicationId requester) {
        this.context = context;
        this.mirror = mirror;
        this.requester = requester;
        applications.put(requester, new HashSet<>());
    }

    /** Notes whose containers a constraint counts, and returns the namespace as Fairlot writes it. */
    String addNamespace(String text) throws InvalidAllocationTagsQueryException {
        TargetApplicationsNamespace namespace = TargetApplicationsNamespace.parse(text);
        switch (namespace.getNamespaceType()) {
            case APP_ID:
                ApplicationId application = namespace.getNamespaceScope().iterator().next();
                applications.putIfAbsent(application, new HashSet<>());
                return "app-id/" + application;
            case APP_TAG:
                String tag = namespace.toString().substring("app-tag/".length());
                addApplicationTag(tag);
                return "app-tag/" + Names.of(tag);
            case SELF:
                return "self";
            default:
                countsOthers = true;
                return namespace.toString();
        }
    }

    /** Notes a tag that a constraint counts, as far as {@code ceiling}. */
    void addTag(String tag, int ceiling) {
        ceilings.merge(tag, ceiling, Math::max);
    }

    /** Adopts a lease for each live container that matters, and returns the requester's framework. */
    long take() throws InvalidAllocationTagsQueryException {
        if (!ceilings.isEmpty()) {
            AllocationTagsManager live = context.getAllocationTagsManager();
            AllocationTags named = createAllocationTags(requester, "all", ceilings.keySet());
            List<Change> adoptions = new ArrayList<>();
            for (Mirror.Agent agent : mirror.agents()) {
                if (live.getNodeCardinalityByOp(agent.node.getNodeID(), named, Long::max) > 0) {
                    for (String tag : ceilings.keySet()) {
                        count(live, agent, tag, adoptions);
                    }
                }
            }
            mirror.allocator.applyAll(adoptions).forEach(adoption -> endOnClose(adoption.effect().id()));
        }
        return framework(requester);
    }

    /** Releasing a lease costs less than having its framework's removal report it. */
    void endOnClose(long lease) {
        releases.release(lease);
    }

    @Override
    public void close() {
        mirror.allocator.answer(releases);
        frameworks.values().forEach(framework -> mirror.allocator.apply(Change.removeFramework(framework)));
    }

    private void addApplicationTag(String tag) {
        if (applicationTags.add(tag)) {
            context.getRMApps().forEach((id, application) -> {
                if (application.getApplicationTags().contains(tag) && !application.isAppInCompletedStates()) {
                    applications.computeIfAbsent(id, absent -> new HashSet<>()).add(tag);
                }
            });
        }
    }

    private void count(AllocationTagsManager live, Mirror.Agent agent, String tag, List<Change> adoptions)
            throws InvalidAllocationTagsQueryException {
        NodeId node = agent.node.getNodeID();
        long rest = live.getNodeCardinality(node, null, tag);
        for (ApplicationId application : applications.keySet()) {
            long own = rest > 0 ? live.getNodeCardinality(node, application, tag) : 0;
            if (own > 0) {
                adoptions.addAll(marks(framework(application), agent, tag, own));
                rest -= own;
            }
        }
        if (countsOthers && rest > 0) {
            long others = frameworks.computeIfAbsent(OTHERS, mirror::addFramework);
            adoptions.addAll(marks(others, agent, tag, rest));
        }
    }

    private List<Change> marks(long framework, Mirror.Agent agent, String tag, long count) {
        Terms terms = Terms.builder().tags(Names.of(tag)).build();
        Change adoption = Change.adopt(framework, Mirror.ROLE, agent.id, Mirror.MARK, terms);
        return Collections.nCopies((int) Math.min(count, ceilings.get(tag)), adoption);
    }

    private long framework(ApplicationId application) {
        return frameworks.computeIfAbsent(application.toString(), name -> {
            long framework = mirror.addFramework(name);
            List<String> tags = applications.get(application).stream().map(Names::of).collect(toList());
            mirror.allocator.apply(Change.setFrameworkTags(framework, tags));
            return framework;
        });
    }
}
