//! A scratch folder to run the program in.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use base64::Engine;
use serde_json::Value;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_userdata");
pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");
pub const CONFIG: &str = "#cloud-config\nhostname: web\nruncmd:\n  - date\n";

pub struct Folder(tempfile::TempDir);

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub bytes: Vec<u8>,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn with<T: AsRef<[u8]>>(files: &[(&str, T)]) -> Self {
        let folder = Self::new();
        files
            .iter()
            .for_each(|(name, content)| folder.write(name, content));
        folder
    }

    /// A folder with a copy of `samples/` in it.
    pub fn with_samples() -> Self {
        let folder = Self::new();
        for path in files_below(&Path::new(ROOT).join("samples")) {
            folder.write(
                path.strip_prefix(ROOT).unwrap().to_str().unwrap(),
                std::fs::read(&path).unwrap(),
            );
        }
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// The arguments are split at blanks.
    pub fn run(&self, line: &str) -> Run {
        self.pipe(line, b"")
    }

    pub fn pipe(&self, line: &str, input: impl AsRef<[u8]>) -> Run {
        self.call(&line.split_whitespace().collect::<Vec<_>>(), input)
    }

    pub fn call(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> Run {
        self.spawn(Command::new(PROGRAM).args(arguments), input.as_ref())
    }

    /// Runs a line of `sh` with the program on its path.
    #[cfg(unix)]
    pub fn shell(&self, line: &str) -> Run {
        let path = format!(
            "{}:{}",
            Path::new(PROGRAM).parent().unwrap().display(),
            std::env::var("PATH").unwrap()
        );
        self.spawn(
            Command::new("bash").args(["-c", line]).env("PATH", path),
            b"",
        )
    }

    fn spawn(&self, command: &mut Command, input: &[u8]) -> Run {
        let command = command
            .current_dir(self.0.path())
            .env_remove("CLICOLOR_FORCE");
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output().unwrap()
        });
        let [stdout, stderr] = [&output.stdout, &output.stderr]
            .map(|bytes| String::from_utf8_lossy(bytes).into_owned());
        let code = output
            .status
            .code()
            .unwrap_or_else(|| panic!("killed: {stderr}"));
        assert!(!stderr.contains("panicked"), "{stderr}");
        Run {
            code,
            bytes: output.stdout,
            stdout,
            stderr,
        }
    }

    /// The findings of `validate` with these arguments.
    pub fn findings(&self, arguments: &str) -> Vec<Value> {
        self.run(&format!("validate --format json {arguments}"))
            .json()["diagnostics"]
            .as_array()
            .unwrap()
            .clone()
    }

    /// Each finding as `rule@line`.
    pub fn brief(&self, arguments: &str) -> Vec<String> {
        self.findings(arguments)
            .iter()
            .map(|found| format!("{}@{}", found["rule"].as_str().unwrap(), found["line"]))
            .collect()
    }

    /// One field of each part of a payload.
    pub fn parts(&self, payload: &[u8], field: &str) -> Vec<Value> {
        let report = self.pipe("inspect --format json", payload).json();
        report["parts"]
            .as_array()
            .unwrap()
            .iter()
            .map(|part| part[field].clone())
            .collect()
    }

    pub fn merged(&self, payload: &[u8]) -> Value {
        self.pipe("inspect --merged --show-secrets --format json", payload)
            .ok()
            .json()
    }
}

impl Run {
    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.code, 0, "{}{}", self.stdout, self.stderr);
        self
    }

    /// Asserts the exit status, and that each of `words` is said on either stream.
    #[track_caller]
    pub fn says(self, code: i32, words: &[&str]) -> Self {
        let said = format!("{}{}", self.stdout, self.stderr);
        assert_eq!(self.code, code, "{said}");
        words
            .iter()
            .for_each(|word| assert!(said.contains(word), "{word:?} is missing from:\n{said}"));
        self
    }

    #[track_caller]
    pub fn hides(self, word: &str) -> Self {
        assert!(
            !self.stdout.contains(word) && !self.stderr.contains(word),
            "{word:?} is shown: {}{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.bytes)
            .unwrap_or_else(|error| panic!("{error}: {}{}", self.stdout, self.stderr))
    }
}

pub fn files_below(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = entries
        .flat_map(|path| {
            if path.is_dir() {
                files_below(&path)
            } else {
                vec![path]
            }
        })
        .collect();
    files.sort();
    files
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

pub fn gunzip(bytes: &[u8]) -> Vec<u8> {
    let mut plain = Vec::new();
    flate2::read::GzDecoder::new(bytes)
        .read_to_end(&mut plain)
        .unwrap();
    plain
}

pub fn base64(bytes: impl AsRef<[u8]>) -> String {
    base64::engine::general_purpose::STANDARD.encode(bytes)
}

pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    <sha2::Sha256 as sha2::Digest>::digest(bytes)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

/// Letters that hardly compress.
pub fn noise(length: usize) -> String {
    let mut random = fastrand::Rng::with_seed(length as u64);
    let block: String = std::iter::repeat_with(|| random.alphabetic())
        .take(length.min(1 << 18))
        .collect();
    block.repeat(length / block.len().max(1) + 1)[..length].to_owned()
}

/// A script of about `length` bytes that compresses well.
pub fn long_script(length: usize) -> String {
    let lines = (0..length / 40)
        .map(|number| format!("install -m 0644 a{number:05} /srv/app/{number:05}.d\n"));
    format!("#!/bin/sh\n{}", lines.collect::<String>())
}

/// A message of parts given as their headers and body.
pub fn mime(parts: &[(&str, &str)]) -> String {
    let parts: String = parts
        .iter()
        .map(|(headers, body)| format!("--B\n{headers}\n{body}\n"))
        .collect();
    format!("MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=B\n\n{parts}--B--\n")
}

/// An Ignition config with these files.
pub fn ignition(version: &str, files: Value) -> String {
    serde_json::json!({"ignition": {"version": version}, "storage": {"files": files}}).to_string()
}

/// The records of a `.jsonl.gz` file.
pub fn json_lines<T: serde::de::DeserializeOwned>(packed: &[u8]) -> Vec<T> {
    serde_json::Deserializer::from_slice(&gunzip(packed))
        .into_iter()
        .map(Result::unwrap)
        .collect()
}
