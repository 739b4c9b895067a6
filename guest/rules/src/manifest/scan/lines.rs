//! Scans the manifests that usually put each dependency on a line of its own.

use super::{is_version, requirement};

const GRADLE_SCOPES: &[&str] = &[
    "implementation", "api", "compileOnly", "runtimeOnly", "testImplementation", "testRuntimeOnly",
    "testCompileOnly", "androidTestImplementation", "debugImplementation", "annotationProcessor",
    "kapt", "ksp", "classpath",
];

pub fn requirements(text: &str, _: bool) -> Vec<&str> {
    let lines = text
        .trim_start_matches('\u{feff}')
        .lines()
        .map(|line| line.trim().trim_start_matches("-e "));
    let names = lines.filter_map(|line| match requirement(line) {
        None if line.starts_with("git+") || line.starts_with("https://") => {
            line.split(['@', '#']).next()
        }
        found => found.map(|(name, _)| name),
    });
    names.collect()
}

pub fn setup_cfg(text: &str, generous: bool) -> Vec<&str> {
    let (mut names, mut extras, mut wanted) = (Vec::new(), false, None);
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        if line.starts_with([' ', '\t']) {
            let found = requirement(line.trim())
                .filter(|(_, bound)| wanted.unwrap_or(generous || !bound.is_empty()));
            names.extend(found.map(|(name, _)| name));
        } else {
            extras = if line.starts_with('[') { line.contains("extras_require") } else { extras };
            wanted = Some(
                extras || line.starts_with("install_requires") || line.starts_with("tests_require"),
            );
        }
    }
    names
}

/// conda writes each package as a list item (`- numpy`), and pub writes it as a key (`http: ^1.0.0`).
pub fn yaml(text: &str, generous: bool) -> Vec<&str> {
    let has_pins = text.contains('=');
    let (mut names, mut wanted) = (Vec::new(), None);
    for line in text.lines().filter(|line| !line.trim().is_empty() && !line.trim().starts_with('#'))
    {
        let found = if let Some(item) = line.trim().strip_prefix("- ") {
            requirement(item).map(|(name, bound)| (name, !bound.is_empty() || has_pins))
        } else if !line.starts_with(' ') {
            wanted = Some(line.trim_end().ends_with("dependencies:"));
            None
        } else {
            let entry = line.split_once(':').filter(|_| !line.starts_with("   "));
            entry.map(|(name, value)| (name.trim(), is_version(value.trim())))
        };
        let found = found.filter(|(name, pinned)| {
            wanted.unwrap_or(generous || *pinned) && !matches!(*name, "python" | "pip" | "sdk")
        });
        names.extend(found.map(|(name, _)| name));
    }
    names
}

pub fn go_mod(text: &str, _: bool) -> Vec<&str> {
    let required = text.lines().filter(|line| !line.contains("=>")).filter_map(|line| {
        let mut words = line.split_whitespace().skip_while(|word| *word == "require");
        let (module, version) = (words.next()?, words.next()?);
        (module.contains('.') && version.starts_with('v') && is_version(version)).then_some(module)
    });
    required.collect()
}

pub fn gemfile(text: &str, _: bool) -> Vec<&str> {
    let declares = |line: &&str| {
        line.split(['"', '\'']).take(1).any(|call| {
            let call = call.trim().trim_end_matches('(');
            call == "gem" || (call.ends_with("_dependency") && !call.starts_with('#'))
        })
    };
    text.lines().filter(declares).filter_map(|line| line.split(['"', '\'']).nth(1)).collect()
}

/// Finds Maven's `<dependency>` elements and NuGet's `<PackageReference>` elements.
pub fn xml(text: &str, generous: bool) -> Vec<&str> {
    let (mut names, mut inside) = (Vec::new(), generous);
    for (tag, content) in text.split('<').filter_map(|element| element.split_once('>')) {
        match tag {
            "dependency" => inside = true,
            "/dependency" | "exclusions" => inside = generous,
            "artifactId" if inside => names.push(content.trim()),
            _ if tag.starts_with("PackageReference") => {
                names.extend(
                    tag.split_once("Include=\"").and_then(|(_, rest)| rest.split('"').next()),
                );
            }
            _ => {}
        }
    }
    names
}

pub fn gradle(text: &str, _: bool) -> Vec<&str> {
    let names = text.lines().filter_map(|line| {
        let (_, rest) = line
            .trim()
            .split_once([' ', '('])
            .filter(|(scope, _)| GRADLE_SCOPES.contains(scope))?;
        let from_catalog = rest.strip_prefix("libs.").map(|alias| alias.trim_end_matches(')'));
        from_catalog.or_else(|| {
            rest.split(['"', '\'']).nth(1).filter(|name| !name.starts_with(':'))?.split(':').nth(1)
        })
    });
    names.collect()
}
