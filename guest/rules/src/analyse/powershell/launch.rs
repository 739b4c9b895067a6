//! The command line of `pwsh` and `powershell`, as in `pwsh -NoProfile -Command 'git push'`.

use super::parameters::{Given, abbreviates};
use super::value::Value;
use super::{PowerShell, follow};
use crate::analyse::Analysis;
use crate::effects::{Word, joined};

#[derive(Clone, Copy)]
enum Meaning {
    /// The rest of the words are a script.
    Command,
    /// The next word is a script, and the rest are its arguments.
    CommandWithArgs,
    File,
    Folder,
    /// It takes a value that does not matter.
    Setting,
    /// The script is encoded, and is not followed.
    Encoded,
    /// PowerShell prints something and ends.
    Information,
}

/// Each option's name, its shortest abbreviation, and its meaning. Any other option is a switch.
const OPTIONS: &[(&str, &str, Meaning)] = &[
    ("command", "c", Meaning::Command),
    ("commandwithargs", "commandwithargs", Meaning::CommandWithArgs),
    ("cwa", "cwa", Meaning::CommandWithArgs),
    ("file", "f", Meaning::File),
    ("workingdirectory", "wo", Meaning::Folder),
    ("wd", "wd", Meaning::Folder),
    ("encodedcommand", "e", Meaning::Encoded),
    ("ec", "ec", Meaning::Encoded),
    ("executionpolicy", "ex", Meaning::Setting),
    ("ep", "ep", Meaning::Setting),
    ("inputformat", "inp", Meaning::Setting),
    ("if", "if", Meaning::Setting),
    ("outputformat", "o", Meaning::Setting),
    ("of", "of", Meaning::Setting),
    ("windowstyle", "w", Meaning::Setting),
    ("settingsfile", "settings", Meaning::Setting),
    ("configurationname", "config", Meaning::Setting),
    ("configurationfile", "configurationfile", Meaning::Setting),
    ("custompipename", "cus", Meaning::Setting),
    ("version", "v", Meaning::Information),
    ("help", "h", Meaning::Information),
];

/// Follows a run of `program` with these arguments, and returns what it prints.
pub fn launch(analysis: &mut Analysis, program: &str, mut words: &[Word], stdin: &Word) -> Word {
    let mut folder = None;
    let meaning = loop {
        let Some((option, rest)) = words.split_first().filter(|(word, _)| is_option(word)) else {
            // With no option, `pwsh` takes a file and Windows PowerShell takes a command.
            break if program == "pwsh" { Meaning::File } else { Meaning::Command };
        };
        words = rest;
        match meaning(option.text.trim_start_matches('-')) {
            Some(Meaning::Folder) => folder = words.split_off_first(),
            Some(Meaning::Setting) => drop(words.split_off_first()),
            Some(meaning) => break meaning,
            None => {}
        }
    };
    if let (Meaning::Command | Meaning::CommandWithArgs, Some(run)) =
        (meaning, analysis.effects.runs.last_mut())
    {
        run.wrapper = true;
    }
    analysis.child(folder, |analysis| match (meaning, words.split_first()) {
        (Meaning::Information, _) => Word::unknown(),
        (Meaning::Encoded, _) => {
            analysis.effects.opaque = true;
            Word::unknown()
        }
        (_, None) => follow(analysis, &stdin.text),
        (_, Some((dash, _))) if dash.text == "-" => follow(analysis, &stdin.text),
        (Meaning::File, Some((file, arguments))) => PowerShell::process(analysis, |shell| {
            shell.script_file(file, arguments.iter().map(argument).collect(), true)
        }),
        (Meaning::CommandWithArgs, Some((script, arguments))) => {
            PowerShell::process(analysis, |shell| {
                shell.assign("args", Value::list(arguments.iter().cloned().map(Value::Text)));
                shell.script(&script.text)
            })
        }
        _ => follow(analysis, &joined(words)),
    })
}

fn is_option(word: &Word) -> bool {
    word.text.starts_with('-') && word.text != "-"
}

fn meaning(written: &str) -> Option<Meaning> {
    let fits = |(name, shortest, _): &&(&str, &str, Meaning)| {
        written.len() >= shortest.len() && abbreviates(written, name)
    };
    OPTIONS.iter().find(fits).map(|(_, _, meaning)| *meaning)
}

fn argument(word: &Word) -> Given {
    match word.text.strip_prefix('-') {
        Some(name) => Given::Name(name.to_owned(), None),
        None => Given::Value(Value::Text(word.clone())),
    }
}
