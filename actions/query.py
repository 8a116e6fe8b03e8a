"""A search: its kinds of facility, its place, its filters and its order."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from .directory import Directory, SearchResult
from .facility import Kind
from .places import Place

PAGE_SIZE = 8  # with "Show more", each button is one key press
EMERGENCY_ROOM = "emergency services"  # as a `facility_type`, a hospital that has them
FILTER_SLOTS = ("features", "unwanted", "stars", "stars_above", "miles", "order")

# Each value of the entity `feature`, with its column and a pattern for what CMS writes there.
_FEATURES = {
    EMERGENCY_ROOM: ("has_emergency_services", "true|1"),
    "acute care": ("category", "acute care"),
    "critical access": ("category", "critical access"),
    "psychiatric": ("category", "psychiatric"),
    "children's": ("category", "childrens"),
    "veterans": ("category", "veterans"),
    "nonprofit": ("ownership", "non.?profit"),
    "for-profit": ("ownership", "proprietary|for profit"),
    "government": ("ownership", "government|veterans|defense|tribal"),
    "maternity care": ("services", "maternity"),
    "physical therapy": ("services", "physical"),
    "speech therapy": ("services", "speech"),
}
COLUMNS = {feature: column for feature, (column, _) in _FEATURES.items()}
_SORT_KEYS: dict[str, Callable[[SearchResult], float]] = {
    "stars": lambda item: -(item.facility.stars or 0),
    "fewest_stars": lambda item: item.facility.stars or math.inf,  # unrated is not the worst
    "distance": lambda item: item.miles or 0,
    "farthest": lambda item: -(item.miles or 0),
}


@dataclass(frozen=True)
class Query:
    kinds: list[str]
    place: Place
    features: dict[str, bool] = field(default_factory=dict)  # whether each is wanted or ruled out
    stars: float = 0  # at least
    miles: float = 0  # at most, unless it is 0
    order: str | None = None  # one of _SORT_KEYS
    page: int = 0

    def narrowed(self, slots: dict[str, Any], given: dict[str, bool]) -> "Query":
        """Adds features and the slots' limits. A wanted feature replaces those of its column."""
        columns = {COLUMNS[feature] for feature, wanted in given.items() if wanted}
        kept = {f: wanted for f, wanted in self.features.items() if COLUMNS[f] not in columns}
        stars = [min(number + 0.5, 5) for number in _numbers(slots["stars_above"])]
        least = min(stars or _numbers(slots["stars"]), default=self.stars)
        return replace(
            self,
            features=kept | given,
            stars=0 if slots["order"] == "fewest_stars" else least,
            miles=max(_numbers(slots["miles"]), default=self.miles),
            order=slots["order"] if str(slots["order"]) in _SORT_KEYS else self.order,
        )

    def filters(self) -> str:
        """Returns the filters in words and in parentheses, or an empty text."""
        stars = f"{self.stars:g} star{'s' * (self.stars != 1)}{' or more' * (self.stars < 5)}"
        miles = f"within {self.miles:g} mile{'s' * (self.miles != 1)}"
        words = [stars] * bool(self.stars) + [miles] * bool(self.miles)
        words += [name if wanted else f"not {name}" for name, wanted in self.features.items()]
        return f" ({', '.join(words)})" if words else ""

    def run(self, directory: Directory, kind: Kind) -> list[SearchResult]:
        found = directory.search(kind, self.place, self._accepts)
        # "The best" or "the farthest" is of the place or the first page, not of all in 50 miles.
        near = max(sum(item.is_inside for item in found), PAGE_SIZE)
        count = {None: 0, "distance": len(found)}.get(self.order, near)
        return sorted_by(self.order, found[:count]) + found[count:]

    def _accepts(self, item: SearchResult) -> bool:
        fits: dict[str, bool] = {}  # by column, where any one of its wanted features will do
        for feature, wanted in self.features.items():
            column, pattern = _FEATURES[feature]
            has = bool(re.search(pattern, str(getattr(item.facility, column)), re.IGNORECASE))
            fits |= {column: has or fits.get(column, False)} if wanted else {feature: not has}
        is_near = not self.miles or round(item.miles or 0) <= self.miles
        return is_near and (item.facility.stars or 0) >= self.stars and all(fits.values())


def sorted_by(order: str | None, found: list[SearchResult]) -> list[SearchResult]:
    return sorted(found, key=_SORT_KEYS.get(str(order), _SORT_KEYS["distance"]))


def _numbers(values: object) -> list[float]:
    return [float(digits) for digits in re.findall(r"\d+(?:\.\d+)?", str(values))]
