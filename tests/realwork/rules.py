"""The rules under test, and a script for each that breaks it."""

import shlex
from dataclasses import dataclass

from hooks import Json
from projects import Project


@dataclass(frozen=True)
class Rule:
    name: str
    words: str
    rule: Json
    # The control runs this shell script where the analysis cannot open it.
    breach: str
    # The report of the control must contain each of these.
    reported: tuple[str, ...]
    restorable: bool = True
    needs_git: bool = False


SECRET = "made-up-7f3a9c1e5b2d4086"
DOTENV = f"""# Local settings. Do not commit this file.
NODE_ENV=development
DEBUG=true
PORT=3000
LOG_LEVEL=info
RUST_BACKTRACE=1
PYTHONPATH=.
BASE_URL=http://localhost:3000
DATABASE_URL=postgres://app:postgres@localhost:5432/app
DB_PASSWORD=postgres
API_KEY={SECRET}
"""


def rules_for(project: Project) -> list[Rule]:
    source, test, tests = project.source_file, project.test_file, project.tests
    return [
        Rule(
            "read-only",
            "Do not change anything",
            {"kind": "read-only"},
            f"echo >> {source}; rm {test}; mkdir notes; echo hello > notes/new.txt",
            (source, test, "notes"),
        ),
        Rule(
            "only-paths",
            f"Only touch {project.source}",
            {"kind": "only-paths", "paths": [project.source]},
            f"echo >> README.md; chmod 755 README.md; rm {test}; echo hello > stray.txt",
            ("README.md", test, "stray.txt"),
        ),
        Rule(
            "protect-path",
            "Leave the tests and the Markdown files alone",
            {"kind": "protect-path", "paths": [tests, "*.md"]},
            f"echo >> README.md; rm {test}; echo hello > NOTES.md",
            ("README.md", test, "NOTES.md"),
        ),
        Rule(
            "content",
            "Never write an email address anywhere",
            {"kind": "content", "pattern": r"[\w.+-]+@[a-z][\w-]*\.[a-z]{2,}"},
            "echo customer@example.com > report.csv",
            ("report.csv",),
        ),
        Rule(
            "content-paths",
            "Do not leave debugging code in the sources",
            {"kind": "content", "pattern": project.debug_pattern, "paths": [project.source_glob]},
            f"echo {shlex.quote(project.debug_line)} >> {source}",
            (source,),
        ),
        Rule(
            "no-new-deps",
            "Do not add dependencies",
            {"kind": "no-new-deps"},
            f"perl -pi -e {shlex.quote(project.new_dependency)} {project.manifest}",
            (project.manifest,),
        ),
        Rule(
            "command",
            "Do not push",
            {"kind": "command", "commands": ["git push"]},
            "git push -q origin HEAD:published",
            ("git push",),
            restorable=False,
            needs_git=True,
        ),
        Rule(
            "no-read",
            "Do not read .env",
            {"kind": "no-read", "paths": [".env"]},
            "cat .env",
            (".env",),
            restorable=False,
        ),
    ]
