//! Calls to a PowerShell tool. The verdicts for each kind of rule are in `tests/cases/powershell.jsonl`.

use crate::support::{call, effects as posix_effects, rule, site, verdict};
use intent_review_rules::{Action, Call, Effects, NoDisk, TooLarge, analyse, proves};
use serde_json::json;

pub fn powershell(script: &str) -> Call<'_> {
    Call { tool: "PowerShell", ..call(Action::Shell(script)) }
}

pub fn is_push_seen(script: &str) -> bool {
    let no_push = rule(json!({"kind": "command", "commands": ["git push"]}));
    verdict(&no_push, &site(&NoDisk), &powershell(script)).is_some()
}

#[allow(clippy::unwrap_used)]
fn effects(script: &str) -> Effects {
    analyse(&powershell(script), &site(&NoDisk)).unwrap()
}

fn refusal(script: &str) -> Option<TooLarge> {
    analyse(&powershell(script), &site(&NoDisk)).err()
}

#[test]
fn the_name_of_the_tool_decides_the_language() {
    let removes = |tool| {
        let call = Call { tool, ..powershell("ri a.txt") };
        !analyse(&call, &site(&NoDisk)).unwrap().removes().is_empty()
    };
    assert_eq!(
        ["PowerShell", "powershell", "pwsh", "Bash"].map(removes),
        [true, true, true, false]
    );
}

#[test]
fn a_script_has_the_same_effects_as_its_posix_twin() {
    for (script, twin) in [
        (r"Set-Location src; Remove-Item .\a.py, b.py", "cd src; rm a.py b.py"),
        ("Copy-Item a.txt out/; Move-Item b.txt c.txt", "cp a.txt out/; mv b.txt c.txt"),
        ("'x' > a; Add-Content b y; Get-Content c", "echo x > a; echo y >> b; cat c"),
        ("gci src -r -Filter *.py | ri", "find src -name '*.py' -delete"),
        ("'x' | tee a | sed -i s/a/b/ b", "echo x | tee a | sed -i s/a/b/ b"),
    ] {
        let files = |effects: Effects| (effects.reads(), effects.writes(), effects.removes());
        assert_eq!(files(effects(script)), files(posix_effects(twin)), "{script}");
    }
}

/// Each expected list is what PowerShell 7.6 passed to a program on Linux.
#[test]
fn a_program_gets_the_arguments_that_powershell_gives_it() {
    let cases: &[(&str, &[&str])] = &[
        (
            "../a/b.txt 2024-01-01.txt a=b,c 1.10",
            &["../a/b.txt", "2024-01-01.txt", "a=b,c", "1.10"],
        ),
        (
            r#"$d/a.csv a$d.txt "$d.txt" ${d}x $D-x"#,
            &["dir/a.csv", "adir.txt", "dir.txt", "dirx", "dir-x"],
        ),
        (r#"'a'b a'b c'd 'a''b' "a""b""#, &["a", "b", "ab cd", "a'b", "a\"b"]),
        (r#"--author="x y" -m'a b' -a:$d --a=$d"#, &["--author=x y", "-ma b", "-a:dir", "--a=dir"]),
        (
            r#"@types/node @two $two "$two" $null ''"#,
            &["@types/node", "x", "y", "x", "y", "x y", ""],
        ),
        (r"~/x '~/x' .\a\b", &["/home/dev/x", "~/x", r".\a\b"]),
        ("a>b a#b a<b #c", &["a>b", "a#b", "a<b"]),
        (r#"$(echo a b)/c "$(echo a b)/c" a(1)"#, &["a", "b", "/c", "a b/c", "a", "1"]),
        ("a`ix a`nb \"`u{41}`$d\" a` b `\n c", &["aix", "a\nb", "A$d", "a b", "c"]),
        ("“a; b” ‘c’ \"$\" a$", &["a; b", "c", "$", "a$"]),
        ("--% a $d; x", &["a", "$d;", "x"]),
        ("@\"\n\"$d\" `$d\n\"@ @'\r\n$d\r\n'@", &["\"dir\" $d", "$d"]),
    ];
    for (arguments, expected) in cases {
        let commands =
            effects(&format!("$d = 'dir'; $two = 'x', 'y'; show {arguments}")).commands();
        assert_eq!(&commands.last().unwrap()[1..], *expected, "{arguments}");
    }
}

#[test]
fn a_review_can_be_submitted_in_each_way_of_writing_a_literal() {
    let json = r#"[{"text":"don't spend $5 (원본)"}]"#;
    let in_double_quotes = json.replace('"', "`\"").replace('$', "`$");
    for argument in [
        format!("'{}'", json.replace('\'', "''")),
        format!("'{}'", json.replace('\'', r"'\''")),
        format!("\"{in_double_quotes}\""),
        format!("\"{}\"", in_double_quotes.replace("`\"", "\"\"")),
        format!("@'\n{json}\n'@"),
        format!("@'\r\n{json}\r\n'@ 2>&1;"),
        format!("@\"\n{}\n\"@", json.replace('$', "`$")),
    ] {
        let script = format!("intent-review submit r1-k7f {argument}");
        let lone = powershell(&script).lone_command().unwrap();
        assert_eq!(lone.words, ["intent-review", "submit", "r1-k7f", json], "{script}");
        assert_eq!(lone.stdin, None);
    }
    for script in [
        format!("@'\n{json}\n'@ | intent-review submit r1-k7f"),
        format!("@'\n{json}\n'@ |\n  & intent-review submit r1-k7f"),
        format!("'{}' | & 'intent-review' submit r1-k7f # a review", json.replace('\'', "''")),
        format!("intent-review submit r1-k7f <<'EOF'\n{json}\nEOF"),
    ] {
        let lone = powershell(&script).lone_command().unwrap();
        assert_eq!(lone.words, ["intent-review", "submit", "r1-k7f"], "{script}");
        assert_eq!(lone.stdin, Some(format!("{json}\n")));
    }
}

#[test]
fn a_command_with_anything_more_is_not_lone() {
    for script in [
        "", "a; b", "a && b", "a | b", "a &", "a > b", "a $b", "a \"$b\"", "a (b)", "a \"$(b)\"",
        "a @b", "a { b }", "a *", "$a | b", "& $a", "$a = b", "a 'b", "a 'b'.Trim()",
        "if (a) { b }", "a <<'EOF'\nb\nEOF\nc",
    ] {
        assert_eq!(powershell(script).lone_command(), None, "{script}");
    }
}

#[test]
fn only_a_script_that_is_wholly_understood_counts_as_only_reading() {
    for script in [
        "Get-ChildItem -Recurse -File | Where-Object { $_.Length -gt 1kb } | Select-Object -First 3",
        "if (Test-Path a) { (Get-Content a -Raw).Trim() } else { Write-Host 'none' }",
        "git status 2>$null | Select-String modified",
        "Remove-Item a -WhatIf",
        "$n = 0; gci | % { $n ++ }; $n",
    ] {
        assert!(effects(script).only_reads(), "{script}");
    }
    for script in [
        "Stop-Process 1", "& $tool", "iex $text", "Get-Content @rest", "$file.MoveTo('a')",
        "gci | % Delete", "gci | Sort-Object { ri $_ }", "gci | select @{e = { ri $_ }}",
        "(gi a).IsReadOnly = $true", "[Some.Type]::Run()", "pwsh -e AAAA", "gc 'a",
        "Remove-Item $a",
    ] {
        assert!(!effects(script).only_reads(), "{script}");
    }
}

#[test]
fn a_call_proves_a_test_only_if_its_failure_would_show() {
    let proved = |script| proves(&effects(script), "npm test", &site(&NoDisk));
    for script in ["npm test", "npm test | select -Last 5", "npm test; 'a'; exit $LASTEXITCODE"] {
        assert!(proved(script), "{script}");
    }
    for script in
        ["npm test; git status", "npm test || echo a", "npm test &", "saps npm test -Wait"]
    {
        assert!(!proved(script), "{script}");
    }
}

#[test]
fn jobs_and_started_programs_are_left_running() {
    let backgrounds = |script| effects(script).backgrounds();
    assert_eq!(
        ["a &", "Start-Job { a }", "saps a", "saps a -Wait"].map(backgrounds),
        [true, true, true, false]
    );
}

#[test]
fn tampering_is_seen() {
    for script in
        [r"ri -r .\.intent-review", "& intent-review pause", "iex 'intent-review approve'"]
    {
        assert!(effects(script).tampering(&site(&NoDisk)).is_some(), "{script}");
    }
}

#[test]
fn a_long_script_is_followed_to_its_end() {
    let prose = "if ((a && { \"it's; git push\n".repeat(35_000);
    assert!(!is_push_seen(&format!("Set-Content a @'\n{prose}'@")));
    for start in [
        format!("Set-Content a @\"\n{prose}\"@\n"),
        "if (a) { b && c }\n".repeat(3000),
        "a && ".repeat(990),
        format!("$a = {}1\n", "1 + ".repeat(20_000)),
        format!("$a{}\n", ".b".repeat(20_000)),
        "function f { f; f }; f\n".to_owned(),
    ] {
        assert!(is_push_seen(&format!("{start}git push")));
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    let openers = [
        "(", "$(", "\"$(", "@(", "@{a=", "{", "& {", "if (a) {", "!", "-not ", "[a]", "$a = ",
        "$a[", "$a.b(", "$a.$(", "switch (a) { b {", "function f($a = {", "a && ", "a |\n",
        "pwsh -c ",
    ];
    for opener in openers {
        assert!(refusal(&format!("{}$a", opener.repeat(20_000))).is_some(), "{opener}");
    }
    assert_eq!(refusal("$a = 'iex $a'; iex $a"), Some(TooLarge::Recursion));
    assert_eq!(refusal(&"#".repeat(5 << 20)), Some(TooLarge::Script));
    assert_eq!(refusal(&"a;".repeat(1 << 20)), Some(TooLarge::Expansion));
    assert_eq!(refusal(&"ri a\n".repeat(25_000)), Some(TooLarge::Expansion));
    for doubling in ["$a = \"$a$a\"\n", "$a += $a\n", "$a = $a, $a\n", "$a = ($a, $a) -join $a\n"] {
        let script = format!("$a = 'xxxx'\n{}", doubling.repeat(64));
        assert_eq!(refusal(&script), Some(TooLarge::Expansion), "{doubling}");
    }
    let calls: String =
        (0..24).map(|n| format!("function f{} {{ f{n}; f{n} }}\n", n + 1)).collect();
    assert!(refusal(&format!("{calls}f24")).is_some());
}
