//! File modes that were meant as octal and read as decimal.

/// What has the mode.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    File,
    Directory,
}

/// The mode that `mode`'s decimal digits spell in octal, where that one is usual and `mode` itself is not.
pub fn intended(mode: i64, subject: Subject) -> Option<i64> {
    if !(0..10_000).contains(&mode) {
        return None;
    }
    let octal = i64::from_str_radix(&mode.to_string(), 8).ok()?;
    (!is_usual(mode, subject) && is_usual(octal, subject)).then_some(octal)
}

/// Butane's idea of a typical mode.
pub fn is_usual(mode: i64, subject: Subject) -> bool {
    let classes = [mode >> 6 & 7, mode >> 3 & 7, mode & 7];
    let [owner, group, other] = classes;
    let (reads, writes, executes) = (
        |c: &i64| c & 4 != 0,
        |c: &i64| c & 2 != 0,
        |c: &i64| c & 1 != 0,
    );
    let narrows = group & other == other && owner & group == group;
    let needs_read = classes.iter().all(|class| *class == 0 || reads(class));
    let executes_alike = (0..3).all(|index| {
        let wider = &classes[index + 1..];
        !executes(&classes[index]) || !wider.iter().any(reads) || wider.iter().any(executes)
    });
    let (setuid, setgid, sticky) = (mode & 0o4000 != 0, mode & 0o2000 != 0, mode & 0o1000 != 0);
    let special_bits_fit = if subject == Subject::Directory {
        executes(&owner) && !setuid && (writes(&owner) || !(setgid || sticky))
    } else {
        !sticky && (!(setuid || setgid) || (executes(&owner) && !writes(&other)))
    };
    mode == 0
        || ((0..=0o7777).contains(&mode)
            && narrows
            && needs_read
            && reads(&owner)
            && executes_alike
            && special_bits_fit)
}

#[cfg(test)]
mod tests {
    use super::Subject::{Directory, File};

    #[test]
    fn only_an_odd_mode_with_usual_digits_looks_decimal() {
        for (mode, subject, expected) in [
            (644, File, Some(0o644)),
            (755, Directory, Some(0o755)),
            (420, File, None),
            (644, Directory, None),
            (493, File, None),
        ] {
            assert_eq!(super::intended(mode, subject), expected, "{mode}");
        }
    }
}
