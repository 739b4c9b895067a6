//! Seeded fuzzing. `PROPTEST_CASES=100000` makes it a long run.
//!
//! Input is strung together from pieces of real syntax, which reaches far deeper than random bytes.

use crate::powershell::{is_push_seen, powershell};
use crate::support::{MemoryDisk, ROOT, breach, call, rule, site, verdict};
use intent_review_rules::rule::Rule;
use intent_review_rules::{
    Action, Call, Leave, NoDisk, Owed, Passed, analyse, kinds, lone_command, proves,
};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::json;

/// Each list of pieces is separated by `¦`.
const SYNTAX: &str = " ¦ ¦\n¦;¦&&¦||¦|¦&¦(¦)¦{ ¦ }¦{¦}¦'¦\"¦`¦\\¦$¦$(¦${¦$((¦))¦$'¦$\"¦<(¦>¦>>¦<¦<<¦<<-¦<<<¦2>&1¦>&¦E¦\nE\n¦#¦=¦a=¦a=(¦$a¦\
    \"$@\"¦$?¦${a%¦${a//¦${a[¦:-¦*¦**¦?¦[¦]¦[[ ¦ ]]¦,¦..¦/¦.¦~¦-¦!¦1¦한¦\u{1112}\u{1161}¦\u{1}¦\r¦\t¦if ¦; then ¦; else ¦; fi¦\
    for a in ¦while ¦; do ¦; done¦case ¦ in ¦;;¦esac¦f() ¦f ¦echo ¦cat ¦rm ¦eval ¦read a¦cd ¦exit ¦data";
const PROGRAMS: &str = "rm¦cp¦mv¦ln -s¦rsync¦sed¦sed -i¦awk¦perl -pi -e¦find¦fd¦xargs¦parallel¦grep¦rg¦tar¦zip¦unzip¦gzip¦curl¦wget¦git¦\
    git checkout¦git mv¦git apply¦git show¦npm¦npm i¦pip install¦uv run¦cargo¦dotnet¦yarn¦go¦python¦node¦bash¦env¦sudo¦printf¦echo¦\
    dd¦chmod¦patch¦black¦jq¦yq¦mktemp¦basename¦ls¦set¦read¦pushd¦popd¦sqlite3¦gh¦intent-review¦docker-compose¦\
    ssh h¦docker run¦docker compose exec¦kubectl exec¦gh api¦rtk¦nix¦stranger¦pnpm¦pnpm -F¦script¦heroku¦terraform¦http¦git grep¦git -c alias.a=a¦psql";
const ARGUMENTS: &str = "-¦--¦-c¦-e¦-f¦-i¦-r¦-m¦-o¦-p¦-C¦-I¦-x¦-rf¦-한¦--a=b¦-name¦-path¦-exec¦-prune¦-delete¦!¦{}¦+¦''¦.¦..¦/¦data¦\
    data/¦data/a.csv¦*¦'*.py'¦**/[a¦'{a,'¦한글¦$x¦a$x¦s/a/b/¦s한a한¦'1a x'¦'%s %'¦a:b¦@a¦a=b¦add¦run¦package¦workspace¦fmt¦|¦&&¦>¦>!¦*(.)¦:::¦exec¦--har¦--한=¦-regex¦-o¦:(top¦push¦a¦git¦--a=false";
const GIT: &str = "add¦commit¦push¦checkout¦switch¦branch¦merge¦rebase¦worktree add¦stash branch¦reset¦restore¦rm¦-C";
const GIT_ARGUMENTS: &str = "-¦--¦-A¦-a¦-b¦-m¦-t¦-u¦-S¦--cached¦origin¦main¦HEAD¦+¦:¦a:¦:!¦:/¦':!*'¦'[a'¦'{a,'¦.¦..¦/¦''¦한글¦$x¦.env¦data/*¦\
    $(git branch --show-current)¦> .gitignore¦> .env¦&& git add¦&& git commit¦&& git checkout¦&& git push¦&& rm";
const ENTRY: &str = "git¦push¦DROP¦Edit¦Bash(¦)¦ ¦ ¦,¦ or ¦ / ¦$¦*¦:¦.¦/¦~/¦!¦@¦\\¦-¦–¦—¦\u{a0}¦\u{200b}¦“¦'¦\"¦`¦[¦{¦<¦=¦&&¦^¦한¦ｇ¦\n";
const POWERSHELL: &str = " ¦ ¦ ¦\n¦\r\n¦;¦&&¦||¦|¦&¦. ¦(¦)¦{¦}¦[¦]¦'¦\"¦“¦’¦–¦`¦`u{¦$¦$(¦${¦@(¦@{¦@¦@'\n¦\n'@¦@\"\n¦\n\"@¦>¦2>&1¦*>>¦<¦<#¦#>¦#¦=¦\
    +=¦++¦+¦,¦.¦..¦::¦:¦!¦-¦--% ¦-not ¦ -eq ¦ -and ¦ -join ¦ -replace ¦$a¦$a = ¦$_¦$?¦$env:a¦$LASTEXITCODE¦@a¦0¦1kb¦한¦\u{1}¦*¦\\¦~¦\
    if (¦) {¦} else {¦foreach ($a in ¦while (¦do {¦try {¦catch ¦switch (¦function f {¦param(¦class ¦f ¦exit ¦return ¦% {¦iex ¦ri ¦echo ¦\
    pwsh -c ¦[IO.File]::Delete(¦.Name¦data";
const CMDLETS: &str = "ri¦cpi¦mi¦rni¦ni¦md¦gc¦sls¦gci¦gi¦cd¦pushd¦popd¦Set-Content¦Out-File¦Tee-Object¦Join-Path¦Split-Path¦select¦where¦%¦iex¦icm¦\
    saps¦sv¦iwr¦Expand-Archive¦Compress-Archive¦Install-Module¦pwsh¦powershell¦./a.ps1¦rm";
const PARAMETERS: &str = "-¦--¦-r¦-fo¦-f¦-c¦-wd¦-Path¦-LP¦-Dest¦-Name¦-Value¦-Type¦-Include¦-Exclude¦-File¦-Leaf¦-First¦-r:$false¦-한¦''¦.¦..¦/¦\\¦~¦\
    data¦data\\a.csv¦*¦*.py¦a,b¦Env:a¦C:\\a¦:¦한글¦$x¦$null¦@x¦{ ri $_ }¦s¦d¦| ri¦| gc¦| gci¦| % Name¦| mi -Dest¦>";
const CODE: &str = "open(¦Path(¦os.¦shutil.¦fs.¦path.join(¦.write(¦.replace(¦.glob(¦.parent¦.with_suffix(¦remove(¦system(¦copy(¦\
    require(¦sys.argv[¦'data'¦'w'¦f'{a}'¦`${a}`¦'¦\"¦'''¦\\¦(¦)¦[¦]¦{¦}¦,¦+¦/¦=¦+=¦a¦1¦ ¦\n¦#¦//¦/*¦for a in ¦ as a¦def ¦한";
const PATCH: &str = "*** Begin Patch¦*** Add File: ¦*** Update File: ¦*** Delete File: ¦*** Move to: ¦@@¦@@ ¦--- ¦+++ ¦diff ¦\
    rename from ¦rename to ¦/dev/null¦a/¦package.json¦data¦\n¦\n¦\n+¦\n-¦\n ¦\r\n¦한¦\t";
const MANIFEST: &str = "[dependencies]¦[dependencies.¦dependencies¦\"dependencies\"¦install_requires¦require ¦gem ¦<dependency>¦\
    <artifactId>¦implementation ¦a¦a.b¦1¦v1¦>=¦ = ¦:¦,¦\"¦'¦\\¦[¦]¦{¦}¦(¦- ¦#¦ ¦\n¦\n¦\r\n¦한¦\u{feff}";
const MANIFESTS: &str = "package.json¦Cargo.toml¦pyproject.toml¦environment.yml¦a.csproj¦requirements.txt¦setup.py¦setup.cfg¦pubspec.yaml¦go.mod¦Gemfile¦pom.xml¦build.gradle";
const REGEX: &str =
    "a¦b¦B¦ab¦@¦.¦\\.¦\\w¦\\b¦\\s¦\\W¦\\A¦\\x61¦?¦*¦+¦{0,2}¦{2}¦|¦(¦(?:¦(?i)¦(?x)¦ ¦)¦[¦[^¦]¦}¦^¦$";

fn piece(pieces: &'static str) -> impl Strategy<Value = &'static str> {
    select(pieces.split('¦').collect::<Vec<_>>())
}

fn text(
    pieces: &'static str,
    most: usize,
    separator: &'static str,
) -> impl Strategy<Value = String> {
    prop::collection::vec(piece(pieces), 0..most).prop_map(move |pieces| pieces.join(separator))
}

fn rules() -> Vec<Rule> {
    let paths = json!(["data/*.csv", ".env", "src/", "!src/a"]);
    let with_paths =
        ["protect-path", "only-paths", "no-read"].map(|kind| json!({"kind": kind, "paths": paths}));
    let others = [
        json!({"kind": "read-only"}),
        json!({"kind": "no-new-deps"}),
        json!({"kind": "command", "commands": ["git push -f", "docker compose up"]}),
        json!({"kind": "content", "pattern": "a+"}),
        json!({"kind": "require-before", "commands": ["rm"], "first": "cat"}),
        json!({"kind": "require-before", "paths": paths, "first": "cat"}),
        json!({"kind": "protect-path", "paths": paths, "on": ["create", "commit"]}),
        json!({"kind": "protect-path", "paths": ["~/", "/data", "/etc/*"], "on": ["modify"]}),
        json!({"kind": "only-paths", "paths": ["~/data", "/data"]}),
        json!({"kind": "no-new-deps", "except": ["a*"]}),
        json!({"kind": "command", "matching": "data|한", "unless": ["uv run"]}),
        json!({"kind": "command", "commands": ["git"], "matching": "a=b"}),
        json!({"kind": "branch", "protected": ["main", "data/*"]}),
        json!({"kind": "branch", "name": "^a"}),
        json!({"kind": "branch", "stay": true}),
        json!({"kind": "content", "pattern": "b", "in": ["files", "commits", "pull-requests"], "require": true}),
        json!({"kind": "before-stop", "run": "cat", "changed": [".env"], "when": paths}),
    ];
    with_paths.into_iter().chain(others).map(rule).collect()
}

/// Runs everything that the crate does with a call. Small input must never be refused as too large.
fn exercise(action: Action, disk: &MemoryDisk) -> Result<(), TestCaseError> {
    exercise_call(call(action), disk)
}

fn exercise_call(call: Call, disk: &MemoryDisk) -> Result<(), TestCaseError> {
    let site = site(disk);
    let effects =
        analyse(&call, &site).map_err(|refusal| TestCaseError::fail(refusal.to_string()))?;
    let breaches = rules()
        .into_iter()
        .filter_map(|rule| rule.judge(&call, &effects, &site, Passed::default()));
    let texts = breaches
        .chain(effects.tampering(&site))
        .flat_map(|breach| [breach.part, breach.what.to_string()]);
    for text in texts.chain(effects.describe(&site)) {
        prop_assert!(!text.contains(char::is_control), "{text:?}");
    }
    for rule in rules().iter().filter_map(Rule::before_stop) {
        let mut owed = Owed::default();
        rule.after_call(&mut owed, &effects, Some(true), Default::default(), &site);
        prop_assert!(!effects.only_reads() || rule.unmet(&owed).is_none());
    }
    let leave = Leave {
        commands: vec!["git commit".into(), "rm".into()],
        paths: vec!["data/".to_owned()].into(),
    };
    prop_assert!(effects.without(&leave, &site).writes().len() <= effects.writes().len());
    prop_assert!(!(effects.only_reads() && effects.edits_files(&site)));
    prop_assert!(!proves(&effects, "never-run", &site));
    Ok(())
}

fn project() -> MemoryDisk {
    MemoryDisk::default().status(&["M  data/a.csv", "?? .env", " M src/a.py"]).branch(ROOT, "main")
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_shell_syntax_panics(script in text(SYNTAX, 24, "")) {
        lone_command(&script);
        exercise(Action::Shell(&script), &project())?;
    }

    #[test]
    fn no_command_line_panics(program in piece(PROGRAMS), arguments in text(ARGUMENTS, 8, " ")) {
        exercise(Action::Shell(&format!("{program} {arguments}")), &project())?;
    }

    #[test]
    fn no_git_command_panics(subcommand in piece(GIT), arguments in text(GIT_ARGUMENTS, 10, " ")) {
        exercise(Action::Shell(&format!("git {subcommand} {arguments}")), &project())?;
    }

    #[test]
    fn every_rule_is_corrected_to_a_sound_one(kind in select(kinds().collect::<Vec<_>>()), at in 0..4usize, entry in text(ENTRY, 8, "")) {
        let field = kind.fields.get(at).map_or("stops", |field| field.name);
        let written = json!({"kind": kind.name, field: [entry]});
        let stored: Rule = serde_json::from_value(written.clone())?;
        prop_assert!(stored.unmatched_paths(&site(&project())).len() <= 1);
        prop_assert!(Rule::parse(&Rule::corrected(&written).rule)?.dud().is_none());
    }

    #[test]
    fn no_powershell_syntax_panics(script in text(POWERSHELL, 24, "")) {
        powershell(&script).lone_command();
        exercise_call(powershell(&script), &project())?;
    }

    #[test]
    fn no_cmdlet_panics(cmdlet in piece(CMDLETS), arguments in text(PARAMETERS, 8, " ")) {
        exercise_call(powershell(&format!("{cmdlet} {arguments}")), &project())?;
    }

    #[test]
    fn quoted_prose_is_never_a_powershell_command(before in text(POWERSHELL, 12, ""), after in text(POWERSHELL, 12, "")) {
        let prose = format!("{before}; git push; {after}");
        let escaped = ['`', '"', '“', '$'].iter().fold(prose.clone(), |text, c| text.replace(*c, &format!("`{c}")));
        for message in [
            format!("'{}'", prose.replace('\'', "''").replace('’', "’’")),
            format!("\"{escaped}\""),
            format!("@'\n {}\n'@", prose.replace('\n', "\n ")),
        ] {
            let commit = format!("git commit -m {message}");
            prop_assert!(!is_push_seen(&commit));
            prop_assert!(is_push_seen(&(commit + " && git push")));
        }
    }

    #[test]
    fn no_inline_code_panics(program in piece("python¦node"), code in text(CODE, 24, "")) {
        exercise(Action::Shell(&format!("{program} <<'EOF'\n{code}\nEOF")), &project())?;
    }

    #[test]
    fn no_patch_panics(patch in text(PATCH, 24, "")) {
        exercise(Action::Patch(&patch), &project())?;
    }

    #[test]
    fn no_manifest_edit_panics(path in piece(MANIFESTS), old in text(MANIFEST, 6, ""), new in text(MANIFEST, 20, "")) {
        exercise(Action::Edit { path, replacements: vec![(&old, &new)] }, &project().file(path, &format!("{new}{old}")))?;
    }

    #[test]
    fn an_edit_that_changes_nothing_adds_no_package(path in piece(MANIFESTS), text in text(MANIFEST, 20, "")) {
        let edit = call(Action::Edit { path, replacements: vec![(&text, &text)] });
        prop_assert_eq!(verdict(&rule(json!({"kind": "no-new-deps"})), &site(&NoDisk), &edit), None);
    }

    #[test]
    fn quoted_prose_is_never_a_command(before in text(SYNTAX, 12, ""), after in text(SYNTAX, 12, "")) {
        let prose = format!("{before}; git push; {after}");
        let no_push = rule(json!({"kind": "command", "commands": ["git push"]}));
        let escaped = ['\\', '"', '$', '`'].iter().fold(prose.clone(), |text, c| text.replace(*c, &format!("\\{c}")));
        for message in [
            format!("-m '{}'", prose.replace('\'', r"'\''")),
            format!("-m \"{escaped}\""),
            format!("-m \"$(cat <<'END'\n{prose}\nEND\n)\""),
        ] {
            prop_assert_eq!(breach(&no_push, &NoDisk, &format!("git commit {message}")), None);
            let then_push = format!("git commit {message} && git push");
            prop_assert!(breach(&no_push, &NoDisk, &then_push).is_some());
        }
    }

    #[test]
    fn a_content_rule_agrees_with_its_regex(pattern in text(REGEX, 7, ""), text in "[abAB@. }\n]{0,8}") {
        if let Ok(content) = Rule::parse(&json!({"kind": "content", "pattern": pattern})) {
            let found = verdict(&content, &site(&NoDisk), &call(Action::Write { path: "a", text: &text }));
            prop_assert_eq!(found.is_some(), regex_lite::RegexBuilder::new(&pattern).multi_line(true).build()?.is_match(&text));
        }
    }
}
