//! What the name of a key, a variable or an option says about its value.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    PrivateKey,
    Password,
    Credential,
    /// Masked but not reported: a hash, or what only might be a secret.
    Sensitive,
}

const PASSWORD_NAMES: [&str; 5] = ["password", "passwd", "passphrase", "_pass", "_pwd"];
const CREDENTIAL_NAMES: [&str; 18] = [
    "secret",
    "token",
    "secretkey",
    "secret_key",
    "access_key",
    "access_key_id",
    "apikey",
    "api_key",
    "authkey",
    "privatekey",
    "presharedkey",
    "accountkey",
    "registration_key",
    "activation_key",
    "temp_url_sig",
    "amz_signature",
    "client_key_data",
    "authorization",
];
/// etcd's cluster token only keeps clusters apart, and the last three name a secret that is elsewhere.
const HIDDEN_NAMES: [&str; 11] = [
    "passwordhash",
    "password_hash",
    "hashed_passwd",
    "private_key",
    "validation_cert",
    "&sig",
    "cluster_token",
    "crypted_password",
    "existingsecret",
    "pullsecret",
    "tlssecret",
];
/// Switches, and directives of nginx and PAM.
const SWITCHES: [&str; 10] = [
    "nopasswd",
    "chpasswd",
    "lock_passwd",
    "/passwd",
    "_expire",
    "proxy_pass",
    "cgi_pass",
    "uwsgi_pass",
    "grpc_pass",
    "first_pass",
];
const TELLING_WORDS: [&str; 17] = [
    "password",
    "passwd",
    "passphrase",
    "secret",
    "token",
    "credential",
    "apikey",
    "api_key",
    "access_key",
    "private_key",
    "license_key",
    "encryption_key",
    "auth_key",
    "_pass_",
    "_pwd_",
    "_psk_",
    "_key_base",
];
/// A name that ends so tells of a secret, and holds none.
const ABOUT_ONE: [&str; 12] = [
    "file",
    "path",
    "dir",
    "name",
    "authentication",
    "type",
    "ttl",
    "length",
    "arn",
    "_id",
    "tokens",
    "emptypasswords",
];

fn ends_with(text: &[u8], name: &str) -> bool {
    let same = |(ours, theirs): (&u8, u8)| {
        ours.to_ascii_lowercase() == theirs || (*ours == b'-' && theirs == b'_')
    };
    text.len() >= name.len() && text.iter().rev().zip(name.bytes().rev()).all(same)
}

/// For each last letter of a telling name, the letters that may stand before it, as bits. Few names pass this sieve.
static LAST_TWO: [u32; 32] = {
    let lists: [&[&str]; 3] = [&HIDDEN_NAMES, &PASSWORD_NAMES, &CREDENTIAL_NAMES];
    let (mut sieve, mut list) = ([0; 32], 0);
    while list < lists.len() {
        let mut names = lists[list];
        while let [name, others @ ..] = names {
            if let [.., before, last] = name.as_bytes() {
                sieve[*last as usize % 32] |= 1 << (*before % 32);
            }
            names = others;
        }
        list += 1;
    }
    sieve
};

/// What a key or variable whose name ends `text` holds.
pub fn kind_of_name(text: &[u8]) -> Option<Kind> {
    let [before, last] = text.last_chunk()?;
    if LAST_TWO[usize::from(last % 32)] & 1 << (before % 32) == 0 {
        return None;
    }
    let is_among = |names: &[&str]| names.iter().any(|name| ends_with(text, name));
    if is_among(&SWITCHES) {
        return None;
    }
    let lists = [
        (&HIDDEN_NAMES[..], Kind::Sensitive),
        (&PASSWORD_NAMES, Kind::Password),
        (&CREDENTIAL_NAMES, Kind::Credential),
    ];
    lists
        .into_iter()
        .find(|(names, _)| is_among(names))
        .map(|(_, kind)| kind)
}

/// Whether a telling word stands anywhere in a name.
pub fn may_name_a_secret(name: &[u8]) -> bool {
    if kind_of_name(name).is_some() {
        return true;
    }
    if SWITCHES
        .iter()
        .chain(&ABOUT_ONE)
        .any(|ending| ends_with(name, ending))
    {
        return false;
    }
    let plain = |&byte: &u8| match byte {
        b'-' | b'.' => '_',
        _ => char::from(byte.to_ascii_lowercase()),
    };
    let words = String::from_iter(b"_".iter().chain(name).chain(b"_").map(plain));
    let is_misspelt_password =
        |word: &str| (7..=9).contains(&word.len()) && strsim::osa_distance(word, "password") == 1;
    TELLING_WORDS.iter().any(|word| words.contains(word))
        || words.split('_').any(is_misspelt_password)
}

/// Values that ask for something, and are no secret under any name. The last two are from `nsswitch.conf`.
pub fn is_keyword(value: &[u8]) -> bool {
    [
        "true", "false", "yes", "no", "null", "none", "random", "r", "files", "compat",
    ]
    .iter()
    .any(|word| value.eq_ignore_ascii_case(word.as_bytes()))
}
