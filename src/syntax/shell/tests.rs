use super::*;
use crate::source::Source;
use crate::source::limits::{SHELL_NESTING, SHELL_WORDS};

fn read(text: &str, dialect: Dialect) -> Script {
    parse(&Source::input("f", text), dialect, &mut Budget::default())
}

fn cause(text: &str, dialect: Dialect) -> Option<Cause> {
    read(text, dialect).stop.map(|stop| stop.cause)
}

/// The words of each simple command, as they stand in the file.
fn words(text: &str) -> Vec<Vec<String>> {
    let script = read(text, Dialect::Bash);
    assert!(script.stop.is_none(), "{text}: {:?}", script.stop);
    let written = |word: &Word| word.span.written().text().into_owned();
    let simple = script
        .commands()
        .into_iter()
        .filter(|command| matches!(command.kind, Kind::Simple { .. }));
    simple
        .map(|command| command.words().map(written).collect())
        .collect()
}

#[test]
fn a_word_is_exactly_its_text() {
    assert_eq!(
        words("  é=1 a\\\nb   \"c  $d\" ${e:- f  g}  2>&1 # h"),
        [["é=1", "a\\\nb", "\"c  $d\"", "${e:- f  g}", "1"]]
    );
    assert_eq!(
        words("a $(b   c) `d \\`e\\``"),
        [
            &["a", "$(b   c)", "`d \\`e\\``"][..],
            &["b", "c"],
            &["d", "`e\\`"],
            &["e"]
        ]
    );
}

#[test]
fn the_line_that_opens_a_here_document_is_read_like_any_other() {
    let text = "cat <<EOF > \"${F}\" && tee <<-'END' $(pwd)\n$x 'a\nEOF\n\t$y\n\tEND\nlast\n";
    assert_eq!(
        words(text),
        [
            &["cat", "EOF", "\"${F}\""][..],
            &["tee", "$(pwd)", "'END'"],
            &["pwd"],
            &["last"]
        ]
    );
    let script = read(text, Dialect::Sh);
    let bodies: Vec<_> = script.here_documents.iter().map(Word::literal).collect();
    assert_eq!(bodies, [None, Some("$y\n".into())]);
    assert_eq!(script.here_documents[0].span.text(), "$x 'a\n");
    assert_eq!(
        script.commands()[0].redirections[1].span.text(),
        "> \"${F}\""
    );
}

#[test]
fn only_a_word_that_always_gives_the_same_argument_is_literal() {
    for (word, expected) in [
        ("a'b c'\\d\"e\\\"\\f\"", Some("ab cde\"\\f")),
        ("''", Some("")),
        ("[", Some("[")),
        ("'*'$", Some("*$")),
        ("*.conf", None),
        ("~/a", None),
        ("{a,b}", None),
        ("\"$a\"", None),
        ("$'\\n'", None),
    ] {
        let script = read(&format!(": {word}"), Dialect::Bash);
        let read = script.commands()[0].words().nth(1).unwrap().literal();
        assert_eq!(read.as_deref(), expected, "{word}");
    }
}

#[test]
fn both_shells_accept_these() {
    for text in [
        "",
        "for i do :; done",
        "x=$(case a in a) echo b;; esac)",
        "x=$(cat <<EOF\nit's\nEOF\n)",
        "cat <<EOF\nno end",
        "if ! a; then { b; } elif (c) then :; else d & fi > e",
        "case a in (a|b) ;; c) d\nesac",
        "f() { echo } fi; }\nwhile a\ndo b; done",
        "echo \"${a:-\"b c\"}\" $((1 + (2 * 3))) ${#a} a#b",
        "[[ -f a ]] && b &> c",
    ] {
        assert_eq!(
            [Dialect::Sh, Dialect::Bash].map(|shell| cause(text, shell)),
            [None, None],
            "{text}"
        );
    }
}

#[test]
fn only_bash_accepts_these() {
    for text in [
        "select a in b c; do :; done",
        "for ((;;)); do :; done",
        "for ((i = 0; i < 3; i++)) { :; }",
        "for x in a; { :; }",
        "function f {\n:\n}",
        "f-g() { :; }",
        "a=(1 \"2\" # three\n [4]=5); local b+=(6)",
        "diff <(a) <(b) <<< c |& d",
        "[[ $a =~ ^(b| c)+$ && ( ! -f d || e < f ) ]]",
        "case a in @(b|c)) : ;& d) : ;;& esac",
        "coproc name { :; }",
    ] {
        assert_eq!(cause(text, Dialect::Bash), None, "{text}");
        assert!(
            matches!(cause(text, Dialect::Sh), Some(Cause::Syntax(..))),
            "{text}"
        );
    }
}

#[test]
fn a_syntax_error_has_its_place_and_keeps_the_commands_before_it() {
    for (text, culprit) in [
        ("if a; then b", "if"),
        ("if a; then fi", "fi"),
        ("a; ; b", ";"),
        ("echo 'a", "'"),
        ("echo $(a", "$("),
        ("echo ${a", "${"),
        ("{ a }", "{"),
        ("a\ndone", "done"),
        ("echo (a)", "a"),
        ("a > | b", "|"),
    ] {
        for dialect in [Dialect::Sh, Dialect::Bash] {
            let script = read(&format!("first\n{text}"), dialect);
            assert_eq!(script.commands()[0].span.text(), "first");
            assert_eq!(script.stop.unwrap().span.text(), culprit, "{text}");
        }
    }
}

#[test]
fn nesting_is_read_up_to_its_limit_and_refused_past_it() {
    for (open, close) in [
        ("case a in a) ", " ;; esac"),
        ("( ", " )"),
        ("{ ", "; }"),
        ("if :; then ", "; fi"),
        (": $( ", " )"),
        (": \"${a[", "]}\""),
        (": $((", "))"),
    ] {
        let nested = |depth| format!("{}:{}", open.repeat(depth), close.repeat(depth));
        for dialect in [Dialect::Sh, Dialect::Bash] {
            assert_eq!(cause(&nested(20), dialect), None, "{open}");
            for depth in [SHELL_NESTING + 1, 1000, 100_000] {
                assert_eq!(
                    cause(&nested(depth), dialect),
                    Some(Cause::Over(Limit::ShellNesting)),
                    "{open}"
                );
            }
        }
    }
}

#[test]
fn the_number_of_words_is_bounded() {
    let script = |words| cause(&"a;".repeat(words), Dialect::Sh);
    assert_eq!(script(SHELL_WORDS), None);
    assert_eq!(
        script(SHELL_WORDS + 1),
        Some(Cause::Over(Limit::ShellWords))
    );
}

#[test]
fn looking_ahead_for_arithmetic_is_bounded() {
    let text = "((a # ((\n) )\n".repeat(2000) + &") ".repeat(5000);
    assert_eq!(
        cause(&text, Dialect::Bash),
        Some(Cause::Over(Limit::ShellNesting))
    );
}

#[test]
fn here_documents_nest_within_the_same_limit() {
    let nested = |depth| {
        (0..depth).fold(String::from(":"), |inner, n| {
            format!("cat <<E{n}\n$({inner}\n)\nE{n}")
        })
    };
    assert_eq!(read(&nested(20), Dialect::Sh).commands().len(), 21);
    assert_eq!(
        cause(&nested(1000), Dialect::Bash),
        Some(Cause::Over(Limit::ShellNesting))
    );
}
