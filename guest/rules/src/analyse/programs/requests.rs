//! Programs that send a request, and may save the answer.

use super::Role::Acts;
use super::{Invocation, Program, Words, forge, program};
use crate::analyse::Analysis;
use crate::effects::{Act, Fact, Word};
use crate::path;

pub(super) const PROGRAMS: &[Program] = &[
    program(&["curl"], Acts(curl))
        .valued(&[
            "-o", "-d", "-F", "-H", "-X", "-T", "-u", "-A", "-e", "-b", "-c", "-D", "-K", "-m",
            "-w", "-x", "--output", "--output-dir", "--data", "--data-binary", "--data-raw",
            "--data-urlencode", "--json", "--form", "--header", "--request", "--upload-file",
            "--user", "--max-time", "--retry", "--write-out", "--url", "-E",
        ])
        .inputs(&["-T", "-K", "--upload-file"])
        .outputs(&["-c", "-D"]),
    program(&["wget"], Acts(wget))
        .valued(&[
            "-O", "-P", "-o", "-i", "-t", "-T", "-U", "--output-document", "--directory-prefix",
            "--header", "--post-file", "--post-data", "--method", "--body-data",
        ])
        .inputs(&["-i", "--post-file"])
        .outputs(&["-O", "-o", "--output-document"]),
    program(&["http", "https", "xh"], Acts(httpie))
        .valued(&["-a", "-o", "--auth", "--output"])
        .outputs(&["-o", "--output"]),
];

const BODIES: Words =
    &["-d", "-F", "--data", "--data-binary", "--data-raw", "--data-urlencode", "--json", "--form"];
const CHANGING_METHODS: Words = &["POST", "PUT", "PATCH", "DELETE"];
/// A POST to a path with one of these only asks a question.
const QUESTIONS: Words =
    &["search", "_search", "query", "_count", "validate", "lint", "markdown", "generate-notes"];
const THIS_MACHINE: Words = &["", "localhost", "127.0.0.1", "0.0.0.0", "[", "host.docker.internal"];

/// Whether a request changes something. `place` is its URL or its path.
pub fn changes_something(method: &str, place: &str, body: &str) -> bool {
    let mut names = place.split(['/', '?', ':', '.']);
    let is_question = names
        .any(|name| QUESTIONS.contains(&name) || (name == "graphql" && !body.contains("mutation")));
    CHANGING_METHODS.contains(&method) && !(method == "POST" && is_question)
}

/// Notes a request that changes something. One to this machine is taken for a test of the project's own server.
fn request(analysis: &mut Analysis, method: &str, urls: &[Word], body: &str) {
    // A word with no scheme beside one that has it is the value of some option.
    let has_scheme = urls.iter().any(|url| url.text.contains("://"));
    for url in
        urls.iter().map(|url| url.text.as_str()).filter(|url| url.contains("://") == has_scheme)
    {
        let place = url.split_once("://").map_or(url, |(_, place)| place);
        let authority = place.split('/').next().unwrap_or(place);
        let host =
            authority.rsplit('@').next().and_then(|it| it.split(':').next()).unwrap_or_default();
        let may_be_here = THIS_MACHINE.contains(&host)
            || host.ends_with(".localhost")
            || Word::new(host).is_blank();
        if may_be_here || !changes_something(method, place, body) {
            continue;
        }
        analysis.note(Fact::Act(Act::ChangesServer));
        if host == "api.github.com" || place.contains("/api/v4/") || place.contains("/api/v3/") {
            forge::request(analysis, method, place, body);
        }
    }
}

/// `http POST example.test/a name=b`. With a field and no method, it posts.
fn httpie(analysis: &mut Analysis, call: &Invocation) {
    analysis.effects.opaque = true;
    let first = call.args.operand(0).to_ascii_uppercase();
    let is_method =
        CHANGING_METHODS.contains(&&*first) || matches!(&*first, "GET" | "HEAD" | "OPTIONS");
    let Some((url, items)) = call.args.operands_from(usize::from(is_method)).split_first() else {
        return;
    };
    let has_field = items.iter().any(|item| {
        item.text.split_once('=').is_some_and(|(name, value)| {
            !value.starts_with('=') && !name.trim_end_matches(':').contains(':')
        })
    });
    let method = if is_method {
        &first
    } else if has_field {
        "POST"
    } else {
        "GET"
    };
    request(analysis, method, std::slice::from_ref(url), &Word::listing(items).text);
}

fn curl(analysis: &mut Analysis, call: &Invocation) {
    analysis.effects.opaque = true;
    for body in call.args.values(BODIES) {
        match body.text.strip_prefix('@').or_else(|| Some(body.text.split_once("=@")?.1)) {
            Some(file) => analysis.read(&body.with_text(file.split(';').next().unwrap_or(file))),
            None => analysis.message(body),
        }
    }
    let method = match call.args.value(&["-X", "--request"]) {
        Some(method) => method.text.to_ascii_uppercase(),
        None if call.args.has(&["-G", "--get"]) => "GET".to_owned(),
        None if call.args.has(&["-T", "--upload-file"]) => "PUT".to_owned(),
        None => (if call.args.has(BODIES) { "POST" } else { "GET" }).to_owned(),
    };
    let body = Word::listing(&call.args.values(BODIES).cloned().collect::<Vec<_>>());
    let urls: Vec<Word> =
        call.args.operands.iter().chain(call.args.values(&["--url"])).cloned().collect();
    request(analysis, &method, &urls, &body.text);
    analysis.child(call.args.value(&["--output-dir"]), |analysis| {
        call.args.values(&["-o", "--output"]).for_each(|file| analysis.write(file));
        if call.args.has(&["-O", "--remote-name"]) {
            save_under_remote_names(analysis, &call.args.operands);
        }
    });
}

fn wget(analysis: &mut Analysis, call: &Invocation) {
    analysis.effects.opaque = true;
    let posts = call.args.has(&["--post-data", "--post-file"]).then_some("POST");
    let method = call.args.value(&["--method"]).map(|method| method.text.as_str()).or(posts);
    request(analysis, method.unwrap_or("GET"), &call.args.operands, "");
    if !call.args.has(&["-O", "--output-document", "--spider"]) {
        let folder = call.args.value(&["-P", "--directory-prefix"]);
        analysis.child(folder, |analysis| save_under_remote_names(analysis, &call.args.operands));
    }
}

fn save_under_remote_names(analysis: &mut Analysis, urls: &[Word]) {
    for url in urls {
        analysis.write(&Word::new(format!(
            "./{}",
            path::name(url.text.split(['?', '#']).next().unwrap_or_default())
        )));
    }
}
