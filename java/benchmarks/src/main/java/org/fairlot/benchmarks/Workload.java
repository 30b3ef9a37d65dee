package org.fairlot.benchmarks;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;

/**
 * Empty agents, and jobs of 1 to 19 like tasks that ask for under half of them. With constraints, no two
 * tasks of a job may share an agent, and every third job needs the SSD that every fourth agent has. With
 * narrow ones, every job needs a model of disk that one agent in 50 has.
 */
public enum Workload {
    SMALL(100, 500, Constraints.NONE),
    SMALL_CONSTRAINED(100, 500, Constraints.BROAD),
    LARGE(1000, 5000, Constraints.NONE),
    LARGE_CONSTRAINED(1000, 5000, Constraints.BROAD),
    NARROW(2000, 5000, Constraints.NARROW),
    ONE_TASK(5000, 1, Constraints.BROAD);

    private static final int MODELS = 50;

    final List<Agent> agents = new ArrayList<>();
    final List<Job> jobs = new ArrayList<>();
    final int tasks;
    final boolean constrained;
    private final Constraints constraints;

    Workload(int agentCount, int tasks, Constraints constraints) {
        this.tasks = tasks;
        this.constraints = constraints;
        constrained = constraints != Constraints.NONE;
        Random random = new Random(1);
        while (agents.size() < agentCount) {
            agents.add(new Agent(agents.size(), constraints, random));
        }
        for (int left = tasks; left > 0; left -= jobs.get(jobs.size() - 1).tasks) {
            jobs.add(new Job(jobs.size(), left, constraints, random));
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
                    && (job.disk == null || job.disk.equals(agent.disk))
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
        return String.format("%,d on %,d%s", tasks, agents.size(), constraints.suffix);
    }

    private enum Constraints {
        NONE(""),
        BROAD(", constrained"),
        NARROW(", narrowly constrained");

        final String suffix;

        Constraints(String suffix) {
            this.suffix = suffix;
        }

        String diskOf(int agent) {
            if (this == NARROW) {
                return "model" + agent % MODELS;
            }
            return agent % 4 == 0 ? "ssd" : "hdd";
        }

        String diskFor(int job) {
            if (this == NARROW) {
                return "model" + job % MODELS;
            }
            return this == BROAD && job % 3 == 0 ? "ssd" : null;
        }
    }

    static final class Agent {
        final int index;
        final String name;
        final String disk;
        final int cpus;
        final int memory;

        private Agent(int index, Constraints constraints, Random random) {
            this.index = index;
            name = "a" + index;
            disk = constraints.diskOf(index);
            cpus = new int[] {16, 32, 64, 96}[random.nextInt(4)];
            memory = cpus * (2048 << random.nextInt(3));
        }
    }

    static final class Job {
        final int index;
        final String name;
        /** The disk that it needs, or null if any will do. */
        final String disk;
        final int tasks;
        final int cpus;
        final int memory;

        private Job(int index, int mostTasks, Constraints constraints, Random random) {
            this.index = index;
            name = "job" + index;
            disk = constraints.diskFor(index);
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
