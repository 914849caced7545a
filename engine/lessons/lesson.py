"""A Lesson is a frozen list of Scenes. Every edit makes a new one."""

from msgspec.structs import replace

from engine.common.errors import InputError, pluralize
from engine.common.values import Value
from engine.scene.scene import Scene
from engine.tables.datasets import DATASETS

MAX_SCENES = 500


class Lesson(Value, frozen=True):
    title: str = ""
    summary: str = ""
    scenes: tuple[Scene, ...] = ()
    digests: tuple[tuple[str, str], ...] = ()
    """The SHA-256 that each table's file had when the lesson was saved, by its path."""

    def __post_init__(self) -> None:
        if len(self.scenes) > MAX_SCENES:
            raise InputError(f"A lesson can have at most {MAX_SCENES} scenes.")

    @property
    def tables(self) -> list[str]:
        """The paths of the files that its scenes read."""
        names = dict.fromkeys(scene.table_name for scene in self.scenes)
        return [name for name in names if name and name not in DATASETS]

    @property
    def solver_files(self) -> list[str]:
        """The paths of the students' solvers that its scenes name."""
        entries = (entry for scene in self.scenes for entry in scene.solvers)
        return [*dict.fromkeys(entry.name for entry in entries if entry.is_plugin)]

    @property
    def files(self) -> list[str]:
        return [*self.tables, *self.solver_files]

    def scene(self, number: int) -> Scene:
        """Counted from 1, as users do."""
        if not 1 <= number <= len(self.scenes):
            have = pluralize(len(self.scenes), "scene")
            raise InputError(f"There is no scene {number}: the lesson has {have}.")
        return self.scenes[number - 1]

    def with_a_problem(self, number: int | None) -> int:
        """Return this scene's number, or by default the first, unless the scene is words alone."""
        numbers = [n for n, scene in enumerate(self.scenes, 1) if not scene.is_words_alone]
        if not self.scene(1 if number is None else number).is_words_alone:
            return number or 1
        if not numbers:
            raise InputError("The lesson is words alone, so it has nothing to run.")
        nearest = next((each for each in numbers if each > (number or 0)), numbers[-1])
        if number:
            raise InputError(
                f"Scene {number} is words alone, so it has nothing to run. Try --scene {nearest}."
            )
        return nearest

    def spliced(self, place: int, removed: int, *added: Scene) -> "Lesson":
        return replace(self, scenes=(*self.scenes[:place], *added, *self.scenes[place + removed :]))

    def moved(self, place: int, to: int) -> "Lesson":
        return self.spliced(place, 1).spliced(to, 0, self.scenes[place])

    def with_tables(self, paths: dict[str, str]) -> "Lesson":
        """Return this lesson with these tables, or solver files, read from other paths."""
        scenes = tuple(with_table(scene, paths) for scene in self.scenes)
        digests = tuple((paths.get(path, path), digest) for path, digest in self.digests)
        return replace(self, scenes=scenes, digests=digests)


def with_table(scene: Scene, paths: dict[str, str]) -> Scene:
    spec, table = scene.problem, scene.problem.table
    if table and table.name in paths:
        spec = spec.with_table(replace(table, name=paths[table.name]))
    solvers = tuple(
        replace(entry, name=paths.get(entry.name, entry.name)) if entry.is_plugin else entry
        for entry in scene.solvers
    )
    return replace(scene, problem=spec, solvers=solvers)
