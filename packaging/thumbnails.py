"""Renews the gallery's thumbnails: one view of each built-in lesson, light and dark."""

import subprocess
import sys
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).parents[1]
FOLDER = ROOT / "resources" / "lessons" / "thumbnails"
WIDTH, HEIGHT = 476, 210
THUMBNAILS = {
    "penguins-three-ways": (9, "map", 9, 80, 64),
    "heart-disease": (5, "curve", 100, 66, 48),
    "step-size": (3, "landscape", 100, 106, 48),
    "conditioning": (2, "landscape", 15000, 106, 48),
    "momentum-and-adaptive": (4, "landscape", 300, 106, 48),
    "stochastic-gradients": (2, "landscape", 300, 106, 48),
    "second-order": (12, "landscape", 2, 106, 48),
    "separation-and-penalties": (6, "landscape", 80, 106, 48),
    "beyond-logistic": (5, "map", 7, 106, 72),
    "one-dimension": (3, "landscape", 7, 106, 48),
    "minima-and-saddles": (3, "starts", 67, 106, 48),
    "write-your-own-solver": (4, "landscape", 78, 106, 48),
    "lagrange-multipliers": (1, "landscape", 1, 106, 57),
    "kkt-and-active-sets": (7, "landscape", 5, 106, 57),
    "duality-and-shadow-prices": (5, "dual", 2, 96, 42),
    "projection-and-frank-wolfe": (6, "landscape", 30, 106, 53),
    "penalties-and-barriers": (4, "landscape", 1, 106, 57),
}
"""For each lesson: the scene, view and step, and the left and top of the plot's inside."""


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    for lesson, (scene, view, step, left, top) in THUMBNAILS.items():
        for theme, suffix in (("light", ""), ("dark", "-dark")):
            path = FOLDER / f"{lesson}{suffix}.png"
            options = f"--scene {scene} --view {view} --step {step} --theme {theme} --size 640x352"
            export = [sys.executable, ROOT / "main.py", "export", lesson, *options.split()]
            subprocess.run([*export, "-o", path], check=True)
            picture = Image.open(path).convert("RGB")
            picture.crop((left, top, left + WIDTH, top + HEIGHT)).quantize().save(path)


if __name__ == "__main__":
    main()
