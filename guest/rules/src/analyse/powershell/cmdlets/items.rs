//! Cmdlets that make, copy, move and remove files.

use super::paths::Subject;
use super::{Cmdlet, LITERAL_PATH, Use, cmdlet};
use crate::analyse::powershell::PowerShell;
use crate::analyse::powershell::value::Value;
use crate::analyse::programs::destination;
use crate::effects::Access::{MakeFolder, Read, Remove, Write};
use crate::effects::Word;
use crate::path;
use crate::text::UNKNOWN;

const SELECTORS: &[&str] = &[LITERAL_PATH, "Filter", "Include", "Exclude"];

pub const CMDLETS: &[Cmdlet] = &[
    cmdlet(&["Remove-Item", "ri", "del", "erase", "rd", "rm", "rmdir"], remove)
        .positional(&["Path"])
        .named(SELECTORS)
        .switches(&["Recurse", "Force"]),
    cmdlet(&["Copy-Item", "cpi", "copy", "cp"], transfer)
        .positional(&["Path", "Destination"])
        .named(SELECTORS)
        .switches(&["Recurse", "Force", "Container", "PassThru"]),
    cmdlet(&["Move-Item", "mi", "move", "mv"], transfer)
        .positional(&["Path", "Destination"])
        .named(SELECTORS)
        .switches(&["Force", "PassThru"]),
    cmdlet(&["Rename-Item", "rni", "ren"], rename)
        .positional(&["Path", "NewName"])
        .named(&[LITERAL_PATH])
        .switches(&["Force", "PassThru"]),
    cmdlet(&["New-Item", "ni"], create)
        .positional(&["Path"])
        .named(&["Name", "ItemType|Type", "Value|Target"])
        .switches(&["Force"]),
    cmdlet(&["mkdir", "md"], create).positional(&["Path"]).named(&["Name"]).switches(&["Force"]),
    cmdlet(&["New-TemporaryFile"], |shell, _| {
        let file = Word::new(format!("/tmp/tmp{UNKNOWN}"));
        shell.analysis.write(&file);
        Value::item(file)
    }),
    cmdlet(&["Compress-Archive"], compress)
        .positional(&["Path", "DestinationPath"])
        .named(&[LITERAL_PATH])
        .switches(&["Update", "Force", "PassThru"]),
    cmdlet(&["Expand-Archive"], expand)
        .positional(&["Path", "DestinationPath"])
        .named(&[LITERAL_PATH])
        .switches(&["Force", "PassThru"]),
];

fn remove(shell: &mut PowerShell, call: &Use) -> Value {
    let (recursive, subjects) = (call.arguments.is_on("Recurse"), shell.subjects(call));
    for Subject { path, only_files } in &subjects {
        shell.analysis.touch(Remove, path, recursive && !only_files);
    }
    if !subjects.is_empty() {
        // A user who forbids `rm -rf` means this too.
        let words = [("rm", true), ("-r", recursive), ("-f", call.arguments.is_on("Force"))];
        let words = words.iter().filter(|(_, is_on)| *is_on).map(|(word, _)| Word::new(*word));
        shell.analysis.record_run(words.chain(subjects.into_iter().map(|s| s.path)).collect());
    }
    Value::null()
}

fn transfer(shell: &mut PowerShell, call: &Use) -> Value {
    let moves = call.name == "Move-Item";
    let target = match call.arguments.get("Destination") {
        Some(_) => shell.files(call, "Destination").pop().unwrap_or_else(Word::unknown),
        None => Word::new("."),
    };
    let sources = shell.subjects(call);
    for Subject { path: source, only_files } in &sources {
        let recursive = (moves || call.arguments.is_on("Recurse")) && !only_files;
        let text = shell.analysis.written_text(source);
        shell.analysis.touch(if moves { Remove } else { Read }, source, recursive);
        let destination = destination(source, &target, sources.len() > 1);
        shell.analysis.spend(destination.size());
        if text.is_blank() {
            // A folder that is given a new name holds nothing of the old one.
            shell.analysis.touch(Write, &destination, recursive && destination.text != target.text);
        } else {
            shell.analysis.write_output(&destination, &text, false);
        }
    }
    Value::null()
}

fn rename(shell: &mut PowerShell, call: &Use) -> Value {
    let name = shell.files(call, "NewName").pop().unwrap_or_else(Word::unknown);
    for Subject { path, only_files } in shell.paths(call) {
        shell.analysis.touch(Remove, &path, !only_files);
        let renamed = path::join(path::parent(&path.text), path::name(&name.text));
        if !path.is_blank() && shell.analysis.spend(renamed.len()) {
            shell.analysis.write(&path.with_text(renamed));
        }
    }
    Value::null()
}

fn create(shell: &mut PowerShell, call: &Use) -> Value {
    let arguments = &call.arguments;
    let mut paths = shell.files(call, "Path");
    if let Some(name) = shell.files(call, "Name").pop() {
        paths.extend(arguments.get("Path").is_none().then(|| Word::new(".")));
        if !shell.analysis.spend(name.size().saturating_mul(paths.len())) {
            return Value::unknown();
        }
        paths.iter_mut().for_each(|path| path.text = path::join(&path.text, &name.text));
    }
    let value = arguments.get("Value").or(call.input).map(Value::word).unwrap_or_default();
    // PowerShell accepts any start of a type's name, such as `dir`.
    let kind = arguments.get("ItemType").map(Value::word).unwrap_or_default().text;
    let is_folder = call.name == "mkdir" || kind.starts_with(['d', 'D']);
    for path in &paths {
        if is_folder {
            shell.analysis.touch(MakeFolder, path, false);
        } else if kind.starts_with(['s', 'S', 'h', 'H', 'j', 'J']) {
            shell.analysis.write(path);
            if shell.analysis.spend(value.size()) {
                shell.analysis.link(path, &value);
            }
        } else if shell.analysis.spend(value.size()) {
            shell.analysis.write_output(path, &value, false);
        }
    }
    Value::of(paths.into_iter().map(Value::item))
}

fn compress(shell: &mut PowerShell, call: &Use) -> Value {
    for Subject { path, only_files } in shell.paths(call) {
        shell.analysis.touch(Read, &Word { skips_hidden: true, ..path }, !only_files);
    }
    shell.files(call, "DestinationPath").iter().for_each(|archive| shell.analysis.write(archive));
    Value::null()
}

fn expand(shell: &mut PowerShell, call: &Use) -> Value {
    let folder = shell.files(call, "DestinationPath").pop();
    for Subject { path, .. } in shell.paths(call) {
        shell.analysis.read(&path);
        let own_folder = || Word::new(path::name(&path.text).trim_end_matches(".zip"));
        let folder = folder.clone().unwrap_or_else(own_folder);
        if !shell.analysis.spend(folder.size()) {
            break;
        }
        shell.analysis.write_within(&folder);
    }
    Value::null()
}
