//! The port kernel.

use fairlot::resources::{TaggedRange, check_ports, take_ports};
use smallvec::{SmallVec, smallvec};

use crate::call::Call;
use crate::failure::Result;
use crate::reader::{Reader, unpack};
use crate::writer::pack;

/// The usual inputs stay on the stack.
type Few<T> = SmallVec<[T; 8]>;

impl Reader<'_> {
    /// Exact ports, and how many more.
    #[inline]
    pub fn wanted_ports(&mut self) -> Result<(Few<u32>, usize)> {
        let mut exact = Few::new();
        for _ in 0..self.word()? {
            exact.push(self.natural("a port")?);
        }
        Ok((exact, self.natural("the number of ports")?))
    }

    #[inline]
    fn tagged_ranges(&mut self) -> Result<Few<TaggedRange>> {
        let tagged = |&[range, tag]: &[i64; 2]| {
            let (first, last) = unpack(range);
            TaggedRange { first, last, role: tag as u32 }
        };
        Ok(self.words()?.as_chunks().0.iter().map(tagged).collect())
    }
}

pub fn check(mut call: Call) -> Result {
    let (ranges, (exact, more)) = (call.input.tagged_ranges()?, call.input.wanted_ports()?);
    call.reply(check_ports(&ranges, &exact, more)?)
}

pub fn take(mut call: Call) -> Result {
    let (ranges, (exact, more)) = (call.input.tagged_ranges()?, call.input.wanted_ports()?);
    let room = ranges.len() + exact.len();
    let mut both: Few<_> = smallvec![TaggedRange::default(); 2 * room];
    let (taken, left) = both.split_at_mut(room);
    let counts = take_ports(&ranges, &exact, more, taken, left)?;
    for ranges in [&taken[..counts.taken], &left[..counts.left]] {
        let words = ranges.iter().flat_map(|range| [pack(range.first, range.last), range.role.into()]);
        call.output.put(ranges.len()).words.extend(words);
    }
    Ok(())
}
