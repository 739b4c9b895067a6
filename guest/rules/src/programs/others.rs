//! Other programs of which a little is known, if only which of their options take a value.

use super::Role::{Acts, Opaque};
use super::{Invocation, Program, formatters, program};
use crate::analysis::Analysis;
use crate::effects::Access::{Read, Write};
use crate::effects::Fact;
use crate::path::listed;
use crate::word::Word;

pub const PROGRAMS: &[Program] = &[
    program("kubectl oc helm", Opaque).valued(
        "-n -s -f -l -o -c --namespace --context --kube-context --kubeconfig --cluster --user --server --filename",
    ),
    program("docker podman docker-compose", Opaque)
        .valued("-H -c -f -p --host --context --config --log-level --file --project-name --profile --env-file"),
    program("aws gcloud az", Opaque).valued("--profile --region --output --endpoint-url --project --account --query"),
    program("ssh", Opaque).valued("-i -p -l -o -F -J -L -R"),
    program("systemctl", Opaque).valued("-H -M -t"),
    program("pandoc", Acts(convert)).valued("-o -f -t --output --from --to").outputs("-o --output"),
    program("json.tool", Acts(json_tool)).valued("--indent"),
    program("openssl", Opaque).valued("-in -out -keyout").inputs("-in").outputs("-out -keyout"),
    program("pg_dump", Opaque).valued("-f --file").outputs("-f --file"),
    program("psql", Opaque).valued("-c -d -U -h -p -f -o --file").inputs("-f --file").outputs("-o"),
    program("sqlite3 duckdb", Acts(database)).valued("-cmd -separator -c"),
    program("terraform tofu", Acts(terraform)).valued("-chdir -var -var-file -target -out"),
    program("make just", Acts(make)).valued("-C -f -j? --directory --file"),
    program("gh glab", Acts(forge)).valued(
        "-R -t -b -F -n -f -m -B -H -l -X --repo --title --body --body-file --notes --notes-file --subject --description",
    ),
    program("intent-review", Opaque).valued("--session --host --scope"),
];

const CHANGES_DATA: &str = "insert update delete drop alter create replace vacuum .import .restore";

fn convert(analysis: &mut Analysis, call: &Invocation) {
    analysis.effects.opaque = true;
    analysis.touch_all(Read, &call.args.operands, false);
}

fn json_tool(analysis: &mut Analysis, call: &Invocation) {
    for (file, access) in call.args.operands.iter().zip([Read, Write]) {
        analysis.touch(access, file, false);
    }
}

fn database(analysis: &mut Analysis, call: &Invocation) {
    analysis.effects.opaque = true;
    let Some((file, statements)) =
        call.args.operands.split_first().filter(|(file, _)| file.text != ":memory:")
    else {
        return;
    };
    let statements = [statements, std::slice::from_ref(call.stdin)].concat();
    let script = Word::listing(&statements).text.to_ascii_lowercase();
    let mut verbs =
        script.split([';', '\n']).filter_map(|statement| statement.split_whitespace().next());
    analysis.read(file);
    if verbs.any(|verb| listed(CHANGES_DATA, verb)) {
        analysis.write(file);
    }
}

fn terraform(analysis: &mut Analysis, call: &Invocation) {
    analysis.effects.opaque = true;
    if call.args.operand(0) == "fmt" {
        let paths = call.args.paths_from(1);
        analysis.child(call.args.value("-chdir"), |analysis| {
            formatters::TERRAFORM.apply(analysis, &call.args, &paths)
        });
    }
}

fn make(analysis: &mut Analysis, call: &Invocation) {
    analysis.effects.opaque = true;
    if !call.args.has("-n --dry-run")
        && call.args.operands.iter().any(|target| listed("fmt format fix", &target.text))
    {
        analysis.change_unnamed();
    }
}

fn forge(analysis: &mut Analysis, call: &Invocation) {
    let (args, verb) = (&call.args, call.args.operand(1));
    if listed("view list status diff checks", verb) || args.operand(0) == "search" {
        return;
    }
    analysis.effects.opaque = true;
    args.values("-t -b -n -f -m --title --body --notes --subject --description")
        .for_each(|text| analysis.message(text));
    for file in args.values("-F --body-file --notes-file").filter(|_| args.operand(0) != "api") {
        let text = analysis.contents(file, call.stdin);
        analysis.message(&text);
    }
    if listed("merge checkout", verb) {
        analysis.note(Fact::Repository {
            folder: analysis.scope.cwd.clone(),
            files: verb == "checkout",
        });
    }
}
