from collections.abc import Sequence


VERSION: str = '0.1.0'

class Error(ValueError):
    pass

class Recipe:
    @staticmethod
    def load(name_or_file: str, assignments: Sequence[str]) -> Recipe: ...

    @property
    def name(self) -> str: ...

    @property
    def toml(self) -> str: ...
