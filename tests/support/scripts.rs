//! The conformance scripts.

use std::fs;
use std::path::{Path, PathBuf};

/// A command, and the answers that its script expects.
pub struct Exchange {
    pub place: String,
    pub command: String,
    pub answers: Vec<String>,
}

/// Every script in one folder of the conformance data.
pub fn scripts(folder: &str) -> Vec<Vec<Exchange>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/conformance").join(folder);
    let mut files: Vec<PathBuf> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "script"));
    files.sort();
    files.iter().map(|file| read(file)).collect()
}

fn read(file: &Path) -> Vec<Exchange> {
    let mut script: Vec<Exchange> = Vec::new();
    for (number, line) in (1..).zip(fs::read_to_string(file).unwrap().lines()) {
        if let Some(answer) = line.strip_prefix("> ") {
            script.last_mut().unwrap().answers.push(answer.to_owned());
        } else if !line.is_empty() && !line.starts_with('#') {
            let place = format!("{}:{number}", file.display());
            script.push(Exchange { place, command: line.to_owned(), answers: Vec::new() });
        }
    }
    script
}
