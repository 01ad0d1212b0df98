//! The files whose names say that all of their content is a secret.

use super::names::may_name_a_secret;

const NAMES: [&str; 12] = [
    "id_rsa",
    "id_dsa",
    "id_ecdsa",
    "id_ed25519",
    "netrc",
    "pgpass",
    "shadow",
    "gshadow",
    "key",
    "keyfile",
    "psk",
    "pass",
];
const ENDINGS: [&str; 8] = ["key", "keytab", "p12", "pfx", "jks", "psk", "pass", "pwd"];
/// Programs and public halves, whatever they are about.
const OPEN_ENDINGS: [&str; 11] = [
    "sh", "bash", "py", "ps1", "service", "timer", "path", "pub", "crt", "tf", "tofu",
];

pub fn is_secret_file(path: &str) -> bool {
    let path = path.to_lowercase();
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", &path));
    let name = name.trim_start_matches('.');
    let ending = name.rsplit_once('.').map_or("", |(_, ending)| ending);
    let is_open =
        OPEN_ENDINGS.contains(&ending) || folder.ends_with("bin") || folder.ends_with("pam.d");
    let is_in_store = matches!(
        folder.rsplit('/').next(),
        Some("secrets" | ".secrets" | "credstore" | "credentials")
    );
    !is_open
        && (NAMES.contains(&name)
            || ENDINGS.contains(&ending)
            || is_in_store
            || (name.ends_with("_key") || name.ends_with("-key"))
            || may_name_a_secret(name.as_bytes()))
}
