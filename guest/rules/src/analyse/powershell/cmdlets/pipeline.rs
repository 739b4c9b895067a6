//! Cmdlets that change nothing outside the script. They print, filter or look something up.

use super::{Cmdlet, Use, cmdlet};
use crate::analyse::powershell::PowerShell;
use crate::analyse::powershell::members::property;
use crate::analyse::powershell::value::Value;

pub const CMDLETS: &[Cmdlet] = &[
    cmdlet(&["Write-Output", "echo", "write"], |_, call| {
        Value::of(call.arguments.rest.iter().cloned().chain([call.input()]))
    })
    .named(&["InputObject"])
    .switches(&["NoEnumerate"]),
    cmdlet(&["Sort-Object", "sort"], |_, call| call.input()).switches(&["Descending", "Unique"]),
    cmdlet(&["Out-String"], |_, call| Value::Text(call.input().printed())),
    cmdlet(&["Select-Object", "select"], select).positional(&["Property"]).named(&[
        "ExpandProperty", "ExcludeProperty", "First", "Last", "Skip", "SkipLast", "Index",
    ]),
    cmdlet(&["Set-Variable", "sv", "set", "New-Variable"], set_variable)
        .positional(&["Name", "Value"])
        .switches(&["Force", "PassThru"]),
    cmdlet(&["Remove-Variable", "rv", "Clear-Variable"], set_variable)
        .positional(&["Name"])
        .switches(&["Force"]),
    cmdlet(
        &[
            "Out-Null", "Out-Host", "Write-Host", "Write-Error", "Write-Warning", "Write-Verbose",
            "Write-Debug", "Write-Information", "Write-Progress", "Start-Sleep", "Set-StrictMode",
            "Clear-Host",
        ],
        |_, _| Value::null(),
    ),
    cmdlet(&["Measure-Object", "measure"], unknown),
    cmdlet(&["Group-Object", "group"], unknown),
    cmdlet(&["Format-Table", "ft"], unknown),
    cmdlet(&["Format-List", "fl"], unknown),
    cmdlet(&["Get-Command", "gcm"], unknown),
    cmdlet(&["Get-Member", "gm"], unknown),
    cmdlet(
        &[
            "Test-Path", "Get-Date", "Get-Process", "Get-Help", "Get-Alias", "Get-Module",
            "Get-Variable", "Get-Random", "Get-Unique", "Get-ItemProperty", "Get-Job",
            "Format-Wide", "Compare-Object", "Join-String", "ConvertTo-Json", "ConvertFrom-Json",
            "ConvertTo-Csv", "ConvertFrom-Csv", "New-Guid",
        ],
        unknown,
    ),
];

fn unknown(_: &mut PowerShell, _: &Use) -> Value {
    Value::unknown()
}

fn select(_: &mut PowerShell, call: &Use) -> Value {
    let picks = ["First", "Last", "Skip", "SkipLast", "Index"];
    let is_part = picks.iter().any(|parameter| call.arguments.get(parameter).is_some());
    let items = if is_part { call.input().filtered() } else { call.input() };
    match call.arguments.get("ExpandProperty") {
        Some(name) => property(&items, &name.word().text.to_lowercase()),
        None if call.arguments.get("Property").is_some() => Value::unknown(),
        None => items,
    }
}

fn set_variable(shell: &mut PowerShell, call: &Use) -> Value {
    let value = call.arguments.get("Value").or(call.input).cloned().unwrap_or_else(Value::unknown);
    for name in call.arguments.words("Name") {
        if shell.analysis.spend(value.size()) {
            shell.assign(&name.text.to_lowercase(), value.clone());
        }
    }
    Value::null()
}
