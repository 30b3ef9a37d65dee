//! The `fairlot` command.

fn main() {}
