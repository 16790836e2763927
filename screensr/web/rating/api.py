"""A comparison category rating (ITU-T P.910): each output and its source, in a hidden order."""

import hashlib
import secrets
from collections.abc import Sequence
from typing import Annotated, Literal, NamedTuple

from fastapi import APIRouter, Body
from fastapi.responses import FileResponse
from pydantic import BaseModel, Field, StringConstraints

from screensr.benchmark.study import SOURCE, Case, Output
from screensr.core.errors import ScreensrError
from screensr.web.rating.copies import ViewingCopies
from screensr.web.rating.vote_file import Item, Vote, VoteFile

Rater = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]
SizeText = Annotated[str, StringConstraints(pattern=r"^(\d{1,5}x\d{1,5})?$")]


class Trial(NamedTuple):
    case: Case
    output: Output
    source_first: bool

    @property
    def item(self) -> Item:
        level = self.output.level
        return Item(self.output.method, self.case.name, "" if level is None else str(level))

    @property
    def id(self) -> str:
        """Shows a rater nothing, and means the same trial after a restart."""
        return hashlib.sha256(ascii((*self.item, self.source_first)).encode()).hexdigest()[:24]


class Answer(BaseModel):
    rater: Rater
    trial: str
    value: int | None = Field(ge=-3, le=3)
    """The second clip compared with the first. None withdraws the vote."""
    clip_size: SizeText = ""
    shown_size: SizeText = ""

    def vote_in(self, trial: Trial) -> Vote | None:
        if self.value is None:
            return None
        value, shown = (self.value, "second") if trial.source_first else (-self.value, "first")
        return Vote(self.rater, *trial.item, str(value), shown, self.clip_size, self.shown_size)


def rating_api(cases: Sequence[Case], votes: VoteFile, copies: ViewingCopies) -> APIRouter:
    api = APIRouter()
    rated = [(case, out) for case in cases for out in case.outputs if out.method != SOURCE]
    both_orders = (Trial(*pair, source_first) for pair in rated for source_first in (False, True))
    trials = {trial.id: trial for trial in both_orders}

    @api.get("/study")
    def study() -> dict[str, object]:
        width, height = map(max, zip(*(case.size.even() for case in cases), strict=True))
        return {"name": ascii(str(votes.path)), "width": width, "height": height}

    @api.post("/next")
    def next_trial(rater: Annotated[Rater, Body(embed=True)]) -> dict[str, str | int | None]:
        done = votes.rated_by(rater)
        waiting = [name for name, trial in trials.items() if trial.item not in done]
        return {
            "trial": secrets.choice(waiting) if waiting else None,
            "done": len(rated) - len(waiting) // 2,
            "total": len(rated),
        }

    @api.get("/trials/{name}/clips/{position}")
    def clip(name: str, position: int) -> FileResponse:
        if name not in trials:
            raise ScreensrError("the study has changed; reload the page")
        case, output, source_first = trials[name]
        shown = Output(SOURCE, None, case.source) if (position == 0) == source_first else output
        return FileResponse(copies.file(case, shown), media_type="video/mp4")

    @api.post("/answers")
    def save(answer: Answer) -> Literal["saved", "replaced", "unknown trial"]:
        if (trial := trials.get(answer.trial)) is None:
            return "unknown trial"
        vote = answer.vote_in(trial)
        earlier = votes.replace(answer.rater, trial.item, vote)
        return "replaced" if earlier and vote and earlier.vote != vote.vote else "saved"

    return api
