//! Scripts that are checked as they run, with an audit after each command.

use std::time::Duration;

use fairlot::script::Replay;

#[derive(Default)]
pub struct Scene(pub Replay);

/// A scene that has run `script`.
#[track_caller]
pub fn play(script: &str) -> Scene {
    let mut scene = Scene::default();
    scene.play(script);
    scene
}

impl Scene {
    /// Runs commands, which end at a line's end or at ` | `, and compares their answers with the `>` lines.
    ///
    /// `request N` and `lease N` are left out, and an answer that ends in `…` matches by its beginning.
    #[track_caller]
    pub fn play(&mut self, script: &str) -> &mut Self {
        let lines = script.lines().flat_map(|line| line.split(" | ")).map(str::trim);
        let mut lines = lines.filter(|line| !line.is_empty()).peekable();
        while let Some(command) = lines.next() {
            let mut answers = self.run(command);
            answers.retain(|answer| !answer.starts_with("request ") && !answer.starts_with("lease "));
            let mut expected = Vec::new();
            while let Some(line) = lines.next_if(|line| line.starts_with("> ")) {
                let (line, answer) = (&line[2..], answers.get(expected.len()));
                let begins =
                    |answer: &&String| line.strip_suffix('…').is_some_and(|start| answer.starts_with(start));
                expected.push(answer.filter(begins).map_or(line, String::as_str));
            }
            assert_eq!(answers, expected, "`{command}` at {:?}", self.0.allocator().time());
        }
        self
    }

    #[track_caller]
    pub fn run(&mut self, command: &str) -> Vec<String> {
        assert_eq!(self.0.run(command).err(), None, "`{command}`");
        assert_eq!(self.0.allocator().audit(), Ok(()), "after `{command}`");
        self.0.answers()
    }

    /// Adds the agents `n1` to `nCOUNT`.
    pub fn agents(&mut self, count: usize, resources: &str) -> &mut Self {
        (1..=count).for_each(|index| _ = self.play(&format!("agent add n{index} {resources}")));
        self
    }

    /// Runs a pass, and gives the request of each grant.
    #[track_caller]
    pub fn served(&mut self) -> Vec<usize> {
        column(&self.run("place"), 2).iter().map(|request| request.parse().unwrap()).collect()
    }

    /// Runs a pass, and gives the agent of each grant.
    #[track_caller]
    pub fn sites(&mut self) -> Vec<String> {
        column(&self.run("place"), 3)
    }

    /// Runs a pass, and counts the grants of the first requests.
    #[track_caller]
    pub fn tally<const N: usize>(&mut self) -> [usize; N] {
        let served = self.served();
        std::array::from_fn(|index| served.iter().filter(|&&request| request == index + 1).count())
    }

    /// How many leases a framework has.
    pub fn leases(&self, framework: &str) -> usize {
        let allocator = self.0.allocator();
        allocator.framework_standing(allocator.framework_named(framework).unwrap()).unwrap().leases.len()
    }

    /// Everything that the allocator tells about itself.
    pub fn books(&self) -> String {
        let books = self.0.allocator();
        let agents = Vec::from_iter(books.agents().into_iter().map(|agent| books.agent_standing(agent)));
        let frameworks =
            Vec::from_iter(books.frameworks().into_iter().map(|id| books.framework_standing(id)));
        let roles = Vec::from_iter(books.roles().into_iter().map(|role| books.role_standing(&role)));
        format!("{:?}", (agents, frameworks, roles, books.cluster_standing()))
    }
}

/// One word of each `grant` among some answers.
pub fn column(answers: &[String], index: usize) -> Vec<String> {
    let grants = answers.iter().filter(|answer| answer.starts_with("grant "));
    grants.map(|grant| grant.split(' ').nth(index).unwrap().to_owned()).collect()
}

pub fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}
