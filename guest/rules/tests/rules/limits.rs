//! Large input works, and input past a limit is refused instead of overflowing the stack or running on.

use crate::support::{breach, call, rule, site, verdict};
use intent_review_rules::{Action, NoDisk, analyse};
use serde_json::json;

fn refusal(script: &str) -> Option<String> {
    analyse(&call(Action::Shell(script)), &site(&NoDisk)).err().map(|refusal| refusal.to_string())
}

fn is_push_seen(script: &str) -> bool {
    breach(&rule(json!({"kind": "command", "commands": ["git push"]})), &NoDisk, script).is_some()
}

#[test]
fn a_ten_megabyte_write_is_judged() {
    let text = "1001,19.90,paid\n".repeat(700_000);
    let write = call(Action::Write { path: "out.csv", text: &text });
    assert_eq!(
        verdict(&rule(json!({"kind": "content", "pattern": r"\w+@\w+"})), &site(&NoDisk), &write),
        None
    );
    assert!(verdict(&rule(json!({"kind": "read-only"})), &site(&NoDisk), &write).is_some());
}

#[test]
fn a_megabyte_of_heredoc_is_text_whatever_it_holds() {
    let body = "if ((a && { \"it's $x; git push\n".repeat(35_000);
    for opening in ["cat > a <<'EOF'", "cat > a <<EOF", "python - <<'EOF'"] {
        assert!(!is_push_seen(&format!("{opening}\n{body}EOF\n")), "{opening}");
    }
    assert!(is_push_seen(&format!("git commit -m \"$(cat <<'EOF'\n{body}EOF\n)\" && git push")));
}

#[test]
fn a_long_script_is_followed_to_its_end() {
    assert!(is_push_seen(&format!("{}git push", "if a; then b && c; fi\n".repeat(3000))));
    assert!(is_push_seen(&format!("{}git push", "a && ".repeat(990))));
    assert!(is_push_seen(
        "for a in {1..30}; do for b in {1..30}; do for c in {1..99999}; do d; done; done; done; git push"
    ));
    assert!(is_push_seen("f() { f; f; }; f; git push"));
}

#[test]
fn deep_nesting_and_endless_chains_are_refused() {
    let openers = [
        "(", "$(", "\"$(", "${a:-", "{ ", "if a; then ", "! ", "a && ", "a |\n", "a; ", "eval ",
        "sudo ", "f() ", "a=(",
    ];
    for opener in openers {
        let refused = refusal(&format!("{}a", opener.repeat(20_000)));
        assert!(refused.is_some_and(|text| text.contains("Split it")), "{opener}");
    }
    for (start, link) in [
        ("[[ ", "! "),
        ("[[ ", "a && "),
        ("echo $((", "1 + "),
        ("echo $((", "1<"),
        ("((", "-"),
        ("echo ", "{"),
    ] {
        assert!(refusal(&format!("{start}{}1", link.repeat(20_000))).is_some(), "{start}{link}");
    }
}

#[test]
fn text_that_multiplies_is_refused() {
    assert!(refusal(&format!("a=xxxxxxxx\n{}", "a=$a$a\n".repeat(64))).unwrap().contains("64 MB"));
    assert!(
        refusal(&format!("python -c 'a=\"xxxxxxxx\"\n{}'", "a=a+a\n".repeat(64)))
            .unwrap()
            .contains("64 MB")
    );
    assert!(refusal(&"#".repeat(5 << 20)).unwrap().contains("4 MB"));
}

#[test]
fn deeply_nested_inline_code_is_read_without_overflow() {
    assert!(is_push_seen(&format!(
        "python -c '{}{}\nos.system(\"git push\")'",
        "f([{".repeat(20_000),
        "}])".repeat(20_000)
    )));
}
