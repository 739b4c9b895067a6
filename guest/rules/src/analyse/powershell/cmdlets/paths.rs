//! How a cmdlet's paths are understood, and the cmdlets that only find or name files.

use super::{Cmdlet, LITERAL_PATH, Use, cmdlet};
use crate::analyse::powershell::PowerShell;
use crate::analyse::powershell::value::Value;
use crate::effects::Word;
use crate::path;
use crate::text::UNKNOWN;

pub const CMDLETS: &[Cmdlet] = &[
    cmdlet(&["Get-ChildItem", "gci", "dir", "ls"], children)
        .positional(&["Path", "Filter"])
        .named(&[LITERAL_PATH, "Include", "Exclude", "Depth", "Attributes"])
        .switches(&[
            "Recurse|s|r", "Force", "Name", "FollowSymlink", "Directory|ad", "File|af",
            "Hidden|ah|h", "ReadOnly|ar", "System|as",
        ]),
    cmdlet(&["Get-Item", "gi", "Resolve-Path", "Convert-Path"], items)
        .positional(&["Path"])
        .named(&[LITERAL_PATH, "Filter", "Include", "Exclude"])
        .switches(&["Force", "Relative"]),
    cmdlet(&["Join-Path"], join).positional(&["Path|PSPath", "ChildPath"]).switches(&["Resolve"]),
    cmdlet(&["Split-Path"], split).positional(&["Path"]).named(&[LITERAL_PATH]).switches(&[
        "Parent", "Leaf", "LeafBase", "Extension", "Qualifier", "NoQualifier", "IsAbsolute",
        "Resolve",
    ]),
    cmdlet(&["Get-Location", "gl", "pwd"], |shell, _| {
        Value::item(Word::new(&*shell.analysis.scope.cwd))
    }),
    cmdlet(&["Set-Location", "cd", "chdir", "sl"], change_location)
        .positional(&["Path"])
        .named(&[LITERAL_PATH])
        .switches(&["PassThru"]),
    cmdlet(&["Push-Location", "pushd"], change_location)
        .positional(&["Path"])
        .named(&[LITERAL_PATH])
        .switches(&["PassThru"]),
    cmdlet(&["Pop-Location", "popd"], |shell, _| {
        if let Some(folder) = shell.locations.pop() {
            shell.analysis.scope.cwd = folder;
        }
        Value::null()
    }),
];

const MAX_FILTERS: usize = 32;

/// Files that a cmdlet works on.
pub struct Subject {
    pub path: Word,
    /// The path is a glob that stands only for the files among its matches, so no folder is entered.
    pub only_files: bool,
}

impl PowerShell<'_, '_> {
    /// The file that a cmdlet's path names. A path such as `Env:TOKEN` names none.
    pub(in super::super) fn file(&self, word: &Word, wildcards: bool) -> Option<Word> {
        let text = word.text.replace('\\', "/");
        let is_drive = |name: &str| name.bytes().all(|byte| byte.is_ascii_alphabetic());
        let text = match text.split_once(':').filter(|(drive, _)| is_drive(drive)) {
            Some((drive, rest)) if drive.eq_ignore_ascii_case("temp") => format!("/tmp/{rest}"),
            Some((letter, _)) if letter.len() == 1 => UNKNOWN.to_string(),
            Some(_) => return None,
            None => text,
        };
        let wild = word.wild || (wildcards && text.contains(['*', '?']));
        Some(self.with_home(Word { wild, ..word.with_text(text) }))
    }

    /// The files that a parameter such as `-Destination` names.
    pub(super) fn files(&self, call: &Use, parameter: &str) -> Vec<Word> {
        call.arguments.words(parameter).iter().filter_map(|word| self.file(word, false)).collect()
    }

    /// The files that `-Path` or `-LiteralPath` names, or else those that are piped in.
    pub(super) fn paths(&self, call: &Use) -> Vec<Subject> {
        let named = ["LiteralPath", "Path", "FilePath"].iter().find_map(|p| call.arguments.get(p));
        // Only these cmdlets take piped text as a path. The others take only what `Get-ChildItem` gives.
        let takes_text = call.name.ends_with("Item") || call.name.ends_with("-Path");
        let subject = |item: &Value| {
            let (word, only_files) = match item {
                Value::Item { path, only_files } => (path.clone(), *only_files),
                _ if named.is_some() || takes_text => (item.word(), false),
                _ if item.word().is_known() => return None,
                _ => (Word::unknown(), false),
            };
            let mut path = self.file(&word, !call.arguments.is_literal())?;
            path.skips_hidden |= path.wild && !word.wild && !shows_hidden(call);
            Some(Subject { path, only_files })
        };
        let items = named.or(call.input).map(Value::items).unwrap_or_default();
        items.iter().filter_map(subject).collect()
    }

    /// The same files, narrowed by `-Filter`, `-Include` and `-Exclude`.
    pub(super) fn subjects(&mut self, call: &Use) -> Vec<Subject> {
        let (filters, mut subjects) = (filters(call), Vec::new());
        for Subject { mut path, only_files } in self.paths(call) {
            if !self.spend_on_narrowing(call, &path) {
                break;
            }
            leave_out_excluded(call, &mut path);
            let narrow = |filter: &Word| match path::name(&path.text) {
                "*" if call.arguments.is_on("Recurse") => within(&parent(&path), filter, true),
                "*" => within(&parent(&path), filter, false),
                _ => within(&path, filter, call.arguments.is_on("Recurse")),
            };
            if filters.is_empty() {
                subjects.push(Subject { path, only_files });
            } else {
                subjects.extend(filters.iter().map(|f| Subject { path: narrow(f), only_files }));
            }
        }
        subjects
    }

    /// Counts the work of combining one path with every filter, and says whether to go on.
    fn spend_on_narrowing(&mut self, call: &Use, path: &Word) -> bool {
        let given = ["Filter", "Include", "Exclude"].iter().filter_map(|p| call.arguments.get(p));
        let size =
            |value: &Value| value.size() + value.items().len().min(MAX_FILTERS) * path.size();
        self.analysis.spend(given.map(size).sum())
    }

    fn absolute(&self, path: &Word) -> Word {
        self.analysis.absolute(&path.text).map_or_else(Word::unknown, |text| path.with_text(text))
    }
}

fn shows_hidden(call: &Use) -> bool {
    call.arguments.is_on("Force") || call.arguments.is_on("Hidden")
}

/// The globs that a name must match. If there is both a filter and a list to include, the list is the narrower.
fn filters(call: &Use) -> Vec<Word> {
    let globs = call.arguments.get("Include").or(call.arguments.get("Filter"));
    globs.map(Value::words).unwrap_or_default().into_iter().take(MAX_FILTERS).collect()
}

fn leave_out_excluded(call: &Use, path: &mut Word) {
    for glob in call.arguments.words("Exclude") {
        // An exclusion that is not known may be any file.
        path.leave_out(&glob.text.replace(UNKNOWN, "*"));
    }
}

fn parent(path: &Word) -> Word {
    path.with_text(Some(path::parent(&path.text)).filter(|text| !text.is_empty()).unwrap_or("."))
}

fn within(folder: &Word, names: &Word, at_any_depth: bool) -> Word {
    if at_any_depth {
        return folder.below(&names.text);
    }
    folder.join(&Word::pattern(&names.text))
}

fn children(shell: &mut PowerShell, call: &Use) -> Value {
    let arguments = &call.arguments;
    let mut starts = shell.paths(call);
    if call.input.is_none() && arguments.get("Path").is_none() && !arguments.is_literal() {
        starts.push(Subject { path: Word::new("."), only_files: false });
    }
    let (filters, mut found) = (filters(call), Vec::new());
    let recurses = arguments.is_on("Recurse") || arguments.get("Depth").is_some();
    // These pass only some of the files, in a way that their names do not show.
    let is_vague = ["Depth", "Attributes", "Hidden", "ReadOnly", "System"]
        .iter()
        .any(|parameter| arguments.get(parameter).is_some());
    for Subject { path: start, .. } in starts {
        let mut start = shell.absolute(&start);
        if !shell.spend_on_narrowing(call, &start) {
            break;
        }
        start.skips_hidden = !shows_hidden(call);
        leave_out_excluded(call, &mut start);
        let leaf = Word::new(path::name(&start.text));
        // With a filter, a name such as `App.Tests` is a folder to search.
        let names_files = leaf.text == "*"
            || (filters.is_empty()
                && (leaf.text.contains(['*', '?']) || path::has_extension(&leaf.text)));
        let folder = if names_files { parent(&start) } else { start };
        let own = [if names_files { leaf } else { Word::new("*") }];
        for name in if filters.is_empty() { &own } else { filters.as_slice() } {
            let hides = is_vague || (arguments.is_on("Directory") && name.text == "*");
            let name = if hides {
                name.with_text(name.text.replace('*', &UNKNOWN.to_string()))
            } else {
                name.clone()
            };
            let path = within(&folder, &name, recurses);
            found.push(Value::Item { path, only_files: arguments.is_on("File") });
        }
    }
    if arguments.is_on("Name") { Value::unknown() } else { Value::of(found) }
}

fn items(shell: &mut PowerShell, call: &Use) -> Value {
    let subjects = shell.subjects(call);
    Value::of(subjects.iter().map(|subject| Value::item(shell.absolute(&subject.path))))
}

fn join(shell: &mut PowerShell, call: &Use) -> Value {
    let children = call.arguments.get("ChildPath").into_iter().chain(&call.arguments.rest);
    let child = Value::list(children.cloned()).joined("/");
    let folders = call.arguments.get("Path").or(call.input).map(Value::words).unwrap_or_default();
    let joined = folders.into_iter().map_while(|mut path| {
        path.text.push('/');
        path.append(&child);
        shell.analysis.spend(path.size()).then_some(Value::Text(path))
    });
    Value::of(joined)
}

fn split(shell: &mut PowerShell, call: &Use) -> Value {
    let others = ["LeafBase", "Extension", "Qualifier", "NoQualifier", "IsAbsolute"];
    Value::of(shell.paths(call).iter().map(|Subject { path, .. }| match () {
        () if path.is_blank() || others.iter().any(|other| call.arguments.is_on(other)) => {
            Value::unknown()
        }
        () if call.arguments.is_on("Leaf") => Value::Text(path.with_text(path::name(&path.text))),
        () => Value::Text(path.with_text(path::parent(&path.text))),
    }))
}

fn change_location(shell: &mut PowerShell, call: &Use) -> Value {
    let from = shell.analysis.scope.cwd.clone();
    let pushes = call.name == "Push-Location";
    let is_bare = call.input.is_none() && call.arguments.values().next().is_none();
    let folder = match shell.paths(call).pop() {
        Some(to) if to.path.text == "-" => shell.analysis.scope.previous_cwd.to_string(),
        Some(to) => to.path.text,
        None if is_bare && pushes => from.to_string(),
        None if is_bare => shell.with_home(Word::new("~")).text,
        None => UNKNOWN.to_string(),
    };
    shell.analysis.change_folder(&folder);
    if pushes {
        shell.locations.push(from.clone());
    }
    shell.analysis.scope.previous_cwd = from;
    Value::null()
}
