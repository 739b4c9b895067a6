//! Makefiles and justfiles.

use super::{check, check_commands, check_texts, push};

const MAKEFILE: &str = "GIT := git\r
VERB ?= push # the default\r
.PHONY: all release \\\r
  publish\r
all: ; @echo hello\r
release: build publish\r
\r
publish:\r
\t-@echo one \\\r
\t  two\r
\t@$(GIT) ${VERB} origin\r
again:\r
\t+$(MAKE) publish\r
";

#[test]
fn make_follows_goals_prerequisites_and_variables() {
    assert_eq!(
        push(&[("Makefile", MAKEFILE)], "make -j 4 release").unwrap(),
        "`make -j 4 release` runs the target `release` in `Makefile`, whose line 11 runs `git push`"
    );
    check_commands(
        "Makefile",
        MAKEFILE,
        true,
        &["make all publish", "make again", "gmake -s release"],
    );
    check_commands("ops/x.mk", MAKEFILE, true, &["make -C ops -f x.mk release"]);
    let innocent = [
        "make", "make -n release", "make release --dry-run", "make release VERB=status",
        "make again GIT=echo", "VERB=status make release", "make release $FLAGS", "make other",
        "make -C docs release",
    ];
    check_commands("Makefile", MAKEFILE, false, &innocent);
}

#[test]
fn make_runs_what_is_certain() {
    let texts = [
        "ship:\n\tgit push\n",
        ".DEFAULT_GOAL := ship\nall:\n\tls\nship:\n\tgit push\n",
        "push:\n\tgit $@\n",
        "a::\n\tgit push\na::\n\tls\n",
        "a: | b\nb:\n\tgit push\n",
        "a: b\nb: a\n\tgit push\n",
        "a:\nifdef CI\n\tls\nendif\n\tgit push\n",
        "a:\n\t[ -f x ] && exit 0\n\tgit push\n",
        "a:\n\t-false\n\tv=push; git $$v\n",
        "SHELL := /usr/bin/env bash\nA = git\nA += push\na:\n\t$(A)\n",
    ];
    check_texts("Makefile", "make", true, &texts);
}

#[test]
fn make_passes_what_is_in_doubt() {
    let texts = [
        "a:\nifeq ($(CI),true)\n\tgit push\nendif\n",
        "ifdef CI\na:\n\tgit push\nelse\na:\n\tls\nendif\n",
        "RUN =\nifdef DRY\nRUN = echo\nendif\na:\n\t$(RUN) git push\n",
        "RUN =\na: RUN = echo\na:\n\t$(RUN) git push\n",
        "a:\n\t$(if $(PUSH),git push)\n",
        "a:\n\tif [ -n \"$$CI\" ]; then \\\n\t  git push; \\\n\tfi\n",
        "define HELP\nb:\n\tgit push\nendef\na:\n\tls\n",
        "include common.mk\nship:\n\tgit push\n",
        "a:\n\tgit push\na:\n\tls\n",
        "a: b\n\tgit push\nb:\n\t@exit 1\n",
        ".ONESHELL:\na:\n\tif [ -f x ]; then\n\tgit push\n\tfi\n",
        "SHELL = python3\na:\n\tgit push\n",
        "A = $(A) $(A)\na:\n\t$(A) git push\n",
        "a:\n\t# git push\n\t@echo git push\n",
    ];
    check_texts("Makefile", "make", false, &texts);
}

#[test]
fn a_file_target_that_may_be_up_to_date_is_not_certain() {
    let stopped = |text, command| push(&[("Makefile", text), ("stamp", "")], command).is_some();
    assert!(!stopped("stamp: a.c\n\tgit push\n", "make"));
    assert!(stopped("stamp: a.c\n\tgit push\n", "make -B"));
    assert!(stopped(".PHONY: FORCE\nFORCE:\nstamp: FORCE\n\tgit push\n", "make stamp"));
}

const JUSTFILE: &str = r#"set dotenv-load
tool := "g" + 'it'
alias r := release

# The first recipe is the default.
default:
    @just --list

[group('ops')]
release version='1.0': check (vcs "push") && done
    echo {{version}}

check:
    cargo test

done:

@vcs verb *flags:
    echo '{{{{verb}}' \
      again

    -{{ tool }} {{verb}} {{flags}}

script $mode:
    #!/usr/bin/env bash
    if [ "$mode" = real ]; then
      git push
    fi

snake:
    #!/usr/bin/env python3
    import os
    os.system("git push")

[linux]
native:
    git push

chosen:
    {{ if env("CI", "") == "" { "echo" } else { "" } }} git push
"#;

#[test]
fn just_follows_recipes_dependencies_and_parameters() {
    let line = |command| push(&[("justfile", JUSTFILE)], command).unwrap();
    assert_eq!(
        line("just r"),
        "`just r` runs the recipe `release` in `justfile`, whose line 22 runs `git push`"
    );
    assert!(line("just script real").ends_with("whose line 27 runs `git push`"));
    assert!(line("just snake").ends_with("whose line 33 runs `git push`"));
    let stopped = ["just release 2.0", "just check vcs push -f", "cd src && just release"];
    check_commands("justfile", JUSTFILE, true, &stopped);
    check_commands("ops.just", JUSTFILE, true, &["just -f ops.just release"]);
    check(".justfile", true, &[("just", "ship:\r\n\tgit push\r\n")]);
}

#[test]
fn just_passes_what_does_not_run_or_is_in_doubt() {
    let innocent = [
        "just", "just --list", "just --dry-run release", "just -n release", "just --show release",
        "just vcs status", "just vcs", "just tool=echo release", "just --set tool echo release",
        "just script dry", "just native", "just chosen", "just vcs log release",
        "just --no-deps r",
    ];
    check_commands("justfile", JUSTFILE, false, &innocent);
    let texts = ["set shell := ['nu', '-c']\na:\n  git push\n", "a: a\n  ls\nb:\n  git push\n"];
    check_texts("justfile", "just", false, &texts);
}
