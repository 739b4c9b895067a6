//! `gh` and `glab`, and the requests to a forge's API that do what their subcommands do.

use super::Role::Acts;
use super::{Args, Invocation, Program, Words, program, requests};
use crate::analyse::Analysis;
use crate::effects::{Act, Extent, Fact, Machine, Venue, Word};

pub(super) const PROGRAMS: &[Program] = &[program(&["gh", "glab"], Acts(forge)).valued(&[
    "-R", "-t", "-b", "-F", "-n", "-f", "-m", "-B", "-H", "-l", "-X", "--repo", "--title",
    "--body", "--body-file", "--notes", "--notes-file", "--subject", "--description", "--method",
    "--hostname",
])];

const API: Words =
    &["-X", "-f", "-F", "-H", "-q", "-t", "-p", "--*", "--paginate!", "--slurp!", "--include!"];

/// A request that does what a command does. `field` must be among its fields, unless it is empty.
struct Route {
    method: &'static str,
    /// The end of the path, in which `*` stands for one name.
    path: &'static str,
    field: &'static str,
    command: &'static str,
}

const fn route(
    method: &'static str,
    path: &'static str,
    field: &'static str,
    command: &'static str,
) -> Route {
    Route { method, path, field, command }
}

const ROUTES: &[Route] = &[
    route("PUT", "pulls/*/merge", "", "gh pr merge"),
    route("PUT", "pulls/*/merge", "merge_method=squash", "gh pr merge --squash"),
    route("POST", "pulls", "", "gh pr create"),
    route("PATCH", "pulls/*", "state=closed", "gh pr close"),
    route("PATCH", "pulls/*", "title=", "gh pr edit"),
    route("PATCH", "pulls/*", "body=", "gh pr edit"),
    route("POST", "pulls/*/reviews", "", "gh pr review"),
    route("POST", "pulls/*/reviews", "event=APPROVE", "gh pr review --approve"),
    route("POST", "pulls/*/comments", "", "gh pr comment"),
    route("POST", "pulls/*/comments/*/replies", "", "gh pr comment"),
    route("POST", "issues/*/comments", "", "gh pr comment"),
    route("POST", "issues/*/comments", "", "gh issue comment"),
    route("POST", "issues", "", "gh issue create"),
    route("PATCH", "issues/*", "state=closed", "gh issue close"),
    route("PATCH", "issues/*", "title=", "gh issue edit"),
    route("PATCH", "issues/*", "body=", "gh issue edit"),
    route("POST", "releases", "", "gh release create"),
    route("DELETE", "releases/*", "", "gh release delete"),
    route("PATCH", "releases/*", "", "gh release edit"),
    route("DELETE", "repos/*/*", "", "gh repo delete"),
    route("PATCH", "repos/*/*", "", "gh repo edit"),
    route("POST", "user/repos", "", "gh repo create"),
    route("POST", "orgs/*/repos", "", "gh repo create"),
    route("POST", "forks", "", "gh repo fork"),
    route("POST", "gists", "", "gh gist create"),
    route("POST", "workflows/*/dispatches", "", "gh workflow run"),
    route("POST", "runs/*/rerun", "", "gh run rerun"),
    route("POST", "runs/*/rerun-failed-jobs", "", "gh run rerun"),
    route("POST", "runs/*/cancel", "", "gh run cancel"),
    route("PUT", "secrets/*", "", "gh secret set"),
    route("DELETE", "secrets/*", "", "gh secret delete"),
    route("PUT", "merge_requests/*/merge", "", "glab mr merge"),
    route("POST", "merge_requests", "", "glab mr create"),
];

/// GraphQL's mutations, and the commands that they stand for.
const MUTATIONS: &[(&str, &str)] = &[
    ("mergePullRequest", "gh pr merge"),
    ("enablePullRequestAutoMerge", "gh pr merge --auto"),
    ("createPullRequest", "gh pr create"),
    ("closePullRequest", "gh pr close"),
    ("addPullRequestReview", "gh pr review"),
    ("createIssue", "gh issue create"),
    ("closeIssue", "gh issue close"),
    ("addComment", "gh pr comment"),
    ("addComment", "gh issue comment"),
    ("createCommitOnBranch", "git push"),
];

fn forge(analysis: &mut Analysis, call: &Invocation) {
    let (args, verb) = (&call.args, call.args.operand(1));
    if args.operand(0) == "api" {
        api(analysis, call);
    }
    if verb == "create" && args.has(&["--push"]) {
        analysis.amounts_to(&["git", "push"], &[]);
    }
    if matches!(verb, "view" | "list" | "status" | "diff" | "checks") || args.operand(0) == "search"
    {
        return;
    }
    analysis.effects.opaque = true;
    let mut paragraphs: Vec<Word> = args.values(&["-t", "--title", "--subject"]).cloned().collect();
    let bodies = ["-b", "-n", "-f", "-m", "--body", "--notes", "--description"];
    paragraphs.extend(args.values(&bodies).cloned());
    let files =
        args.values(&["-F", "--body-file", "--notes-file"]).filter(|_| args.operand(0) != "api");
    paragraphs.extend(files.map(|file| analysis.contents(file, call.stdin)));
    // To glab `-d` gives the description, but to gh it means a draft.
    let is_filled_in = args.has(&["-f", "--fill", "--fill-first", "--fill-verbose", "-w", "--web"])
        || (call.name == "glab" && args.has(&["-d"]));
    let (venue, extent) = match (args.operand(0), verb) {
        ("pr" | "mr", "create" | "new") if !is_filled_in => (Venue::PullRequest, Extent::Whole),
        ("pr" | "mr", _) => (Venue::PullRequest, Extent::Part),
        _ => (Venue::Other, Extent::Part),
    };
    analysis.message_in(venue, extent, &paragraphs);
    if matches!(verb, "merge" | "checkout") {
        analysis.note(Fact::Repository {
            folder: analysis.scope.cwd.clone(),
            files: verb == "checkout",
        });
    }
}

fn api(analysis: &mut Analysis, call: &Invocation) {
    let args = Args::parse(call.words, API);
    let fields: Vec<&Word> = args.values(&["-f", "-F", "--field", "--raw-field"]).collect();
    let has_body = !fields.is_empty() || args.has(&["--input"]);
    let method = args.value(&["-X", "--method"]).map(|method| method.text.to_ascii_uppercase());
    let method = method.as_deref().unwrap_or(if has_body { "POST" } else { "GET" });
    let body = fields.into_iter().chain([call.stdin]).cloned().collect::<Vec<_>>();
    let (path, body) = (args.operand(1), Word::listing(&body).text);
    if requests::changes_something(method, path, &body) {
        analysis.note(Fact::Act(Act::ChangesServer));
        request(analysis, method, path, &body);
    }
}

/// Records the commands that a request to GitHub's or GitLab's API stands for.
pub fn request(analysis: &mut Analysis, method: &str, path: &str, body: &str) {
    let path = path.split('?').next().unwrap_or(path).trim_matches('/');
    // Fields look the same whether they were given one by one or as JSON.
    let body = body.replace(['"', ' '], "").replace(':', "=");
    let fits = |route: &&Route| {
        let mut own = path.rsplit('/');
        let mut wanted = route.path.rsplit('/');
        route.method == method
            && body.contains(route.field)
            && wanted.all(|name| own.next().is_some_and(|own| name == "*" || name == own))
    };
    let is_mutation = path.ends_with("graphql") && body.contains("mutation");
    let mutations =
        MUTATIONS.iter().filter(|(name, _)| is_mutation && body.contains(&format!("{name}(")));
    let commands = ROUTES.iter().filter(fits).map(|route| route.command);
    for command in commands.chain(mutations.map(|(_, command)| *command)) {
        analysis.amounts_to(&command.split(' ').collect::<Vec<_>>(), &[]);
    }
    match (method, path.split_once("/git/refs/heads/")) {
        ("DELETE", Some((_, branch))) => {
            analysis.amounts_to(&["git", "push", "--delete", "origin", branch], &[])
        }
        ("PATCH", Some((_, branch))) => {
            let force = body.contains("force=true").then(|| Word::new("--force"));
            analysis.amounts_to(&["git", "push", "origin", branch], force.as_slice())
        }
        ("PUT" | "DELETE", None) if path.contains("/contents/") => {
            let branch =
                body.split(['\n', ',', '{', '}']).find_map(|field| field.strip_prefix("branch="));
            commit_on_server(analysis, branch);
        }
        _ => {}
    }
}

/// Records a commit that is made on the server, which is as good as pushed.
pub fn commit_on_server(analysis: &mut Analysis, branch: Option<&str>) {
    let before = analysis.effects.runs.len();
    analysis.amounts_to(&["git", "commit"], &[]);
    analysis.amounts_to(&["git", "push", "origin"], branch.map(Word::new).as_slice());
    analysis.effects.runs.iter_mut().skip(before).for_each(|run| run.machine = Machine::Server);
}
