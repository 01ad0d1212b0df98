//! `write_files`, and the files that other settings become.

use serde_json::json;

use super::{CORE, Lowering, known, node, not_known};
use crate::agent::ignition::{resource, url};
use crate::boot::model::{Change, Content, Existing, File, GuestPath};
use crate::boot::{Step, WRITE_FILES, images, new_folders};
use crate::diagnostic::Severity;
use crate::diagnostic::wording::quote;
use crate::ops::convert::gaps::Gap;
use crate::source::limits::Budget;
use crate::source::{Source, Span, Src};
use crate::syntax::doc::{Node, Value};

/// Neither image has the program that reads these.
const NEVER_READ: [&str; 9] = [
    "/etc/apt",
    "/etc/cloud",
    "/var/lib/cloud",
    "/etc/netplan",
    "/etc/network",
    "/etc/crontab",
    "/etc/cron.d",
    "/etc/cron.daily",
    "/etc/cron.hourly",
];

fn embedded(content: Src, span: &Span) -> Node {
    let mut resource = Node::map(span, Vec::new());
    resource.set("source", Node::new(span, Value::Bytes(content)));
    resource
}

impl Lowering<'_> {
    /// `stem` and `ending`, with a number between them if the payload has a file of that path.
    pub(super) fn free_path(&self, stem: &str, ending: &str) -> String {
        let numbered = (2..).map(|number| format!("{stem}-{number}{ending}"));
        let mut paths = [format!("{stem}{ending}")].into_iter().chain(numbered);
        paths
            .find(|path| !self.files.contains_key(path))
            .unwrap_or_default()
    }

    /// It replaces whatever the image has there, as under cloud-init.
    pub(super) fn write(&mut self, path: &str, content: Src, mode: u32, span: &Span) {
        self.put(
            path,
            embedded(content, span),
            Existing::Replaced,
            mode,
            span,
        );
    }

    pub(super) fn append_lines(&mut self, path: &str, mut text: String, span: &Span) {
        let last = self
            .files
            .get(path)
            .and_then(|file| file.items_at("append").last().or(file.get("contents")));
        if last
            .and_then(resource::stored)
            .is_some_and(|earlier| earlier.bytes().last().is_some_and(|&byte| byte != b'\n'))
        {
            text.insert(0, '\n');
        }
        let content = embedded(Source::decoded(span, "conversion", text.into_bytes()), span);
        self.put(path, content, Existing::Kept, 0o644, span);
    }

    /// Ignition takes one entry for a path. Under cloud-init, the last write gives the mode and the owner.
    fn put(
        &mut self,
        path: &str,
        resource: Node,
        existing: Existing,
        mode: u32,
        span: &Span,
    ) -> &mut Node {
        let fresh = node(span, json!({"path": path}));
        let entry = self.files.entry(path.into()).or_insert(fresh.clone());
        if existing == Existing::Kept {
            entry.push("append", resource);
        } else {
            *entry = fresh;
            entry.set("overwrite", Node::new(span, Value::Bool(true)));
            entry.set("contents", resource);
        }
        entry.remove("user");
        entry.remove("group");
        entry.set("mode", Node::new(span, Value::Int(mode.into())));
        entry
    }

    pub(super) fn file(&mut self, step: &Step, file: &File) -> Result<(), Gap> {
        let Change::Write { content, existing } = &file.change else {
            return Ok(());
        };
        let span = file.path.span();
        if !step.is_reached() {
            return Err(not_known(&step.span));
        }
        let written = known(&file.path)?;
        let path = self.in_cores_home(written, span);
        let first = self
            .origins
            .entry(path.as_str().into())
            .or_insert(written.clone());
        if first != written {
            let message = format!(
                "this and {} would both go to the home of `core`",
                quote(first.as_str())
            );
            return Err(Gap::new(span, message, "keep one of the two"));
        }
        self.refuse_place(&path, step, span)?;
        let mode = file.mode.as_ref().map_or(Ok(&0o644), known)?;
        if *mode > 0o777 {
            let message = "Ignition sets the setuid, setgid and sticky bits only from spec 3.6 on";
            return Err(Gap::new(
                span,
                message,
                "remove them here, and set them with `chmod` in `runcmd`",
            ));
        }
        let owner = self.owner(file, self.files.get(path.as_str()))?;
        let resource = self.resource(content, step)?;
        if let Some(text) = resource::stored(&resource) {
            self.written_script(&text);
        }
        let entry = self.put(path.as_str(), resource, *known(existing)?, *mode, span);
        owner
            .entries()
            .iter()
            .for_each(|side| entry.set(side.name(), side.value.clone()));
        let user = owner.str_at("user.name").unwrap_or("root");
        for folder in new_folders(&path, user, self.boot.home_of(user))
            .into_iter()
            .filter(|_| !owner.is_hollow())
        {
            let mut entry = owner.clone();
            entry.set("path", Node::string(span, folder));
            entry.set("mode", Node::new(span, Value::Int(0o755)));
            // An earlier file would have made it.
            if self.makers.entry(folder.into()).or_insert(step.number) == &step.number {
                self.directories.insert(folder.into(), entry);
            }
        }
        for parent in path.parents() {
            self.makers.entry(parent.into()).or_insert(step.number);
        }
        Ok(())
    }

    fn in_cores_home(&mut self, path: &GuestPath, span: &Span) -> GuestPath {
        let in_home = path
            .as_str()
            .strip_prefix("/home/")
            .and_then(|rest| rest.split_once('/'));
        let Some((name, rest)) = in_home.filter(|(name, _)| self.is_the_images_user(name)) else {
            return path.clone();
        };
        let message = format!(
            "the default user is `core` now, so this goes to its home and not to that of {}",
            quote(name)
        );
        self.gaps.tell(
            Gap::new(span, message, "change the scripts that name the old path")
                .graded(Severity::Warning),
        );
        GuestPath::new(&format!("/home/{CORE}/{rest}")).unwrap_or(path.clone())
    }

    fn refuse_place(&mut self, path: &GuestPath, step: &Step, span: &Span) -> Result<(), Gap> {
        let title = self.image.title;
        let elsewhere = format!("put it under {}", self.image.places_for_programs);
        if let Some(place) = images::REPLACED_AT_BOOT
            .into_iter()
            .find(|place| path.is_within(place))
        {
            let message = format!(
                "the booted system mounts its own `{place}`, which hides what Ignition writes there"
            );
            return Err(Gap::new(span, message, elsewhere));
        }
        if self.image.is_read_only(path.as_str()) {
            return Err(Gap::new(
                span,
                format!("this place is read-only on {title}"),
                elsewhere,
            ));
        }
        let mut points = self
            .boot
            .mounts()
            .filter(|(mount, _)| mount.is_declared())
            .filter_map(|(_, mount)| mount.point.as_ref()?.known());
        if step.module != WRITE_FILES
            && let Some(point) = points.find(|point| path.is_within(point.as_str()))
        {
            let message = format!(
                "Ignition writes this before {} is mounted, so the mount would hide it",
                quote(point.as_str())
            );
            return Err(Gap::new(
                span,
                message,
                "write it elsewhere, and move it there in `runcmd`",
            ));
        }
        if path.is_within("/var/lib/cloud/scripts") {
            return Err(Gap::new(
                span,
                "only cloud-init runs the scripts of this folder",
                "make it a part of its own, with its frequency as its type",
            ));
        }
        if let Some(place) = NEVER_READ.into_iter().find(|place| path.is_within(place)) {
            let gap = Gap::new(
                span,
                format!("this is written, but nothing on {title} reads `{place}`"),
                "remove it, or set the same in the image's own way",
            );
            self.gaps.tell(gap.graded(Severity::Warning));
        }
        Ok(())
    }

    /// Its `user` and `group`, where they are not root. An `owner` with one name leaves the other as it was.
    fn owner(&self, file: &File, earlier: Option<&Node>) -> Result<Node, Gap> {
        let mut sides = Node::map(file.path.span(), Vec::new());
        let Some(fact) = &file.owner else {
            return Ok(sides);
        };
        let (owner, span) = (known(fact)?, fact.span());
        for (side, name) in [("user", &owner.user), ("group", &owner.group)] {
            let is_given = owner.user.is_some() || owner.group.is_some();
            if let Some(kept) = earlier
                .and_then(|entry| entry.get(side))
                .filter(|_| is_given && name.is_none())
            {
                sides.set(side, kept.clone());
            }
            let Some(name) = name.as_deref().filter(|name| *name != "root") else {
                continue;
            };
            let now = match side {
                "user" => self.account_named(name),
                _ if self.has_group(name) => Some(name.into()),
                _ => self.is_the_images_user(name).then(|| CORE.into()),
            };
            let now = now.ok_or_else(|| self.no_such_name(name, span))?;
            sides.set(side, node(span, json!({"name": now})));
        }
        Ok(sides)
    }

    fn resource(&mut self, content: &Content, step: &Step) -> Result<Node, Gap> {
        let span = &step.span;
        if let Content::Nothing = content {
            return Ok(embedded(
                Source::decoded(span, "conversion", Vec::new()),
                span,
            ));
        }
        if let Some(text) = content
            .text(&mut Budget::default())
            .filter(|text| text.holes().is_empty())
        {
            return Ok(embedded(text, span));
        }
        let entry = self
            .boot
            .config()
            .items_at("write_files")
            .iter()
            .find(|entry| entry.span.id() == span.id());
        if entry.is_some_and(|entry| {
            entry.get("content").is_some_and(Node::is_null) && entry.get("source").is_none()
        }) {
            return self.resource(&Content::Nothing, step);
        }
        let Some((entry, uri)) = entry.and_then(|entry| Some((entry, entry.at("source.uri")?)))
        else {
            return Err(not_known(span));
        };
        if !uri.as_str().is_some_and(url::is_http) {
            return Err(Gap::new(
                &uri.span,
                "Ignition cannot fetch from here",
                "use an `https://` URL, or `content`",
            ));
        }
        let message = match entry.get("content") {
            Some(_) => {
                "Ignition has no fallback on `content`, and stops the boot if this cannot be fetched"
            }
            None => "Ignition stops the boot if this cannot be fetched",
        };
        self.gaps.tell(
            Gap::new(&uri.span, message, "use a host that is always up").graded(Severity::Warning),
        );
        let mut resource = node(&uri.span, json!({"source": uri.label()}));
        for header in entry.at("source.headers").map_or(&[][..], Node::entries) {
            let value = header
                .value
                .as_str()
                .ok_or_else(|| not_known(&header.value.span))?;
            resource.push(
                "httpHeaders",
                node(
                    &header.key.span,
                    json!({"name": header.name(), "value": value}),
                ),
            );
        }
        Ok(resource)
    }
}
