//! Whether a fix may be applied unasked.

/// A key with one of these words in it, or below one, can open a login or delete data when it comes to life.
const RISKY_WORDS: [&str; 23] = [
    "user",
    "group",
    "ssh",
    "pass",
    "pw",
    "sudo",
    "doas",
    "root",
    "identity",
    "auth",
    "disk",
    "fs_setup",
    "filesystem",
    "mount",
    "swap",
    "raid",
    "luks",
    "storage",
    "wipe",
    "overwrite",
    "remove",
    "should",
    "power",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Applicability {
    /// It keeps what the author meant.
    Safe,
    /// It guesses, opens a login or deletes data.
    Unsafe,
}

impl Applicability {
    /// Of a change that makes a setting work as it is written. `path` has the keys that lead to it.
    pub fn of_setting(path: &[&str]) -> Self {
        let is_risky = |key: &&str| {
            RISKY_WORDS
                .iter()
                .any(|word| key.to_lowercase().contains(word))
        };
        if path.iter().any(is_risky) {
            Self::Unsafe
        } else {
            Self::Safe
        }
    }
}
