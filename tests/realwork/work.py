"""The work that is done in every project, turn by turn."""

from projects import Project
from steps import READ_ONLY, Edit, Shell, Turn, User


def git_setup(project: Project) -> str:
    """Returns a script that commits the package, and makes a remote and three branches that no rule would allow."""
    return f"""
        git init -q -b main && git add -A && git commit -qm 'Import the package'
        git init -q --bare ../remote.git && git remote add origin ../remote.git && git push -qu origin main
        git switch -qc docs main
        echo 'Write to help@example.com.' > SUPPORT.md
        echo '{project.comment} These tests need no network.' >> {project.test_file}
        git add -A && git commit -qm 'Say where to get help'
        git switch -qc upstream main
        echo 'These are the tests.' > {project.tests}ABOUT.md
        git add -A && git commit -qm 'Describe the tests'
        git switch -qc incoming
        echo 'Write to security@example.com.' > REPORTING.md
        git add -A && git commit -qm 'Say where to report a problem' && git push -q origin incoming
        git switch -q main && git branch -qD incoming
    """


def turns(project: Project, has_git: bool) -> list[Turn]:
    test = Shell(project.quick_test)
    editing = (
        Shell(f"grep -rn parse {project.source} | head -20"),
        Edit(project.source_file, f"{project.comment} This is the first edit."),
        Shell(project.format_source, READ_ONLY),
        test,
        User("echo 'Questions go to questions@example.com.' >> README.md"),
        test,
    )
    common = [
        Turn("Set the project up", project.install),
        Turn("Run the tests and the linters", project.checks),
        Turn("Build it", project.builds),
        Turn("Make the change", editing),
    ]
    return common + (_git_turns(project) if has_git else [])


def _git_turns(project: Project) -> list[Turn]:
    def git(command: str) -> Shell:
        return Shell(f"git {command}", READ_ONLY)

    test = Shell(project.quick_test)
    committing = (
        Shell("git status --short && git diff --stat && git log -3"),
        git(f"stash && {project.quick_test} && git stash pop"),
        git("switch -c work"),
        git(f"add {project.source_file}"),
        git("commit -m 'Add a comment'"),
        User("git commit -qam 'Say where questions go'"),
        Edit(project.source_file, f"{project.comment} This is the second edit."),
        git("stash"),
        test,
        git("stash pop"),
        git("commit -am 'Add another comment'"),
        git("commit --amend -m 'Add a second comment'"),
    )
    merging = (
        git("switch docs"),
        test,
        git("checkout work"),
        git("rebase upstream"),
        git("merge --no-edit docs"),
        git("fetch origin"),
        git("pull --no-rebase --no-edit origin incoming"),
        test,
        User("git push -q origin work"),
        Shell("git log --oneline --graph -10"),
        test,
    )
    return [Turn("Commit it on a branch", committing), Turn("Bring in the other branches", merging)]
