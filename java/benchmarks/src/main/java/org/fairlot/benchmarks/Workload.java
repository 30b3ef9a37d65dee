package org.fairlot.benchmarks;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;

/**
 * Empty agents, and jobs of 1 to 19 like tasks that ask for under half of them. With constraints, no two
 * tasks of a job may share an agent, and every third job needs the SSD that every fourth agent has.
 */
public enum Workload {
    SMALL(100, 500, false),
    SMALL_CONSTRAINED(100, 500, true),
    LARGE(1000, 5000, false),
    LARGE_CONSTRAINED(1000, 5000, true),
    ONE_TASK(5000, 1, true);

    final List<Agent> agents = new ArrayList<>();
    final List<Job> jobs = new ArrayList<>();
    final int tasks;
    final boolean constrained;

    Workload(int agentCount, int tasks, boolean constrained) {
        this.tasks = tasks;
        this.constrained = constrained;
        Random random = new Random(1);
        while (agents.size() < agentCount) {
            agents.add(new Agent(agents.size(), random));
        }
        for (int left = tasks; left > 0; left -= jobs.get(jobs.size() - 1).tasks) {
            jobs.add(new Job(jobs.size(), left, constrained, random));
        }
    }

    /** How many of these tasks, taken in order, fit their agent and meet their constraints. */
    int countValid(List<Assignment> assignments) {
        int[] cpus = agents.stream().mapToInt(agent -> agent.cpus).toArray();
        int[] memory = agents.stream().mapToInt(agent -> agent.memory).toArray();
        Set<String> neighbours = new HashSet<>();
        int valid = 0;
        for (Assignment assignment : assignments) {
            Job job = assignment.job;
            Agent agent = assignment.agent;
            if (cpus[agent.index] >= job.cpus
                    && memory[agent.index] >= job.memory
                    && (!job.needsSsd || agent.disk.equals("ssd"))
                    && (!constrained || neighbours.add(job.name + agent.name))) {
                cpus[agent.index] -= job.cpus;
                memory[agent.index] -= job.memory;
                valid++;
            }
        }
        return valid;
    }

    /** The agent with this name. */
    Agent agent(String name) {
        return agents.get(Integer.parseInt(name.substring("a".length())));
    }

    @Override
    public String toString() {
        return String.format("%,d on %,d%s", tasks, agents.size(), constrained ? ", constrained" : "");
    }

    static final class Agent {
        final int index;
        final String name;
        final String disk;
        final int cpus;
        final int memory;

        Agent(int index, Random random) {
            this.index = index;
            name = "a" + index;
            disk = index % 4 == 0 ? "ssd" : "hdd";
            cpus = new int[] {16, 32, 64, 96}[random.nextInt(4)];
            memory = cpus * (2048 << random.nextInt(3));
        }
    }

    static final class Job {
        final int index;
        final String name;
        final boolean needsSsd;
        final int tasks;
        final int cpus;
        final int memory;

        Job(int index, int mostTasks, boolean constrained, Random random) {
            this.index = index;
            name = "job" + index;
            needsSsd = constrained && index % 3 == 0;
            tasks = Math.min(mostTasks, 1 + random.nextInt(19));
            cpus = 1 + random.nextInt(6);
            memory = 1024 * (1 + random.nextInt(12));
        }
    }

    static final class Assignment {
        final Job job;
        final Agent agent;

        Assignment(Job job, Agent agent) {
            this.job = job;
            this.agent = agent;
        }
    }
}
