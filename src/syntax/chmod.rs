//! Modes as `chmod` reads them, in octal or in letters.

const ALL: u32 = 0o7777;
const SET_IDS: u32 = 0o6000;
const EXECUTE: u32 = 0o111;

/// A mode, of which some bits may not be known.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Mode {
    bits: u32,
    known: u32,
}

impl Mode {
    pub fn of(bits: u32) -> Self {
        Self::partly(bits, ALL)
    }

    pub fn partly(bits: u32, known: u32) -> Self {
        Self {
            bits: bits & known & ALL,
            known: known & ALL,
        }
    }

    pub fn exact(self) -> Option<u32> {
        (self.known == ALL).then_some(self.bits)
    }

    /// Whether any of these bits is set.
    pub fn has_any(self, bits: u32) -> Option<bool> {
        let is_set = self.bits & bits != 0;
        (is_set || self.known & bits == bits).then_some(is_set)
    }

    pub fn is_executable(self) -> Option<bool> {
        self.has_any(EXECUTE)
    }

    pub fn with(self, bits: u32) -> Self {
        Self::partly(self.bits | bits, self.known | bits)
    }

    pub fn without(self, bits: u32) -> Self {
        Self::partly(self.bits & !bits, self.known | bits)
    }

    fn unsure_of(self, bits: u32) -> Self {
        Self::partly(self.bits, self.known & !bits)
    }

    /// What a new file gets that asks for this mode. A umask that is not known is taken to spare the owner.
    pub fn under(self, umask: Option<u32>) -> Self {
        match umask {
            Some(umask) => self.without(umask),
            None => self.unsure_of(self.bits & 0o077),
        }
    }

    /// `None` for text that is no mode, or that copies one class's bits to another.
    pub fn changed(self, text: &str, is_folder: bool, umask: Option<u32>) -> Option<Self> {
        if let Some(bits) = octal(text) {
            // A folder keeps its setgid bit, unless five digits are given.
            let kept = if is_folder && text.len() < 5 {
                SET_IDS & !bits
            } else {
                0
            };
            return Some(Self::partly(bits | (self.bits & kept), !kept | self.known));
        }
        text.split(',')
            .try_fold(self, |mode, clause| mode.clause(clause, is_folder, umask))
    }

    fn clause(mut self, clause: &str, is_folder: bool, umask: Option<u32>) -> Option<Self> {
        let (who, mut rest) = clause.split_at(clause.find(['+', '-', '='])?);
        let classes = who
            .chars()
            .try_fold(0, |all, letter| Some(all | class(letter)?))?;
        let (classes, masked, in_doubt) = match (classes, umask) {
            (0, Some(umask)) => (ALL, umask, 0),
            (0, None) => (ALL, 0, 0o077),
            _ => (classes, 0, 0),
        };
        while let Some(operator) = rest.chars().next() {
            let end = rest[1..]
                .find(['+', '-', '='])
                .map_or(rest.len(), |at| at + 1);
            let letters = &rest[1..end];
            rest = &rest[end..];
            let mut bits = letters
                .chars()
                .try_fold(0, |all, letter| Some(all | permission(letter)?))?;
            let mut unsure = bits & in_doubt;
            match is_folder.then_some(true).or(self.is_executable()) {
                _ if !letters.contains('X') => {}
                Some(searches) => bits |= if searches { EXECUTE } else { 0 },
                None => unsure |= EXECUTE & !bits,
            }
            let bits = bits & classes & !masked;
            self = match operator {
                '+' => self.with(bits),
                '-' => self.without(bits),
                _ => self
                    .without(classes & !(if is_folder { SET_IDS } else { 0 }))
                    .with(bits),
            }
            .unsure_of(unsure & classes);
        }
        Some(self)
    }
}

pub fn octal(text: &str) -> Option<u32> {
    let bits = u32::from_str_radix(text, 8).ok()?;
    (bits <= ALL && !text.starts_with('+')).then_some(bits)
}

fn class(letter: char) -> Option<u32> {
    Some([0o4700, 0o2070, 0o1007, ALL]["ugoa".find(letter)?])
}

fn permission(letter: char) -> Option<u32> {
    Some([0o444, 0o222, EXECUTE, SET_IDS, 0o1000, 0]["rwxstX".find(letter)?])
}

#[cfg(test)]
mod tests {
    use super::Mode;

    #[test]
    fn a_mode_changes_as_under_gnu_chmod() {
        for (old, text, is_folder, new) in [
            (0o644, "+x", false, 0o755),
            (0o644, "+w", false, 0o644),
            (0o644, "u+x,go-r", false, 0o700),
            (0o644, "a=rX", false, 0o444),
            (0o700, "a=rX", true, 0o555),
            (0o2755, "750", true, 0o2750),
            (0o2755, "00750", true, 0o750),
            (0o4755, "750", false, 0o750),
            (0o755, "g+s,o=", true, 0o2750),
        ] {
            let changed = Mode::of(old).changed(text, is_folder, Some(0o022));
            assert_eq!(changed.and_then(Mode::exact), Some(new), "{text}");
        }
        let partly = Mode::default().changed("u+x", false, None).unwrap();
        assert_eq!((partly.exact(), partly.is_executable()), (None, Some(true)));
    }
}
