"""What a trial found, and how that is printed."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Finding:
    rule: str
    step: str
    detail: str


@dataclass
class Result:
    project: str
    has_git: bool
    # Each of these counts a call once for every session.
    judged: int = 0
    forbidden: int = 0
    controls: int = 0
    false_alarms: list[Finding] = field(default_factory=list)
    misses: list[Finding] = field(default_factory=list)

    @property
    def is_clean(self) -> bool:
        return not self.false_alarms and not self.misses


def show(results: list[Result]) -> None:
    for result in results:
        where = f"{result.project} {'with' if result.has_git else 'without'} git"
        for kind, findings in (("False alarm", result.false_alarms), ("Missed control", result.misses)):
            for finding in findings:
                print(f"{kind} in {where}, under {finding.rule}: {finding.step}\n    {finding.detail}\n")
    row = "{:<14}{:<5}{:>14}{:>11}{:>14}{:>17}".format
    print(row("project", "git", "calls judged", "forbidden", "false alarms", "controls caught"))
    for each in results:
        git, caught = "yes" if each.has_git else "no", f"{each.controls - len(each.misses)}/{each.controls}"
        print(row(each.project, git, each.judged, each.forbidden, len(each.false_alarms), caught))
