//! The lines of a script file.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::iter;
use std::path::Path;

/// Enough for several resource texts of the largest size.
const LINE_BYTES: usize = 8 * fairlot::limits::TEXT_BYTES;

/// Opens a file, or standard input for `-`, and reads it line by line.
pub fn open(path: &Path) -> io::Result<impl Iterator<Item = io::Result<String>>> {
    let mut input: Box<dyn BufRead> = if path == Path::new("-") {
        Box::new(io::stdin().lock())
    } else {
        Box::new(BufReader::new(File::open(path)?))
    };
    Ok(iter::from_fn(move || read_line(&mut input).transpose()))
}

fn read_line(input: &mut impl BufRead) -> io::Result<Option<String>> {
    let mut line = String::new();
    match input.take(LINE_BYTES as u64 + 1).read_line(&mut line)? {
        0 => Ok(None),
        // A file with only such line ends would otherwise pass as one long comment.
        _ if line.trim().contains('\r') => {
            Err(io::Error::other("a line ends in a bare carriage return: use LF or CRLF"))
        }
        1..=LINE_BYTES => Ok(Some(line.trim_start_matches('\u{feff}').trim().to_owned())),
        _ => Err(io::Error::other(format!("the line is past the limit of {LINE_BYTES} bytes"))),
    }
}
