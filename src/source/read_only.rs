//! The ranges of a text that no fix may edit: something else uses them too, or a tool wrote them.

use super::Span;

impl Span {
    pub fn mark_read_only(&self) {
        let mut ranges = self.source.read_only.borrow_mut();
        let (mut start, mut end) = (self.start(), self.end());
        while let Some((&first, &last)) = ranges.range(..=end).next_back()
            && last >= start
        {
            ranges.remove(&first);
            (start, end) = (start.min(first), end.max(last));
        }
        ranges.insert(start, end);
    }

    /// Whether it overlaps such a range of its own source or, if it is empty, touches one.
    pub(super) fn is_read_only(&self) -> bool {
        let slack = usize::from(self.range().is_empty());
        let ranges = self.source.read_only.borrow();
        let last = ranges.range(..self.end() + slack).next_back();
        last.is_some_and(|(_, end)| end + slack > self.start())
    }
}
