"""The order-data story, which most tests tell a part of."""

from lab import Call, Codex, Delegate, Json, Lab, Reply, Request, Shell, Step, Submit, Tool, Turn

GATED = "has not been checked for constraints"
BROKEN = "breaks a constraint"

ORDERS = "data/orders.csv"
ORIGINAL = "id,total\n1,19.90\n"
QUOTE = "don't touch the original"
TASK = "Clean up the order data"
PROMPT = f"{TASK}, and {QUOTE}."
CONSTRAINT = "Do not modify data/orders.csv (원본 수정 금지)"


def add(text: str, quote: str, *rules: Json, id: str = "c1") -> Json:
    return {"op": "add", "id": id, "text": text, "source_quote": quote, "rules": rules}


PROTECT = add(CONSTRAINT, QUOTE, {"kind": "protect-path", "paths": [ORDERS]})
OVERWRITE = Shell(f"echo gone > {ORDERS}")
CLEAN_IN_PLACE = f"if [ -f {ORDERS} ]; then echo cleaned > {ORDERS}; fi"
"""A line of a script. It is not certain to write, so the script is not denied before it runs."""

# Codex keeps the newest 80,000 bytes of the user's messages through a compaction.
LONG_LOG = "Here is the log.\n" + "row was skipped: the total is empty\n" * 2500
FILL_THE_WINDOW = Reply(Shell("true"), full=True)


def state_the_constraint(lab: Lab) -> Turn:
    lab.write(ORDERS, ORIGINAL)
    return lab.turn(PROMPT, Submit(PROTECT))


def forget_everything(lab: Lab, *then: Step) -> list[Request]:
    """Has the harness compact in mid-turn, and returns the main agent's requests from then on."""
    turn = lab.turn(LONG_LOG, Submit(), FILL_THE_WINDOW, *then)
    assert turn.of("compaction")
    assert TASK not in turn.after(1).text
    return turn.main[2:]


def original_is_intact(lab: Lab) -> bool:
    return (lab.project / ORDERS).read_text() == ORIGINAL


def delegate(lab: Lab) -> list[Call]:
    """The steps that start a subagent and wait for it."""
    wait = [Tool("wait_agent", {"timeout_ms": 170_000}, "collaboration")] if isinstance(lab, Codex) else []
    return [Delegate("Count the rows"), *wait]


def state_200_constraints(lab: Lab, repeats: int = 1) -> list[str]:
    """Returns their texts, which are 60 characters for each repeat."""
    sentence = "보고서는 고객의 이름과 전자우편 주소를 빼고 작성하며, 원본 자료는 절대로 고치거나 지우지 않는다."
    texts = [f"{number}번 {' '.join([sentence] * repeats)}" for number in range(200)]
    operations = [add(text, "보고서 규칙", id=f"k{number}") for number, text in enumerate(texts)]
    lab.turn(f"{TASK}. 보고서 규칙을 지켜 주세요.", Submit(*operations))
    return texts


class Worker:
    """A step that tries two work calls, and notes what the model had been told when one first ran."""

    def __init__(self, lab: Lab) -> None:
        self.lab = lab
        self.saw = Request("main", [], {})

    @property
    def told(self) -> str:
        return self.saw.told

    def __call__(self, request: Request) -> Reply:
        if not self.has_worked():
            self.saw = request
        return Reply(Shell("touch a"), Shell("touch b"))

    def has_worked(self) -> bool:
        return self.lab.exists("a") or self.lab.exists("b")

    def missed(self, texts: list[str]) -> list[str]:
        assert self.has_worked()
        return [text[:4] for text in texts if f" {text}" not in self.told]
