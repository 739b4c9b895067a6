//! Cmdlets that read or write what is in a file.

use super::{Cmdlet, LITERAL_PATH, Use, cmdlet};
use crate::analyse::powershell::PowerShell;
use crate::analyse::powershell::value::Value;
use crate::effects::Word;

const WRITING: &[&str] = &[LITERAL_PATH, "InputObject", "Encoding"];

pub const CMDLETS: &[Cmdlet] = &[
    cmdlet(&["Get-Content", "gc", "type", "cat"], get_content)
        .positional(&["Path"])
        .named(&[
            LITERAL_PATH, "Filter", "Include", "Exclude", "TotalCount|First|Head", "Tail|Last",
            "ReadCount", "Encoding",
        ])
        .switches(&["Raw", "Force", "Wait", "AsByteStream"]),
    cmdlet(&["Select-String", "sls"], read)
        .positional(&["Pattern", "Path"])
        .named(&[LITERAL_PATH, "Include", "Exclude", "Context"])
        .switches(&[
            "Raw", "SimpleMatch", "CaseSensitive", "Quiet", "List", "NoEmphasis", "NotMatch",
            "AllMatches",
        ]),
    cmdlet(
        &[
            "Import-Csv", "ipcsv", "Import-Clixml", "Import-PowerShellDataFile", "Get-FileHash",
            "Format-Hex",
        ],
        read,
    )
    .positional(&["Path"])
    .named(&[LITERAL_PATH])
    .switches(&["UseCulture"]),
    cmdlet(&["Set-Content", "Add-Content"], set_content)
        .positional(&["Path", "Value"])
        .named(&[LITERAL_PATH, "Filter", "Include", "Exclude", "Encoding"])
        .switches(&["Force", "PassThru", "NoNewline", "AsByteStream"]),
    cmdlet(&["Clear-Content", "clc"], set_content)
        .positional(&["Path"])
        .named(&[LITERAL_PATH, "Filter", "Include", "Exclude"])
        .switches(&["Force"]),
    cmdlet(&["Out-File"], write_input)
        .positional(&["FilePath|Path"])
        .named(WRITING)
        .switches(&["Append", "Force", "NoClobber|NoOverwrite", "NoNewline"]),
    cmdlet(&["Tee-Object", "tee"], write_input)
        .positional(&["FilePath|Path"])
        .named(&[LITERAL_PATH, "InputObject", "Variable"])
        .switches(&["Append"]),
    cmdlet(&["Export-Csv", "epcsv", "Export-Clixml"], write_input)
        .positional(&["Path"])
        .named(WRITING)
        .switches(&[
            "Append", "Force", "NoClobber|NoOverwrite", "UseCulture", "NoHeader",
            "NoTypeInformation|NTI", "IncludeTypeInformation|ITI",
        ]),
    cmdlet(&["Invoke-WebRequest", "iwr"], request).named(REQUEST),
    cmdlet(&["Invoke-RestMethod", "irm"], request).named(REQUEST),
];

const REQUEST: &[&str] = &["OutFile", "InFile", "Body", "Uri", "Method"];

fn get_content(shell: &mut PowerShell, call: &Use) -> Value {
    let is_part = ["TotalCount", "Tail"].iter().any(|part| call.arguments.get(part).is_some());
    let texts = shell.subjects(call).into_iter().map(|subject| {
        match shell.analysis.contents(&subject.path, &Word::unknown()) {
            _ if is_part => Value::unknown(),
            text if call.arguments.is_on("Raw") => Value::Text(text),
            text => Value::lines(&text),
        }
    });
    Value::of(texts)
}

fn read(shell: &mut PowerShell, call: &Use) -> Value {
    shell.subjects(call).iter().for_each(|subject| shell.analysis.read(&subject.path));
    Value::unknown()
}

fn set_content(shell: &mut PowerShell, call: &Use) -> Value {
    let text = match call.arguments.get("Value") {
        _ if call.name == "Clear-Content" => Word::default(),
        Some(value) => value.printed(),
        None => call.input().printed(),
    };
    for subject in shell.subjects(call) {
        if shell.analysis.spend(text.size()) {
            shell.analysis.write_output(&subject.path, &text, call.name == "Add-Content");
        }
    }
    Value::null()
}

fn write_input(shell: &mut PowerShell, call: &Use) -> Value {
    let input = call.input();
    let text = if call.name.starts_with("Export-") { Word::unknown() } else { input.printed() };
    let file = ["LiteralPath", "FilePath", "Path"].iter().find_map(|p| shell.files(call, p).pop());
    if let Some(file) = file {
        shell.analysis.write_output(&file, &text, call.arguments.is_on("Append"));
    }
    if let Some(name) = call.arguments.get("Variable") {
        shell.assign(&name.word().text.to_lowercase(), input.clone());
    }
    if call.name == "Tee-Object" { input } else { Value::null() }
}

fn request(shell: &mut PowerShell, call: &Use) -> Value {
    shell.files(call, "InFile").iter().for_each(|file| shell.analysis.read(file));
    shell.files(call, "OutFile").iter().for_each(|file| shell.analysis.write(file));
    if let Some(body) = call.arguments.get("Body") {
        shell.analysis.message(&body.word());
    }
    shell.unseen()
}
