"""What to train, on what and how: the schema of a recipe's TOML file."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    ValidationError,
)

from screensr.core.choices import EngineName
from screensr.core.errors import ScreensrError, as_user_error
from screensr.core.files import read_text
from screensr.core.validation import first_problem
from screensr.video.convert import Kernel

RECIPES = Path(__file__).parent / "recipes"

Share = Annotated[float, Field(ge=0, le=1)]
Augmentation = Literal["flip", "rotate", "mixup"]
CodecName = Literal["h265", "h264", "h264-veryfast", "vp8", "vp9", "jpeg"]
Factor = Annotated[float, Field(ge=1, le=6)]
Qp = Annotated[int, Field(ge=0, le=51)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Mixture(_Section):
    """A family of degradations, from which each clip draws one."""

    weight: PositiveFloat = 1
    scale: int = Field(default=3, ge=2, le=4)
    kernels: list[Kernel] = Field(default=["lanczos"], min_length=1)
    codecs: list[CodecName] = Field(default=["h265"], min_length=1)
    qp: tuple[Qp, Qp] = (17, 32)
    full_chroma: Share = 0
    crisp: bool = False
    """The input is never scaled down, and the target is its plain enlargement."""
    shrink: tuple[Factor, Factor] | None = None
    """The range of factors by which the screen is scaled down, in place of `scale`."""
    stretched: bool = False
    """It is then scaled up again and coded a second time, as a meeting's recording is."""
    inset: Share = 0
    """The share of screens that fill only a part of the frame, at any size and place."""

    @property
    def is_everyday(self) -> bool:
        """Whether only a restoring network can learn from it."""
        return self.shrink is not None or self.stretched or self.inset > 0


class Data(_Section):
    rendered: Share = 0.25
    other_scripts: Share = 0
    """Of the rendered desktops, those that are not in English."""
    cameras: Share = 0
    """The share of shots with camera tiles, which a restoring network learns to leave alone."""
    photographs: tuple[Path, ...] = Field(default=(), exclude=True)
    """What those tiles show; without any, rendered scenes."""
    inverted: Share = 0.15
    moving: Share = 0.2
    switched: Share = 0.7
    """Of the still shots, those that follow another picture and so are not key frames."""
    patch: int = Field(default=40, ge=16, le=128, multiple_of=4)
    pool: PositiveInt = 100_000
    reuse: PositiveFloat = 1
    sampling: Literal["edges", "laplacian", "uniform"] = "edges"
    text_rich: Share = 0
    """The share of the patches that are chosen for having over `text_threshold` of text."""
    text_threshold: float = Field(default=0.2, ge=0, lt=1)
    finder: EngineName | Literal["none"] = "rapidocr"
    augment: list[Augmentation] = []
    degradations: list[Mixture] = Field(default=[Mixture()], min_length=1)

    def patches_in(self, pixels: float) -> int:
        """How many patches have about this many input pixels in all."""
        return int(pixels / self.patch**2) + 1


class Recipe(_Section):
    architecture: str = "itsrn"
    options: dict[str, Any] = {}
    init: str | None = None
    """The model to start from, unless another is given. It brings its own architecture."""
    grow: dict[str, Any] = {}
    """Options that replace the initial model's."""
    teacher: str | None = None
    """A model whose output the `teacher` loss follows, or whose words are to be redrawn."""
    labeller: str | None = None
    """A recogniser's checkpoint, whose readings of real screenshots `redraw` learns from."""
    data: Data = Data()
    steps: PositiveInt = 30_000
    batch: int = Field(default=24, ge=1, le=4096)
    optimiser: Literal["soap", "adam"] = "soap"
    losses: dict[str, PositiveFloat] = Field(default={"rms": 1}, min_length=1)
    loss_starts: dict[str, Share] = {}
    learning_rate: PositiveFloat = 2e-3
    weight_decay: NonNegativeFloat = 0.02
    chroma_weight: NonNegativeFloat = 0.5
    validate_every: PositiveInt = 500
    seed: int = Field(default=0, ge=0, lt=2**32)

    @property
    def scales(self) -> list[int]:
        return sorted({mixture.scale for mixture in self.data.degradations})

    def for_network(self, scales: tuple[int, ...], stride: int) -> Recipe:
        """Without the degradations that it cannot learn from, unless that would leave none."""
        if stride > 1:
            return self
        mixtures = self.data.degradations
        kept = [mix for mix in mixtures if mix.scale in scales and not mix.is_everyday]
        data = self.data.model_copy(update={"degradations": kept or mixtures, "cameras": 0})
        return self.model_copy(update={"data": data})


def load_recipe(name: str) -> Recipe:
    """A shipped recipe by name, or a TOML file."""
    path = _shipped().get(name, Path(name))
    if not path.is_file():
        raise ScreensrError(f"{name}: not a file, nor one of the recipes {', '.join(_shipped())}")
    with as_user_error(path, ValueError, TypeError):
        try:
            return Recipe.model_validate(_read(path))
        except ValidationError as error:
            place, cause = first_problem(error)
            raise ScreensrError(f"{path}: {'.'.join(map(str, place))}: {cause}") from None


def _shipped() -> dict[str, Path]:
    return {path.stem: path for path in sorted(RECIPES.glob("*.toml"))}


def _read(path: Path) -> dict[str, Any]:
    """`extends` names a shipped recipe, whose keys and `data` keys apply where these lack them."""
    table = tomllib.loads(read_text(path))
    if (name := table.pop("extends", None)) is None:
        return table
    if name not in _shipped():
        raise ValueError(f"extends: choose from {', '.join(_shipped())}")
    base = _read(_shipped()[name])
    return base | table | {"data": base.get("data", {}) | table.get("data", {})}
