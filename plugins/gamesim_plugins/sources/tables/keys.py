"""The keys of the `table` source."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import (
    BeforeValidator,
    Discriminator,
    Field,
    Tag,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

from gamesim import DataPath, InputError, Parameters, Source
from gamesim_plugins.sources.fitted import Fitted

DATA_FOLDER = "$GAMESIM_DATA"


def _as_text(value: object) -> object:
    """YAML turns some names and labels, such as 2024 or 2024-01-31, into numbers and dates."""
    return value if value is None or isinstance(value, Mapping | list | tuple) else str(value)


def _as_list(value: object) -> object:
    return [] if value is None else value if isinstance(value, list | tuple) else [value]


def _keep_data_folder(path: object, beside_scenario: ValidatorFunctionWrapHandler) -> object:
    return Path(str(path)) if Path(str(path)).parts[:1] == (DATA_FOLDER,) else beside_scenario(path)


def _shape(value: object) -> str:
    return "[mapping]" if isinstance(value, Mapping | Parameters) else "[list]"


Text = Annotated[str, BeforeValidator(_as_text)]
Texts = Annotated[tuple[Text, ...], BeforeValidator(_as_list)]
Paths = Annotated[tuple[Annotated[DataPath, WrapValidator(_keep_data_folder)], ...], BeforeValidator(_as_list)]


class Limits(Parameters):
    """Limits on a column of numbers, or of dates if the limits are written like 2024-01-31."""

    min: Text | None = None
    """The smallest value to keep."""
    max: Text | None = None
    """The largest value to keep."""
    above: Text | None = None
    """Keep values above this."""
    below: Text | None = None
    """Keep values below this."""


Condition = Annotated[Annotated[Texts, Tag("[list]")] | Annotated[Limits, Tag("[mapping]")], Discriminator(_shape)]
Experts = Annotated[
    Annotated[Texts, Tag("[list]")] | Annotated[dict[Text, Texts], Tag("[mapping]")], Discriminator(_shape)
]


class TableKeys(Source):
    path: Paths = Field(min_length=1)
    """A file, a pattern such as `seasons/*.csv`, or a list of them. `$GAMESIM_DATA/...` starts in that folder."""
    outcome: Text
    """The column of outcomes: numbers, yes/no, true/false, or the labels in `classes`."""
    classes: Texts = ()
    """The labels of the outcomes 0, 1, ..., in that order."""
    experts: Experts = ()
    """Columns of advice, as names or patterns; or each expert's name with its column for each class."""
    advice: Literal["predictions", "odds", "weights"] = "predictions"
    """What those columns hold. Decimal `odds` are inverted; those and `weights` are scaled to sum to 1."""
    objects: Texts = ()
    """Columns of attributes, as names or patterns."""
    nominal: Texts = ()
    """The objects whose numbers are only labels. A column with no numbers in it is nominal anyway."""
    fitted: Fitted | None = None
    """More experts: scikit-learn models of the objects, trained on the first rows, which are then not played."""
    sums: dict[Text, Annotated[Texts, Field(min_length=1)]] = Field(default_factory=dict)
    """New columns, each the sum of some others: `{size: [area, basement]}`."""
    where: dict[Text, Condition] = Field(default_factory=dict)
    """The rows to keep: for each column a value, a list of values, or limits (`min`, `max`, `above`, `below`)."""
    drop_incomplete: bool = False
    """Drop every row that lacks its outcome, an expert's advice or an attribute."""
    order_by: Texts = ()
    """Columns of numbers or dates to sort by. Ties keep their order."""
    unit: float = Field(1.0, gt=0)
    """Outcomes and advice are divided by this, unless they are labels: 1e6 plays in millions."""
    columns: Texts | None = None
    """Names for the first columns of a file that has no header. The rest are `column_4` and so on."""
    skip: int = Field(0, ge=0, le=10**9)
    """Lines to pass over at the top of each file. Titles need none: use it with `columns` to replace a header."""
    separator: str | None = Field(None, min_length=1, max_length=1)
    r"""The character between fields, such as ";" or "\t". A space stands for any run of spaces and tabs."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark. The other mark may then group thousands."""
    date_format: str | None = None
    """How dates are written: a format such as "%d/%m/%y", or `excel` for day numbers, or `unix` for seconds."""
    missing: Texts = ()
    """More spellings of a missing value, such as -999. A class of outcomes is never one."""
    encoding: str | None = None
    """The encoding, if it is not UTF-8, UTF-16 or Windows-1252."""
    sheet: Text | None = None
    """The sheet of an Excel workbook, if more than one has the columns."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len(self.classes) == 1 or len({label.strip().casefold() for label in self.classes}) < len(self.classes):
            raise InputError("list every label once, and at least two.", ("classes",))
        if self.separator and (self.separator in '"\r\n' or not self.separator.isascii()):
            raise InputError("should be an ASCII character that is not a quote or a line end.", ("separator",))
        if self.fitted and not self.objects:
            raise InputError("fitted experts learn from attributes. List their columns in `objects`.", ("fitted",))
        groups = self.experts if isinstance(self.experts, dict) else {}
        widths = {len(columns) for columns in groups.values()}
        if len(widths) > 1 or 0 in widths:
            raise InputError("every expert needs the same number of columns: one, or one for each class.", ("experts",))
        width = max(widths, default=1)
        if self.classes and width not in (1, len(self.classes)):
            raise InputError(
                f"each expert has {width} columns, but there are {len(self.classes)} classes.", ("experts",)
            )
        if self.advice != "predictions" and width == 1:
            raise InputError(
                f"{self.advice} need a column for each class, as in `experts: {{B365: [B365H, B365D, B365A]}}`.",
                ("advice",),
            )
        if self.unit != 1 and self.advice != "predictions":
            raise InputError(f"{self.advice} have no unit. Remove this key.", ("unit",))
        return self

    def mentioned(self) -> list[str]:
        """The names and patterns of the columns that these keys use. The header is the line that has them."""
        groups = [*(self.experts.values() if isinstance(self.experts, dict) else [self.experts]), *self.sums.values()]
        return [self.outcome, *(name for group in groups for name in group), *self.objects, *self.where, *self.order_by]
