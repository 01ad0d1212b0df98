//! Paths on the guest, which are slash-separated wherever we run.

/// As Go's `path.Clean`: no empty or `.` segments, and `..` applied where it can be.
pub fn clean(path: &str) -> String {
    let is_absolute = path.starts_with('/');
    let mut segments: Vec<&str> = Vec::new();
    for segment in path
        .split('/')
        .filter(|segment| !matches!(*segment, "" | "."))
    {
        match (segment, segments.last()) {
            ("..", Some(&last)) if last != ".." => drop(segments.pop()),
            ("..", None) if is_absolute => {}
            _ => segments.push(segment),
        }
    }
    format!(
        "{}{}",
        if is_absolute { "/" } else { "" },
        segments.join("/")
    )
}

pub fn is_clean(path: &str) -> bool {
    path == "/"
        || path
            .strip_prefix('/')
            .is_some_and(|rest| rest.split('/').all(|s| !matches!(s, "" | "." | "..")))
}

/// Whether `path` is `directory` or lies below it.
pub fn is_within(path: &str, directory: &str) -> bool {
    path.strip_prefix(directory.trim_end_matches('/'))
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
