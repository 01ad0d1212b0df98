//! URLs as Go's `net/url` judges them.

use super::Spec;
use crate::diagnostic::wording::quote;
use crate::syntax::codec::data_url;

/// The scheme in lower case (empty if there is none), or why Go cannot parse the URL.
pub fn scheme(url: &str) -> Result<String, &'static str> {
    let (url, fragment) = url.split_once('#').unwrap_or((url, ""));
    if url.bytes().any(|byte| byte < 0x20 || byte == 0x7f) {
        return Err("it contains a control character");
    }
    let is_scheme = |name: &str| {
        name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
    };
    let (scheme, rest) = url
        .split_once(':')
        .filter(|(name, _)| is_scheme(name))
        .unwrap_or(("", url));
    let rest = rest.split('?').next().unwrap_or_default();
    if let Some(after) = rest.strip_prefix("//") {
        let authority = after.split('/').next().unwrap_or_default();
        let (user, host) = authority.rsplit_once('@').unwrap_or(("", authority));
        if !user
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-._:~!$&'()*+,;=%@".contains(c))
        {
            return Err("its user name or password has a character that needs a `%` escape");
        }
        check_host(host)?;
    }
    let is_escaped = |text: &str| {
        text.split('%')
            .skip(1)
            .all(|after| after.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2)
    };
    if !is_escaped(fragment) || (rest.starts_with('/') && !is_escaped(rest)) {
        return Err("a `%` starts no escape");
    }
    Ok(scheme.to_ascii_lowercase())
}

fn check_host(host: &str) -> Result<(), &'static str> {
    let after_address = if host.starts_with('[') {
        host.rsplit_once(']').ok_or("its host has no `]`")?.1
    } else {
        host
    };
    if host.starts_with('[') && !after_address.is_empty() && !after_address.starts_with(':') {
        return Err("text stands between its host's `]` and the port");
    }
    // The zone of an IPv6 address may escape more.
    let before_zone = if host.starts_with('[') {
        host.split("%25").next().unwrap_or(host)
    } else {
        host
    };
    if before_zone.split('%').skip(1).any(|escape| {
        escape.starts_with(|c: char| ('0'..='7').contains(&c)) && !escape.starts_with("25")
    }) {
        return Err("its host has a `%` escape for a plain character");
    }
    if after_address
        .rsplit_once(':')
        .is_some_and(|(_, port)| !port.bytes().all(|byte| byte.is_ascii_digit()))
    {
        return Err("its port is not a number");
    }
    if host.contains([' ', '\\', '^', '`', '{', '|', '}']) {
        Err("its host contains a character that no host can")
    } else {
        Ok(())
    }
}

pub fn is_http(url: &str) -> bool {
    matches!(scheme(url).as_deref(), Ok("http" | "https"))
}

/// Why Ignition refuses `url` as a resource's source.
pub fn source_problem(url: &str, spec: Spec) -> Option<String> {
    if data_url::is_data_url(url) {
        return data_url::decode(url).err();
    }
    let scheme = match scheme(url) {
        Ok(scheme) => scheme,
        Err(cause) => return Some(cause.into()),
    };
    let query = url
        .split('#')
        .next()
        .and_then(|url| url.split_once('?'))
        .map_or("", |(_, query)| query);
    let version = query
        .split('&')
        .find(|pair| pair.split('=').next() == Some("versionId"));
    let fields: Vec<&str> = url
        .split('?')
        .next()
        .unwrap_or_default()
        .splitn(6, ':')
        .collect();
    let names_object =
        |name: &str| name.matches('/').count() > usize::from(name.starts_with("accesspoint/"));
    match scheme.as_str() {
        "gs" if spec < Spec(2) => Some("`gs:` needs spec 3.2.0".into()),
        "arn" if spec < Spec(4) => Some("`arn:` needs spec 3.4.0".into()),
        "arn" if !matches!(fields[..], ["arn", _, "s3", _, _, name] if names_object(name)) => {
            Some("it is not the ARN of an S3 object".into())
        }
        "s3" | "arn" if matches!(version, Some("versionId" | "versionId=")) => {
            Some("its `versionId` is empty".into())
        }
        "http" | "https" | "tftp" | "s3" | "gs" | "arn" => None,
        "" => Some("it has no scheme".into()),
        other => Some(format!(
            "Ignition cannot fetch {}",
            quote(&format!("{other}:"))
        )),
    }
}
