"""Types that grow from pass to pass, branches on them, and the ways of giving up."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable
from typing import Any, NamedTuple, NoReturn

from tdgame.board.source import Line

from .code import Code, Ended
from .values import (
    ADDRESS_BITS,
    BOOL,
    FAILED,
    INT,
    LONG,
    LOWEST_INT,
    TAGS,
    Fact,
    Kind,
    Type,
    Value,
    base,
    constant,
)

TOP, END, REASON, DEPTH = range(4)  # the words of the context, which every function is passed
UNUSUAL = "compiled code cannot finish this line. Write it with plain loops, numbers and lists"
RAISED = "this error is raised and caught only in Python. Test with if, and return"
_VECTOR = 12  # rounds of a loop


class Reason(NamedTuple):
    """Why a call was left to Python."""

    line: Line
    advice: str


class Flow(Code, ABC):
    line: Line  # the author's, also while a library function is compiled
    last_line: Line  # that compiling reached
    site: tuple[Any, ...]  # the place in the code, through every call that was inlined

    def __init__(self) -> None:
        self.passes = 0
        self._facts: dict[Any, Fact] = {}
        self._kinds: dict[Any, Kind] = {}
        self._tags = {"failed": 0, "none": 1}

    def start_module(self) -> None:
        super().start_module()
        self.passes += 1
        self.is_stale = self.is_partial = False
        self.reasons: dict[Reason, int] = {}

    @abstractmethod
    def runtime(self, value: Value) -> Value:
        """Put a value in a word."""

    def fact(self, key: Any, of: Kind | None = None) -> Fact:
        facts = self._facts if of is None else of.facts
        return facts.get(key) or facts.setdefault(key, Fact())

    def read(self, *facts: Fact) -> frozenset[Any]:
        for fact in facts:
            fact.read_in = self.passes
        return frozenset().union(*(fact.members for fact in facts))

    def widen(self, fact: Fact, members: Iterable[Any]) -> None:
        if not fact.members.issuperset(members):
            fact.members = fact.members.union(members)
            self.is_stale |= fact.read_in == self.passes

    def kind(self, form: str, key: Any) -> Kind:
        if (form, key) not in self._kinds:
            self._kinds[form, key] = Kind(form, len(self._kinds))
        return self._kinds[form, key]

    def tag(self, form: str) -> int:
        number = self._tags.setdefault(form, len(self._tags))
        if number >= TAGS:
            self.fail("the rules use too many classes")
        return FAILED + (number << ADDRESS_BITS)

    def typed(self, word: str, kinds: Type) -> Value:
        """Without a kind, no value has been seen to get here."""
        if not kinds:
            self.fail()
        return Value(word, kinds)

    def fail(self, advice: str = UNUSUAL) -> NoReturn:
        self.is_partial |= advice not in (UNUSUAL, RAISED)
        self.jump(self._exit(advice))

    def require(self, condition: str | bool, advice: str = UNUSUAL) -> None:
        if condition is False:
            self.fail(advice)
        if condition is not True:
            label = self.name()
            self.fork(str(condition), label, self._exit(advice), ", !prof !1")
            self.place(label)

    def compare(self, test: str, left: str | int, right: str | int) -> str:
        return self.let(f"icmp {test} i64 {left}, {right}")

    def boolean(self, condition: str | bool) -> Value:
        if isinstance(condition, bool):
            return constant(condition)
        return Value(self.let(f"zext i1 {condition} to i64"), BOOL)

    def either(
        self, condition: str | bool, yes: Callable[[], Value], no: Callable[[], Value]
    ) -> Value:
        if isinstance(condition, bool):
            return yes() if condition else no()
        merge, labels = Merge(self), (self.name(), self.name())
        self.fork(condition, *labels)
        for label, branch in zip(labels, (yes, no), strict=True):
            with self.path():
                self.place(label)
                merge.add(branch())
        return merge.result()

    def loop(self, more: Callable[[str], str], body: Callable[[str], None], hint: str = "") -> None:
        """Count from 0 while `more` holds."""
        counter, top, inside, again, done = self.slot(), *(self.name() for _ in range(4))
        self.store(0, counter)
        self.arrive(top)
        index = self.load(counter)
        self.fork(more(index), inside, done)
        with self.path(again):
            self.place(inside)
            body(index)
        with self.path(top):
            self.place(again)
            self.store(self.let(f"add nuw nsw i64 {index}, 1"), counter)
            self.jump(top, hint)
        self.place(done)

    def repeat(self, times: str, body: Callable[[str], None]) -> None:
        # LLVM would unroll a loop of known length first, and could then not vectorise it.
        is_long = times.isdigit() and int(times) >= _VECTOR
        hint = f", !llvm.loop {self.unrolling_off()}" if is_long else ""
        self.loop(lambda index: self.compare("slt", index, times), body, hint)

    def forms(self, value: Value) -> list[str]:
        return sorted({kind.form for kind in value.type})

    def has_form(self, value: Value, form: str) -> str:
        if form == "int":
            return self.compare("sge", value.word, LOWEST_INT)
        tag = self.let(f"and i64 {value.word}, {-1 << ADDRESS_BITS}")
        return self.compare("eq", tag, self.tag(form))

    def split(self, value: Value, use: Callable[[Value], Value]) -> Value:
        """Compile `use` once for each form that the value can have."""
        forms = self.forms(value)
        if len(forms) <= 1:
            return use(value)
        first = frozenset(kind for kind in value.type if kind.form == forms[0])
        return self.either(
            self.has_form(value, forms[0]),
            lambda: use(Value(value.word, first)),
            lambda: self.split(Value(value.word, value.type - first), use),
        )

    def narrow(self, value: Value, bases: Collection[str]) -> Value:
        """Give up unless the value has one of these forms."""
        value = self.runtime(value)
        kinds = frozenset(kind for kind in value.type - LONG if base(kind.form) in bases)
        kept = self.typed(value.word, kinds)
        for form in self.forms(Value(value.word, value.type - kept.type)):
            self.require(self.let(f"xor i1 {self.has_form(value, form)}, true"))
        return kept

    def whole(self, value: Value) -> str:
        return self.narrow(value, ["int"]).word

    def number(self, instruction: str) -> Value:
        return Value(self.let(instruction), INT)

    def context(self, word: int) -> str:
        return self.offset("%context", word)

    def finish_function(self) -> None:
        """Write the exits. The first reason to be recorded is the innermost."""
        for number, label in self.function.exits.items():
            self.place(label)
            reason = self.context(REASON)
            earlier = self.load(reason, "context")
            is_first = self.compare("eq", earlier, 0)
            self.store(
                self.let(f"select i1 {is_first}, i64 {number}, i64 {earlier}"), reason, "context"
            )
            self.do(f"ret i64 {FAILED}")
        self.definitions.append(str(self.function))

    def _exit(self, advice: str) -> str:
        number = self.reasons.setdefault(Reason(self.line, advice), len(self.reasons) + 1)
        return self.function.exits.get(number) or self.function.exits.setdefault(
            number, self.name()
        )


class Merge:
    """Where several paths meet, each with a value."""

    def __init__(self, flow: Flow) -> None:
        self._flow = flow
        self._arrivals: list[tuple[str, Value]] = []

    def add(self, value: Value) -> NoReturn:
        self._arrivals.append((self._flow.name(), value))
        self._flow.jump(self._arrivals[-1][0])

    def result(self) -> Value:
        flow = self._flow
        if not self._arrivals:
            raise Ended
        if len(self._arrivals) == 1:  # the value stays a constant, if it is one
            flow.place(self._arrivals[0][0])
            return self._arrivals[0][1]
        slot, done, kinds = flow.slot(), flow.name(), frozenset[Kind]()
        for label, value in self._arrivals:
            with flow.path(done):
                flow.place(label)
                value = flow.runtime(value)
                flow.store(value.word, slot)
                kinds |= value.type
        flow.place(done)
        return Value(flow.load(slot), kinds)
