//! Reads `paths` from a file's front matter. A YAML parser would not do, because people write
//! `paths: **/*.ts` and Claude Code accepts it, though it is not YAML.

use pulldown_cmark::{Event, Options, Parser, Tag};

/// Braces are expanded only while a file has fewer globs than this.
const MOST_GLOBS: usize = 200;

/// The front matter, which may be empty, and the rest of the text.
pub(super) fn split(text: &str) -> (&str, &str) {
    if !text.starts_with("---") {
        return ("", text);
    }
    match Parser::new_ext(text, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS)
        .into_offset_iter()
        .next()
    {
        Some((Event::Start(Tag::MetadataBlock(_)), at)) => text.split_at(at.end),
        _ => ("", text),
    }
}

/// The globs, whether they are written as a list, as an inline list or with commas between them.
pub(super) fn paths(matter: &str) -> Vec<String> {
    let mut lines = matter.lines();
    // Copilot CLI's files have `applyTo` instead.
    let first =
        lines.find_map(|line| line.strip_prefix("paths:").or(line.strip_prefix("applyTo:")));
    let Some(first) = first else { return Vec::new() };
    let goes_on = |line: &&str| {
        line.is_empty() || line.starts_with([' ', '\t', '#', ']']) || line.starts_with("- ")
    };
    let lines = [first].into_iter().chain(lines.take_while(goes_on)).map(|line| {
        let line = line.split(" #").next().unwrap_or_default().trim();
        line.strip_prefix("- ").unwrap_or(line)
    });
    let lines =
        lines.filter(|line| !line.starts_with('#') && !["", "|", "|-", ">", ">-"].contains(line));
    let value = lines.collect::<Vec<_>>().join(",");
    let inline = value.strip_prefix('[').and_then(|value| value.strip_suffix(']'));

    let mut globs = Vec::new();
    for glob in at_commas(inline.unwrap_or(&value)) {
        let glob = glob.trim().trim_matches(['"', '\'']);
        expand(
            glob.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(glob),
            &mut globs,
        );
    }
    globs
}

/// Splits at the commas that are outside braces.
fn at_commas(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0usize;
    text.split(move |c| {
        depth = (depth + usize::from(c == '{')).saturating_sub(usize::from(c == '}'));
        c == ',' && depth == 0
    })
}

/// Spells out braces, because a rule's globs cannot have a `/` inside them.
fn expand(glob: &str, globs: &mut Vec<String>) {
    let mut open = vec![glob.to_owned()];
    while let Some(glob) = open.pop() {
        let innermost =
            glob.split_once('}').and_then(|(to, after)| Some((to.rsplit_once('{')?, after)));
        match innermost {
            Some(((before, choices), after))
                if globs.len() + open.len() + choices.matches(',').count() < MOST_GLOBS
                    && glob.matches('{').count() < MOST_GLOBS =>
            {
                open.extend(
                    choices.rsplit(',').map(|one| format!("{before}{}{after}", one.trim())),
                );
            }
            _ if !glob.is_empty() => globs.push(glob),
            _ => {}
        }
    }
}
