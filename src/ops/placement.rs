//! A file or a tree from disk, and where it goes on the guest: `--file`, or an entry of `files` in `parts.yaml`.

use serde::Deserialize;

use crate::diagnostic::wording::quote;

const FORM: &str = "write `LOCAL:/GUEST`, which `:MODE`, `:USER` and `:GROUP` may follow";
/// Linux takes no longer name of a file, and no longer path.
const LONGEST_NAME: usize = 255;
const LONGEST_PATH: usize = 4095;

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a mapping with `from` and `to`")]
pub struct Placement {
    pub from: String,
    pub to: String,
    /// Octal, as it is written.
    pub mode: Option<String>,
    pub user: Option<String>,
    pub group: Option<String>,
}

impl Placement {
    pub fn mode(&self) -> Option<u32> {
        let digits = self.mode.as_deref()?.trim_start_matches("0o");
        let mode = u32::from_str_radix(digits, 8).ok()?;
        (mode <= 0o7777 && !digits.starts_with('+')).then_some(mode)
    }

    pub fn check(&self) -> Result<(), String> {
        if self.from.is_empty() {
            return Err("the local path is empty; write `.` for this folder".into());
        }
        check_guest_path(&self.to)?;
        if let (Some(written), None) = (&self.mode, self.mode()) {
            return Err(format!(
                "the mode {} is not octal, such as 0640",
                quote(written)
            ));
        }
        let is_odd = |c: char| c.is_whitespace() || c.is_control() || ":/,".contains(c);
        let mut names = self.user.iter().chain(&self.group);
        match names.find(|name| name.is_empty() || name.starts_with('-') || name.contains(is_odd)) {
            Some(name) => Err(format!(
                "{} is not the name of an account or a group",
                quote(name)
            )),
            None => Ok(()),
        }
    }
}

pub fn check_guest_path(path: &str) -> Result<(), String> {
    let cause = if !path.starts_with('/') {
        "is relative; start it with `/`"
    } else if path.split('/').any(|name| name == "..") {
        "has `..` in it; write the whole path"
    } else if path.contains('\0') {
        "has a NUL in it"
    } else if path.len() > LONGEST_PATH || path.split('/').any(|name| name.len() > LONGEST_NAME) {
        "is longer than Linux allows"
    } else {
        return Ok(());
    };
    Err(format!("the guest path {} {cause}", quote(path)))
}

impl std::str::FromStr for Placement {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // A local path may have colons of its own, as on Windows.
        let colon = text.rfind(":/").or(text.find(':')).ok_or(FORM)?;
        let mut fields = text[colon + 1..].split(':');
        let to = fields.next().unwrap_or_default().into();
        let mut next = || {
            fields
                .next()
                .filter(|field| !field.is_empty())
                .map(str::to_owned)
        };
        let placement = Self {
            from: text[..colon].into(),
            to,
            mode: next(),
            user: next(),
            group: next(),
        };
        if fields.next().is_some() {
            return Err(FORM.into());
        }
        placement.check().map(|()| placement)
    }
}

impl std::fmt::Display for Placement {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let rest =
            [&self.mode, &self.user, &self.group].map(|field| field.as_deref().unwrap_or_default());
        let text = format!("{}:{}:{}", self.from, self.to, rest.join(":"));
        out.write_str(text.trim_end_matches(':'))
    }
}
