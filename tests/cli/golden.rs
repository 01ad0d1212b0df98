//! The bytes that `pack` and `compress` emit are a promise: other bytes replace users' instances.
//!
//! The inputs are made here and not read from `samples/`, so that those stay free to change.

use crate::support::*;

fn inputs() -> Folder {
    let file = |number: usize| {
        format!(
            "  - path: /opt/{number}\n    contents:\n      inline: {}\n",
            serde_json::json!(long_script(400 * number))
        )
    };
    Folder::with(&[
        (
            "a.yaml",
            format!(
                "#cloud-config\n# why\nwrite_files:\n  - path: /opt/a\n    encoding: b64\n    content: {}\n",
                base64(long_script(3000))
            ),
        ),
        (
            "b.sh",
            format!("{}echo 'café = 日本'\n", long_script(30_000)),
        ),
        (
            "c.bu",
            format!(
                "variant: fcos\nversion: 1.5.0\nstorage:\n  files:\n{}",
                (1..12).map(file).collect::<String>()
            ),
        ),
        ("large.sh", long_script(1_200_000)),
    ])
}

#[test]
fn the_framing_is_fixed() {
    let folder = Folder::with(&[
        ("a.yaml", "#cloud-config\n{}\n"),
        ("b.sh", "#!/bin/sh\necho é = 1 && date\n"),
    ]);
    let expected = "MIME-Version: 1.0\r\nContent-Type: multipart/mixed; boundary=\"+_\"\r\n\r\n--+_\r\n\
        Content-Type: text/cloud-config\r\nContent-Disposition: attachment; filename=\"a.yaml\"\r\n\r\n#cloud-config\n{}\n\r\n--+_\r\n\
        Content-Type: text/x-shellscript\r\nContent-Disposition: attachment; filename=\"b.sh\"\r\n\
        Content-Transfer-Encoding: quoted-printable\r\n\r\n#!/bin/sh\necho =C3=A9 =3D 1 && date\n\r\n--+_--\r\n";
    assert_eq!(folder.run("pack a.yaml b.sh").ok().stdout, expected);
}

#[test]
fn the_compressed_forms_are_fixed() {
    let folder = inputs();
    let pinned = [
        ("pack a.yaml b.sh --gzip", "b2c3231bb84a60ae"),
        ("pack a.yaml b.sh --gzip --minify", "b7eba2dc3e3c5994"),
        (
            "pack a.yaml b.sh --gzip --provider digitalocean",
            "bfe0cbd88b1172f1",
        ),
        ("pack a.yaml a.yaml --merge", "b45630dccfc34353"),
        ("pack c.bu", "6917d5ee9b770136"),
        ("pack c.bu --gzip", "33f3ec7a311e3677"),
        ("compress c.bu --provider akamai", "ae749aad2c464ecb"),
        ("compress large.sh", "77c357e7f0afbdc9"),
    ];
    let actual =
        pinned.map(|(line, _)| (line, sha256(folder.run(line).ok().bytes)[..16].to_owned()));
    assert_eq!(
        actual,
        pinned.map(|(line, digest)| (line, digest.to_owned()))
    );
}
