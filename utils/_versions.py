"""The table of package versions that ends each chapter."""

import platform
from importlib.metadata import version

_PACKAGES = ["numpy", "scipy", "pandas", "scikit-learn", "matplotlib", "seaborn", "joblib"]


class _Versions(dict[str, str]):
    def _repr_html_(self) -> str:
        rows = "".join(f"<tr><td>{name}</td><td>{self[name]}</td></tr>" for name in self)
        return (
            "<details><summary>Package versions that this chapter ran on</summary>"
            f"<table><tr><th>Package</th><th>Version</th></tr>{rows}</table></details>"
        )


def versions() -> dict[str, str]:
    """Return the versions of Python and the main packages, which a notebook shows as a table."""
    packages = {name: version(name) for name in _PACKAGES}
    return _Versions(Python=platform.python_version(), **packages)
