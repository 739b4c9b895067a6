//! `no-new-deps` compares the packages of whole manifests.

use crate::support::{MemoryDisk, call, rule, site, verdict};
use intent_review_rules::breach::Deed;
use intent_review_rules::{Action, Disk, NoDisk};
use serde_json::json;

/// The package that the call is stopped for.
fn added(disk: &dyn Disk, action: Action) -> Option<String> {
    let breach = verdict(&rule(json!({"kind": "no-new-deps"})), &site(disk), &call(action))?;
    Some(if let Deed::AddsPackage { name, .. } = breach.what {
        name
    } else {
        breach.what.to_string()
    })
}

/// Makes each change to the file by an edit, a patch and a whole write, with both kinds of line end on disk.
/// A change is the old text, the new text, and the package that it adds, if any.
fn assert_changes(path: &str, before: &str, changes: &[(&str, &str, &str)]) {
    for (old, new, expected) in changes {
        assert_eq!(before.matches(old).count(), 1, "{old}");
        let after = before.replace(old, new);
        let line = before.lines().find(|line| line.contains(old)).unwrap_or_default();
        let lines = line.replace(old, new).replace('\n', "\n+");
        let patch = format!(
            "*** Begin Patch\n*** Update File: {path}\n@@\n-{line}\n+{lines}\n*** End Patch\n"
        );
        for on_disk in [before.to_owned(), format!("\u{feff}{}", before.replace('\n', "\r\n"))] {
            let disk = MemoryDisk::default().file(path, &on_disk);
            for action in [
                Action::Edit { path, replacements: vec![(old, new)] },
                Action::Write { path, text: &after },
                Action::Patch(&patch),
            ] {
                assert_eq!(
                    added(&disk, action.clone()).unwrap_or_default(),
                    *expected,
                    "{action:?}"
                );
            }
        }
    }
}

const PACKAGE: &str = r#"{
  "name": "shop",
  "config": {
    "retries": "3"
  },
  "dependencies": {
    "express": "^4.18.0",
    "qs": "6"
  }
}"#;
const EXPORTS: &str = r#""name": "shop", "exports": {"require": {"types": "./a.d.ts"}},"#;

#[test]
fn package_json_has_packages_only_in_its_top_level_sections() {
    let name = r#""name": "shop","#;
    assert_changes(
        "package.json",
        PACKAGE,
        &[
            (name, EXPORTS, ""),
            (name, r#""nx": {"dependencies": {"a": "1"}},"#, ""),
            (name, r#""peerDependencies": {"react": "*"},"#, "react"),
            (name, r#""devDependencies": {"express": "5", "ui": "workspace:*", "b": "../b"},"#, ""),
            (r#""retries": "3""#, r#""retries": "3", "timeout": "30""#, ""),
            (r#""qs": "6""#, r#""qs": "6", "zod": "next""#, "zod"),
            (r#""qs""#, r#""zod""#, "zod"),
        ],
    );
}

#[test]
fn an_exports_map_is_no_dependency_even_if_the_file_cannot_be_read() {
    let edit =
        Action::Edit { path: "package.json", replacements: vec![(r#""name": "shop","#, EXPORTS)] };
    assert_eq!(added(&NoDisk, edit), None);
    let script = "cat > package.json <<E\n{\"version\": \"$V\", \"exports\": {\"require\": {\"a\": \"1\"}}}\nE";
    assert_eq!(added(&NoDisk, Action::Shell(script)), None);
}

#[test]
fn composer_json_does_not_count_the_platform() {
    assert_changes(
        "composer.json",
        "{\n\"require\": {\"php\": \"^8\"}\n}",
        &[
            (r#""^8""#, r#""^8", "ext-json": "*""#, ""),
            (r#""^8""#, r#""^8", "monolog/monolog": "^3""#, "monolog/monolog"),
            (r#""require""#, r#""extra": {"require": {"a/b": "1"}}, "require""#, ""),
        ],
    );
}

#[test]
fn cargo_toml_is_read_in_every_spelling() {
    let before =
        "[package]\nname = \"a\"\n\n[dependencies]\nserde = \"1\"\n\n[features]\nfull = []\n";
    let (serde, full) = ("serde = \"1\"", "full = []");
    assert_changes(
        "Cargo.toml",
        before,
        &[
            (serde, "serde = { version = \"1\", features = [\n  \"derive\",\n] }", ""),
            (serde, "s = { package = \"serde\", version = \"1\" }", ""),
            (serde, "serde = { package = \"miniserde\", version = \"1\" }", "miniserde"),
            (serde, "own.path = \"../own\"\nlog.workspace = true", ""),
            (full, "[dependencies.own]\npath = \"../own\"", ""),
            (full, "[package.metadata.deb.dependencies]\nlibc6 = \"2\"", ""),
            (full, "[target.'cfg(unix)']\ndependencies = { libc = \"0.2\" }", "libc"),
            (full, "[workspace]\ndependencies.log = \"0.4\"", "log"),
            ("name = \"a\"", "description = \"\"\"\n[dependencies]\nrand = \"1\"\n\"\"\"", ""),
        ],
    );
}

#[test]
fn python_manifests_count_only_the_lists_that_install_something() {
    let before = "[project]\nname = \"my-app\"\ndependencies = [\"click>=8\"]\n# end\n";
    assert_changes(
        "pyproject.toml",
        before,
        &[
            ("\"click>=8\"", "\"Click[extra]>=9; os_name == 'nt'\"", ""),
            ("\"click>=8\"", "\"click>=8\", 'rich'", "rich"),
            ("# end", "optional-dependencies = { all = [\"my_app[cli]\"] }", ""),
            ("# end", "optional-dependencies = { cli = [\"typer\"] }", "typer"),
            ("# end", "[dependency-groups]\ndev = [{ include-group = \"test\" }]", ""),
            (
                "# end",
                "[dependency-groups]\ndev = [\"own\"]\n[tool.uv.sources]\nown.workspace = true",
                "",
            ),
            ("# end", "[tool.tox]\nrequires = [\"tox>=4\"]", ""),
            (
                "# end",
                "[tool.setuptools.dynamic]\ndependencies = { file = [\"requirements.txt\"] }",
                "",
            ),
            (
                "# end",
                "[tool.poetry.group.dev.dependencies]\npython = \"^3\"\nruff = \"*\"",
                "ruff",
            ),
            ("# end", "[tool.pixi.feature.gpu.dependencies]\ncupy = \"*\"", "cupy"),
        ],
    );
    assert_changes(
        "Pipfile",
        "[packages]\nflask = \"*\"\n",
        &[
            ("\"*\"", "\"*\"\n[scripts]\nserve = \"flask run\"", ""),
            ("\"*\"", "\"*\"\n[dev-packages]\n\"zope.event\" = \"*\"", "zope.event"),
        ],
    );
    assert_changes(
        "pixi.toml",
        "[dependencies]\nnumpy = \"*\"\n",
        &[
            ("\"*\"", "\"*\"\npython = \"3.12\"", ""),
            ("\"*\"", "\"*\"\n[target.osx-arm64.pypi-dependencies]\nmlx = \"*\"", "mlx"),
        ],
    );
}

#[test]
fn yaml_manifests_are_read_in_block_and_flow_style() {
    assert_changes(
        "environment.yml",
        "channels:\n  - defaults\ndependencies:\n  - numpy=1.26\n",
        &[
            ("- defaults", "- defaults\n  - bioconda", ""),
            ("numpy=1.26", "conda-forge::numpy 2.0\n  - python=3.12", ""),
            ("numpy=1.26", "numpy\n  - pip: [rich]", "rich"),
        ],
    );
    assert_changes(
        "pubspec.yaml",
        "name: a\ndependencies:\n    http: ^1.0.0\n",
        &[
            ("^1.0.0", "^1.0.0\n    flutter:\n        sdk: flutter\n    own: {path: ../own}", ""),
            ("^1.0.0", "^1.0.0\n    dio:", "dio"),
        ],
    );
}

#[test]
fn xml_manifests_do_not_count_comments_exclusions_or_plugins() {
    let pom = "<project>\n<dependencies>\n<dependency>\n<artifactId>a</artifactId>\n</dependency>\n</dependencies>\n</project>";
    assert_changes(
        "pom.xml",
        pom,
        &[
            (
                "</dependencies>",
                "<!-- <b> <dependency><artifactId>b</artifactId></dependency> --></dependencies>",
                "",
            ),
            (
                "</artifactId>",
                "</artifactId><exclusions><exclusion><artifactId>b</artifactId></exclusion></exclusions>",
                "",
            ),
            (
                "</project>",
                "<build><plugins><plugin><artifactId>b</artifactId></plugin></plugins></build></project>",
                "",
            ),
            (
                "</dependencies>",
                "<dependency><artifactId> b </artifactId></dependency></dependencies>",
                "b",
            ),
        ],
    );
    assert_changes(
        "App.csproj",
        "<Project>\n<ItemGroup>\n</ItemGroup>\n</Project>",
        &[
            ("<ItemGroup>", "<ItemGroup><ProjectReference Include='../b.csproj' />", ""),
            (
                "<ItemGroup>",
                "<ItemGroup><PackageReference Version='3' Include='Serilog' />",
                "Serilog",
            ),
        ],
    );
}

#[test]
fn line_based_manifests_are_compared_whole() {
    assert_changes(
        "requirements.txt",
        "flask==3.0\nrich",
        &[("flask", "flask-cors", "flask-cors"), ("3.0", "3.1\nRich", "")],
    );
    assert_changes(
        "go.mod",
        "module a\nrequire x.io/a v1.0.0\n",
        &[("x.io/a", "x.io/b", "x.io/b"), ("v1.0.0", "v1.1.0", "")],
    );
    assert_changes(
        "Gemfile",
        "gem 'rails'\n",
        &[("rails", "puma", "puma"), ("'rails'", "'rails', '~> 8'", "")],
    );
}

#[test]
fn the_edits_of_one_call_are_applied_in_order() {
    let disk = MemoryDisk::default().file("package.json", PACKAGE);
    let replacements =
        vec![(r#""config""#, r#""settings""#), (r#""settings""#, r#""devDependencies""#)];
    assert_eq!(
        added(&disk, Action::Edit { path: "package.json", replacements }).unwrap(),
        "retries"
    );
}

#[test]
fn a_hunk_is_applied_below_its_heading() {
    let disk = MemoryDisk::default()
        .file("Cargo.toml", "[lints]\nx = 1\na = \"1\"\n[dependencies]\nx = \"1\"\na = \"1\"\n");
    let patch =
        |heading| format!("*** Update File: Cargo.toml\n@@ {heading}\n a = \"1\"\n+b = \"2\"\n");
    assert_eq!(added(&disk, Action::Patch(&patch("[lints]"))), None);
    assert_eq!(added(&disk, Action::Patch(&patch("[dependencies]"))).unwrap(), "b");
}

#[test]
fn a_line_that_sed_inserts_lands_in_the_right_section() {
    let disk = MemoryDisk::default()
        .file("Cargo.toml", "[dependencies]\na = \"1\"\n[features]\nfull = []\n");
    let sed = |script| added(&disk, Action::Shell(&format!("sed -i '{script}' Cargo.toml")));
    assert_eq!(sed(r#"/^\[features\]/i b = "1""#).unwrap(), "b");
    assert_eq!(sed(r"/^\[features\]/i # Optional parts"), None);
    assert_eq!(sed(r"/^\[features\]/a small = []"), None);
}

#[test]
fn an_edit_that_breaks_the_syntax_is_still_stopped_if_it_adds_a_package() {
    let disk = MemoryDisk::default().file("package.json", PACKAGE);
    let edit = |new| {
        added(
            &disk,
            Action::Edit { path: "package.json", replacements: vec![(r#""qs": "6""#, new)] },
        )
    };
    assert_eq!(edit(r#""qs": "6", "zod": "3","#).unwrap(), "zod");
    assert_eq!(edit(r#""qs": "7","#), None);
}

#[test]
fn repairing_a_broken_manifest_adds_only_the_packages_that_it_never_named() {
    let broken =
        "{\"dependencies\": {\n<<<<<<< a\n\"express\": \"4\n=======\n\"qs\": \"6\"\n>>>>>>> b\n}}";
    let disk = MemoryDisk::default().file("package.json", broken);
    let write = |text| added(&disk, Action::Write { path: "package.json", text });
    assert_eq!(write(PACKAGE), None);
    assert_eq!(write(r#"{"dependencies": {"qs": "6", "zod": "3"}}"#).unwrap(), "zod");
}

#[test]
fn every_package_counts_as_new_when_a_whole_manifest_replaces_one_that_cannot_be_read() {
    assert_eq!(
        added(&NoDisk, Action::Write { path: "package.json", text: PACKAGE }).unwrap(),
        "express"
    );
}

#[test]
fn a_manifest_that_nests_without_end_does_not_overflow_the_stack() {
    for (path, start, opener) in [
        ("package.json", "", "["),
        ("Cargo.toml", "a = ", "["),
        ("pubspec.yaml", "", "- "),
        ("environment.yml", "", "["),
        ("pom.xml", "", "<a>"),
    ] {
        let text = format!("{start}{}", opener.repeat(50_000));
        assert_eq!(added(&NoDisk, Action::Write { path, text: &text }), None, "{path}");
    }
}
