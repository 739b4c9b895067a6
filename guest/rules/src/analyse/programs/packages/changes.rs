//! What a package manager installs or removes, and the manifests that it rewrites.

use super::{Manager, subcommand};
use crate::analyse::Analysis;
use crate::analyse::programs::{Args, Invocation};
use crate::effects::{Act, Fact, Word};
use crate::text::UNKNOWN;

/// Installers and interpreters that a project never counts among its dependencies.
const TOOLING: &[&str] = &["pip", "setuptools", "wheel", "npm", "python"];

/// The options that say where the packages go.
const DESTINATIONS: &[&str] =
    &["-t", "--target", "--prefix", "--root", "-p", "--python", "--tool-path", "--install-dir"];

pub(super) fn follow(analysis: &mut Analysis, manager: &Manager, call: &Invocation, args: &Args) {
    let (manifest, lock) = manager.files;
    let adds = subcommand(manager.adds, args);
    // `pipx inject` names the application first.
    let skipped = usize::from(args.operand(0) == "inject");
    let mut named = adds.map(|count| args.sure_operands_from(count + skipped)).unwrap_or_default();
    if named.is_empty() && needs_a_name(manager, args) {
        named.extend(adds.and_then(|count| args.operands_from(count + skipped).last().cloned()));
    }
    let editable = args.values(&["-e", "--editable"]).filter(|source| source.text.contains("://"));
    let settings =
        args.operands.iter().filter(|_| args.operand(0) == "pkg" && args.operand(1) == "set");
    let set =
        settings.filter_map(|setting| Some(Word::new(setting.text.split_once("ependencies.")?.1)));
    let specs: Vec<Word> = named
        .iter()
        .chain(editable)
        .chain(
            args.values(&["-require"]).chain(args.values(&["--git"]).filter(|_| named.is_empty())),
        )
        .cloned()
        .chain(set)
        .collect();
    let is_scratch = |place: &Word| {
        analysis.absolute(&place.text).is_some_and(|it| analysis.site.is_scratch(&it))
    };
    let is_throwaway = (analysis.scope.throwaway && matches!(call.name, "pip" | "uv"))
        || call
            .args
            .values(DESTINATIONS)
            .chain(analysis.variables.get("GOBIN").unwrap_or_default())
            .any(is_scratch);
    let is_local = is_throwaway
        || args.has(&["--path"])
        || (call.name == "pnpm" && args.has(&["--workspace"]));
    let is_global = (call.args.has(&["-g", "--global", "--user"]) && call.name != "bundle")
        || call.args.value(&["--location"]).is_some_and(|place| place.text == "global")
        || matches!(args.operand(0), "tool" | "global" | "self")
        || (args.operand(0), args.operand(1)) == ("pub", "global")
        || (matches!(call.name, "cargo" | "go") && args.operand(0).ends_with("install"))
        || manager.is_for_system()
        || call.name == "pipx";
    let elsewhere = is_global || call.args.has(&["--no-save"]) || args.operand(0) == "pip";
    let names: Vec<String> = specs
        .iter()
        .filter(|_| !is_local)
        .filter_map(|spec| package_name(&spec.text, call.name))
        .collect();
    // A script installs the project's tools and tidies its manifests on every run. That adds no dependency unless a
    // manifest gains a name.
    if analysis.in_script() && (elsewhere || manifest.is_empty() || names.is_empty()) {
        return;
    }
    let in_scratch =
        !is_global && manager.declared.len() == 1 && analysis.site.is_scratch(&analysis.scope.cwd);
    let installs =
        adds.or(subcommand(manager.installs, args)).is_some() && !args.has(&["--check", "--list"]);
    let act = match () {
        () if is_throwaway || in_scratch => None,
        () if subcommand(manager.removes, args).is_some() => Some(Act::Uninstalls),
        () if installs && is_global => Some(Act::InstallsGlobally),
        () => (installs && names.is_empty()).then_some(Act::Installs),
    };
    for name in names {
        analysis.note(Fact::Package {
            name,
            folder: analysis.scope.cwd.clone(),
            manifests: manager.declared,
        });
    }
    act.into_iter().for_each(|act| analysis.note(Fact::Act(act)));
    let edits = !elsewhere
        && (!named.is_empty()
            || subcommand(manager.edits, args).is_some()
            || args.has(&["--bump"]));
    let locks = edits
        || args.has(&["--package-lock-only", "--lockfile-only"])
        || (!elsewhere
            && subcommand(manager.locks, args).is_some()
            && !args.has(&["--check", "--locked"]));
    for (file, changes) in [(manifest, edits), (lock, locks)] {
        match args.operand(0) {
            _ if !changes || file.is_empty() => {}
            "pkg" | "init" => analysis.write(&Word::pattern(file)),
            _ => analysis.write_around(&Word::pattern(file), false),
        }
    }
}

/// Whether the subcommand is of no use without a package, unlike `npm install`. A word after an unknown option is then
/// the package, if nothing else is.
fn needs_a_name(manager: &Manager, args: &Args) -> bool {
    let has_source = args.has(&[
        "-r", "-e", "--requirement", "--requirements", "--editable", "--file", "--path", "--git",
        "--group", "--revision",
    ]);
    let may_be_bare = match args.operand(0) {
        "install" | "i" | "in" => !manager.files.0.is_empty(),
        other => matches!(other, "create" | "get" | "it" | "install-test"),
    };
    !has_source && !may_be_bare
}

/// The name in a requirement such as `httpx[http2]>=0.27` or `@scope/kit@2`. `None` for a local path.
fn package_name(spec: &str, program: &str) -> Option<String> {
    let is_archive =
        [".whl", ".tgz", ".tar.gz", ".txt", ".deb", "/"].iter().any(|end| spec.ends_with(end));
    let is_local = spec.starts_with(['.', '/', '~', UNKNOWN])
        || spec.starts_with("file:")
        || spec.contains("workspace:");
    if spec.contains("://") {
        return Some(spec.to_owned());
    }
    let ends = |(at, c): &(usize, char)| {
        "<>=!~[; ".contains(*c) || (*c == '@' && *at > 0) || (*c == ':' && program == "composer")
    };
    let name = spec.get(..spec.char_indices().find(ends).map_or(spec.len(), |(at, _)| at))?;
    let is_own = program == "go" && (!name.contains('.') || spec.ends_with("@none"));
    let is_folder = matches!(program, "pip" | "uv" | "poetry") && name.contains('/');
    (!(name.is_empty() || is_local || is_archive || is_own || is_folder || TOOLING.contains(&name)))
        .then(|| name.to_owned())
}
