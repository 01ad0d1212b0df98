//! The migration of `allow` in a stored `.userdata.yaml`: two rules of format version 1 have been split since.

const SPLIT: [(&str, &[&str]); 2] = [
    (
        "schema/suspect",
        &[
            "schema/null-mapping",
            "schema/key-case",
            "schema/mapping-alias",
            "schema/merge-key",
            "schema/decimal-mode",
            "schema/special-bits",
            "schema/hard-link-owner",
            "schema/no-install-section",
            "schema/plain-proxy",
            "schema/child-version",
            "schema/overwritten-partitions",
            "schema/wiped-filesystem",
            "schema/reserved-label",
            "schema/reuse-by-label",
            "schema/mirror-layout",
            "schema/root-cannot-grow",
            "schema/root-too-small",
        ],
    ),
    (
        "boot/command",
        &[
            "boot/operator-in-list",
            "boot/spaces-in-program",
            "boot/cut-by-comment",
            "boot/dropped-negation",
            "boot/command-too-early",
            "boot/not-executable",
        ],
    ),
];

/// The rules that a stored name stands for today.
pub fn successors(name: &str) -> Vec<&str> {
    let split = SPLIT.iter().find(|(retired, _)| *retired == name);
    split.map_or(vec![name], |(_, successors)| successors.to_vec())
}
