//! Cmdlets that run code, start programs or install packages.

use super::{Cmdlet, Use, cmdlet};
use crate::analyse::powershell::PowerShell;
use crate::analyse::powershell::members::property;
use crate::analyse::powershell::parameters::Given;
use crate::analyse::powershell::value::Value;
use crate::effects::{Fact, Word};

pub const FOLLOW_BLOCKS: &[&str] = &[
    "ForEach-Object", "Where-Object", "Invoke-Command", "Measure-Command", "Start-Job",
    "Start-ThreadJob",
];

pub const CMDLETS: &[Cmdlet] = &[
    cmdlet(&["ForEach-Object", "foreach", "%"], for_each)
        .positional(&["Process"])
        .named(&["Begin", "End", "Parallel", "MemberName", "InputObject"])
        .switches(&["AsJob"]),
    cmdlet(&["Where-Object", "where", "?"], filter).positional(&["FilterScript"]),
    cmdlet(&["Invoke-Expression", "iex"], invoke_expression).positional(&["Command"]),
    cmdlet(&["Invoke-Command", "icm", "Measure-Command", "Start-Job", "Start-ThreadJob"], invoke)
        .positional(&["ScriptBlock|Command|Expression"])
        .named(&["ArgumentList|Args", "ComputerName|Cn", "HostName", "Session", "WorkingDirectory"])
        .switches(&["NoNewScope", "AsJob"]),
    cmdlet(&["Start-Process", "saps", "start"], start_process)
        .positional(&["FilePath|PSPath|Path", "ArgumentList|Args"])
        .named(&[
            "WorkingDirectory", "RedirectStandardInput|RSI", "RedirectStandardOutput|RSO",
            "RedirectStandardError|RSE",
        ])
        .switches(&[
            "Wait", "NoNewWindow|nnw", "PassThru", "LoadUserProfile|Lup", "UseNewEnvironment",
        ]),
    cmdlet(&["Install-Module", "Install-PSResource", "Install-Package", "Install-Script"], install)
        .positional(&["Name"])
        .switches(&[
            "Force", "AllowClobber", "SkipPublisherCheck", "AllowPrerelease", "Prerelease",
            "AcceptLicense", "TrustRepository", "PassThru",
        ]),
];

/// Runs the value in the current scope, if it is a block.
fn run(shell: &mut PowerShell, code: &Value) -> Vec<Value> {
    let given = shell.analysis.given;
    let output = match code {
        Value::Block(block) => shell.run_block(block).output,
        _ => vec![shell.unseen()],
    };
    shell.analysis.given = given;
    output
}

fn for_each(shell: &mut PowerShell, call: &Use) -> Value {
    let (arguments, input) = (&call.arguments, call.input());
    let code = ["Process", "Parallel", "MemberName"].iter().find_map(|name| arguments.get(name));
    if let Some(Value::Text(member)) = code {
        // A member that is not known to be a property may be a method, such as `Delete`.
        let values = property(&input, &member.text.to_lowercase());
        return if values.printed().is_blank() { shell.unseen() } else { values };
    }
    let mut output = Vec::new();
    output.extend(arguments.get("Begin").into_iter().flat_map(|begin| run(shell, begin)));
    output.extend(shell.repeat(&input, |shell, item| {
        let blocks = code.into_iter().chain(&arguments.rest);
        shell.with_item(item, |shell| blocks.flat_map(|block| run(shell, block)).collect())
    }));
    output.extend(arguments.get("End").into_iter().flat_map(|end| run(shell, end)));
    Value::of(output)
}

fn filter(shell: &mut PowerShell, call: &Use) -> Value {
    let input = call.input();
    if let Some(test @ Value::Block(_)) = call.arguments.get("FilterScript") {
        shell.repeat(&input, |shell, item| shell.with_item(item, |shell| run(shell, test)));
    }
    input.filtered()
}

fn invoke_expression(shell: &mut PowerShell, call: &Use) -> Value {
    let given = shell.analysis.given;
    let text = call.arguments.get("Command").cloned().unwrap_or_else(|| call.input()).joined("\n");
    let output = shell.script(&text.text).output;
    // The cmdlet succeeds even if a program in its text fails.
    shell.analysis.given = given;
    Value::of(output)
}

fn invoke(shell: &mut PowerShell, call: &Use) -> Value {
    let arguments = &call.arguments;
    let is_remote =
        ["ComputerName", "HostName", "Session"].iter().any(|p| arguments.get(p).is_some());
    let Some(Value::Block(block)) = arguments.get("ScriptBlock").filter(|_| !is_remote) else {
        return shell.unseen();
    };
    let values = arguments.get("ArgumentList").map(Value::items).unwrap_or_default();
    let values = values.iter().cloned().map(Given::Value).collect();
    if call.name.starts_with("Start-") {
        shell.in_background(|job| {
            if let Some(folder) = job.files(call, "WorkingDirectory").pop() {
                job.analysis.change_folder(&folder.text);
            }
            job.call(block, values, false);
        });
        return Value::unknown();
    }
    let given = shell.analysis.given;
    let output = shell.call(block, values, false).output;
    shell.analysis.given = given;
    if call.name == "Invoke-Command" { Value::of(output) } else { Value::unknown() }
}

fn start_process(shell: &mut PowerShell, call: &Use) -> Value {
    let given = shell.analysis.given;
    shell.analysis.effects.background |= !call.arguments.is_on("Wait");
    let program = shell.files(call, "FilePath").pop().unwrap_or_else(Word::unknown);
    let line = call.arguments.get("ArgumentList").map(Value::word).unwrap_or_default();
    if !shell.analysis.spend(line.text.matches(' ').count().saturating_mul(size_of::<Word>())) {
        return Value::unknown();
    }
    shell.files(call, "RedirectStandardInput").iter().for_each(|file| shell.analysis.read(file));
    for stream in ["RedirectStandardOutput", "RedirectStandardError"] {
        shell.files(call, stream).iter().for_each(|file| shell.analysis.write(file));
    }
    let folder = shell.files(call, "WorkingDirectory").pop();
    let words = [vec![program], split_command_line(&line.text)].concat();
    shell.analysis.child(folder.as_ref(), |child| child.run(&words, &Word::unknown()));
    // The cmdlet succeeds even if the program fails.
    shell.analysis.given = given;
    Value::unknown()
}

/// `Start-Process` joins its arguments with spaces, and splits them again at the spaces outside double quotes.
fn split_command_line(line: &str) -> Vec<Word> {
    let mut quoted = false;
    let words = line.split(|c| {
        quoted ^= c == '"';
        c == ' ' && !quoted
    });
    words.filter(|word| !word.is_empty()).map(|word| Word::new(word.replace('"', ""))).collect()
}

fn install(shell: &mut PowerShell, call: &Use) -> Value {
    for name in call.arguments.words("Name").into_iter().filter(Word::is_known) {
        let folder = shell.analysis.scope.cwd.clone();
        shell.analysis.note(Fact::Package { name: name.text, folder, manifests: &[] });
    }
    shell.unseen()
}
