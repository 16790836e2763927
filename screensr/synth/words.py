"""Made-up but plausible things to find on a screen."""

import string
from collections.abc import Callable
from random import Random

NOUNS = """account action address agenda analysis answer application archive area article author
backup balance board branch browser budget buffer build button cache calendar camera campaign
category change channel chapter chart client cluster code column command comment company component
configuration connection container content contract control cost country customer dashboard data
database deadline delivery department deployment design device diagram directory document domain
draft driver editor email employee engine environment error estimate event example export feature
feedback field figure file filter folder forecast format frame function gateway goal graph group
guide history image index input invoice issue item job journey key keyboard label language layer
layout library limit link list location machine manager map market meeting member memory menu
message method model module month network node note number object office option order output owner
package page panel password path payment people permission picture pipeline plan platform policy
price printer problem process product profile project property quality quarter query question queue
record region release report repository request resource response result revenue review role rule
sample schedule screen script search section server service session setting sheet signal size slide
solution source status storage subject summary supplier system table target task team template test
ticket title token tool topic total type update user value variable vendor version video view volume
week window workflow workspace year zone""".split()
VERBS = """accept add allow apply approve build cancel change check choose close compare confirm
connect copy create debug define delete deploy describe download edit enable explain export find
finish fix follow format help hide import improve include insert install join keep load manage
measure merge move open paste prepare print publish read receive refresh remove rename replace
require reset restore review run save select send share show sort start stop submit test update
upload use validate verify view write""".split()
ADJECTIVES = """active additional advanced annual automatic available basic complete current custom
daily default different early empty existing external final first following full general global
important internal large last latest local main manual missing monthly new next old open optional
original pending previous private public quick recent regular remote second secure selected shared
simple small standard temporary weekly whole""".split()
_SENTENCES = [
    "Please {v} the {a} {n} before you {v} the {n}.",
    "We need to {v} the {n} and {v} each {a} {n} by the end of the week.",
    "The {a} {n} is not available until you {v} your {n}.",
    "If the {n} does not match, {v} it and try again.",
    "You can {v} more than one {n} from the {a} {n}.",
    "This {n} shows how to {v} a {n} with the {a} {n}.",
    "After the {n}, our team will {v} about {d} of them.",
    "There was no {a} {n} for this {n}, so we had to {v} another one.",
    "When they {v} the {n}, it should also {v} their {a} {n}.",
    "Remember that every {n} has its own {n} and {n}.",
    "In {y} the {a} {n} grew by {p} while the {n} stayed the same.",
    "Would you like to {v} the {a} {n} now?",
]
_ANY = 4 * string.ascii_lowercase + string.ascii_uppercase + string.digits + string.punctuation
_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()
_SUFFIXES = "py js json txt csv md cpp h yaml xml png log exe cs java".split()


class Words:
    """A `garbled` share of the words has random characters, which no word list gives away."""

    def __init__(self, random: Random, garbled: float = 0) -> None:
        self.random, self._garbled = random, garbled

    def _word(self, words: list[str]) -> str:
        random = self.random
        word = random.choice(words)
        if self._garbled and random.random() < self._garbled:
            return "".join(random.choice(_ANY) if random.random() < 0.35 else c for c in word)
        return word

    def noun(self) -> str:
        return self._word(NOUNS)

    def verb(self) -> str:
        return self._word(VERBS)

    def name(self) -> str:
        """A pronounceable word that no dictionary holds."""
        first, second = self.noun(), self.random.choice(ADJECTIVES + VERBS)
        return first[: self.random.randint(2, 4)] + second[self.random.randint(1, 2) :]

    def sentence(self) -> str:
        random = self.random
        fillers: dict[str, Callable[[], str]] = {
            "n": self.noun,
            "v": self.verb,
            "a": lambda: random.choice(ADJECTIVES),
            "d": lambda: str(random.randint(2, 999)),
            "y": lambda: str(random.randint(1990, 2035)),
            "p": lambda: f"{random.uniform(1, 90):.1f}%",
        }
        parts = string.Formatter().parse(random.choice(_SENTENCES))
        return "".join(text + (fillers[slot]() if slot else "") for text, slot, _, _ in parts)

    def label(self) -> str:
        random = self.random
        words = [random.choice(random.choice([VERBS, ADJECTIVES, NOUNS]))]
        words += [random.choice([self.noun, self.noun, self.name])() for _ in range(2)]
        text = " ".join(words[: random.choice([1, 1, 2, 2, 3])])
        return random.choice([str.capitalize] * 4 + [str.title] * 4 + [str.upper])(text)

    def identifier(self) -> str:
        first, second = self.random.choice([self.verb, self.noun, self.name])(), self.noun()
        camel = first + second.capitalize()
        constant = f"{first}_{second}".upper()
        return self.random.choice([first, second, f"{first}_{second}", camel, camel, constant])

    def file_name(self) -> str:
        return f"{self.identifier()}.{self.random.choice(_SUFFIXES)}"

    def path(self) -> str:
        folders = [self.noun() for _ in range(self.random.randint(1, 3))]
        start, slash = self.random.choice([("/", "/"), ("C:\\", "\\"), ("https://", "/")])
        if start == "https://":
            folders.insert(0, f"{self.name()}.example")
        return start + slash.join([*folders, self.file_name()])

    def number(self, style: int | None = None) -> str:
        """Random digits, which no context gives away. Equal styles look alike."""
        r = self.random
        amount = 10 ** r.uniform(1, 6)
        styles = [
            f"{amount:.0f}",
            f"{amount:,.2f}",
            f"${amount:,.2f}",
            f"{amount:,.0f}",
            f"{r.uniform(0, 100):.1f}%",
            f"{r.uniform(-9, 99):.4f}",
            f"{r.randint(1990, 2035)}-{r.randint(1, 12):02}-{r.randint(1, 28):02}",
            f"{r.randint(1, 12)}/{r.randint(1, 28)}/{r.randint(1990, 2035)}",
            f"{r.randint(0, 23):02}:{r.randint(0, 59):02}:{r.randint(0, 59):02}",
            f"{r.randint(1, 28)} {r.choice(_MONTHS)} {r.randint(1990, 2035)}",
            str(r.randint(10_000, 99_999_999)),
        ]
        return r.choice(styles) if style is None else styles[style % len(styles)]

    def code(self) -> list[tuple[str, int]]:
        """A line of code as pieces, each with the index of its syntax colour (0 is plain)."""
        name, other, call = self.identifier(), self.identifier(), self.identifier()
        number, quoted = (str(self.random.randint(0, 9999)), 3), (f'"{self.label()}"', 2)
        lines: list[list[tuple[str, int]]] = [
            [("def ", 1), (call, 4), (f"({name}, {other}=", 0), number, ("):", 0)],
            [(f"{name} = {other}.", 0), (call, 4), ("(", 0), quoted, (", ", 0), number, (")", 0)],
            [("if ", 1), (f"({name} >= ", 0), number, (f" && {other}) {{", 0)],
            [("for ", 1), (name, 0), (" in ", 1), (f"{other}[", 0), number, ("]:", 0)],
            [("return ", 1), (f"{name} + {other} * ", 0), number, (";", 0)],
            [("const ", 1), (f"{name} = ", 0), ("await ", 1), (call, 4), (f"({other});", 0)],
            [("from ", 1), (f"{self.noun()}.{name}", 0), (" import ", 1), (other, 0)],
            [("public static void ", 1), (call, 4), ("(", 0), ("int ", 1), (f"{name})", 0)],
            [(f"<{self.noun()} ", 1), (f"{name}=", 4), quoted, (" />", 1)],
            [(f'"{name}"', 4), (": ", 0), self.random.choice([quoted, number]), (",", 0)],
            [(f"{self.random.choice(['#', '//'])} {self.sentence()}", 5)],
        ]
        return self.random.choice(lines)

    def terminal(self) -> list[tuple[str, int]]:
        r = self.random
        digest = f"{r.getrandbits(48):012x}"
        host = ".".join(str(r.randint(1, 254)) for _ in range(4))
        level = r.choice(["INFO", "WARN", "ERROR", "DEBUG"])
        lines: list[list[tuple[str, int]]] = [
            [(f"user@{self.name()}", 5), (f"$ {self.verb()} --{self.noun()} {self.path()}", 0)],
            [(f"{self.number(6)} {self.number(8)} ", 0), (level, 2), (f" {self.sentence()}", 0)],
            [(f"-rw-r--r-- 1 root {self.number(0)} {self.number(9)} ", 0), (self.file_name(), 1)],
            [(digest, 3), (f" {self.verb().capitalize()} {self.noun()} in {self.file_name()}", 0)],
            [(f"{host}:{r.randint(80, 65535)} {self.identifier()} {self.number()} ms", 0)],
        ]
        return r.choice(lines)
