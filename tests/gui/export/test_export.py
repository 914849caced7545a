"""`talweg export`, read back by other libraries."""

import base64
import io
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import av
import numpy as np
import pytest
from fontTools.ttLib import TTFont
from PIL import Image

from engine.cli.commands import run_command
from engine.core.config import SolverConfig
from engine.lessons.lesson import Lesson
from engine.lessons.store import save_lesson
from engine.problems.regression.spec import RegressionSpec
from engine.problems.tabular.model import Model
from engine.scene.scene import Scene
from engine.scene.views import VIEWS, Views
from engine.tables.source import Source
from gui.export.writing import draw
from gui.views.loss_curve import LossCurve
from tests.engine.fits import simulated, write_table

MAIN = [sys.executable, Path(__file__).parents[3] / "main.py", "export"]
PLANT = Source("stackloss"), Model(family="linear")
SVG = "{http://www.w3.org/2000/svg}"
needs_poppler = pytest.mark.skipif(not shutil.which("pdftotext"), reason="poppler isn't installed")


@pytest.fixture
def export(qapp, tmp_path):
    def run(name, *options, status=0):
        words = [word for each in options for word in str(each).split()]
        assert run_command(["export", *words, "-o", str(tmp_path / name)], None, draw) == status
        return tmp_path / name

    return run


def words_of(svg):
    return " ".join(text.text or "" for text in ElementTree.parse(svg).iter(f"{SVG}text"))


def pixels_of(path):
    with Image.open(path) as image:
        return np.asarray(image.convert("RGB"), int)


@pytest.mark.parametrize("size", [(64, 64), (333, 777), (4001, 2001)])
def test_a_png_has_exactly_the_size_asked(export, size):
    pixels = pixels_of(export("a.png", "--size {}x{}".format(*size)))
    assert pixels.shape[1::-1] == size
    assert pixels[::3, ::3].std() > 10


def test_a_figure_is_always_the_same(export):
    options = "--solver nelder-mead --step 6 --size 900x600 --theme dark"
    assert len({export("a.png", options).read_bytes() for _ in range(3)}) == 1


@pytest.mark.parametrize("view", VIEWS)
def test_every_view_is_vectors_and_text_with_no_furniture(export, view):
    fit = "--region l2=1 --solver sqp" if view in ("kkt", "dual") else "--solver newton"
    svg = export("a.svg", f"{fit} --test-size 0.2 --view", view)
    words, images = words_of(svg), len([*ElementTree.parse(svg).iter(f"{SVG}image")])
    shaded = {"landscape": 1, "map": 2, "surface": 1, "starts": 2, "settings": 2, "kkt": 1}
    assert images == shaded.get(view, 0)
    assert len(words) > 30
    assert not [each for each in ("Copy", "lick", "zooms", "Computing", "Drawing") if each in words]


def test_a_figure_names_its_plane_and_its_step(export):
    words = words_of(export("a.svg", "--solver newton --step 3"))
    assert "Profile over intercept" in words
    assert "Step 3 of 9" in words
    assert "Step 9 of 9" in words_of(export("a.svg", "--solver newton"))


def test_the_data_is_credited_unless_there_is_none(export):
    assert "CC BY 4.0" in words_of(export("a.svg", "heart --view loss"))
    assert "Data:" not in words_of(export("a.svg", "--function booth --view loss"))


def test_a_bare_figure_is_the_plot_alone(export):
    options = "step-size --scene 7 --size 800x600 --bare"
    for view in ("all", "landscape"):
        words = words_of(svg := export("a.svg", options, "--view", view))
        assert "max heart rate" in words and "CC BY 4.0" in svg.read_text("utf-8")
        assert not re.search("landscape|bowl|Held at|Step 40|Data:|free parameter", words)
    pixels = pixels_of(export("a.png", options, "--view landscape"))
    # Above the plot is a line of 19-pixel type for its remarks.
    rows, columns = np.nonzero((pixels != 255).any(axis=2))
    assert rows.min() < 2 * 19 and rows.max() > 570 and columns.max() > 770
    assert (pixels[rows.max()] == 255).mean() > 0.9  # the last ink is a title's, not a border's
    export("a.pdf", "step-size --bare", status=2)


def test_an_svg_carries_every_glyph_of_inter_that_it_uses(export):
    svg = export("a.svg", "step-size --scene 7")
    faces = re.findall(
        r"font-weight: (\d+); src: url\(data:font/woff;base64,(.*?)\)", svg.read_text("utf-8")
    )
    glyphs = {w: TTFont(io.BytesIO(base64.b64decode(font))).getBestCmap() for w, font in faces}
    assert glyphs.keys() == {"400", "600"} and sum(len(font) for _, font in faces) < 60_000
    for text in ElementTree.parse(svg).iter(f"{SVG}text"):
        assert {*map(ord, text.text or "")} <= glyphs[text.get("font-weight")].keys()


def test_a_table_that_is_cut_says_so(export):
    assert "of 344 rows" in words_of(export("a.svg", "--view rows"))


@pytest.mark.parametrize(("name", "tool"), [("a.svg", "rsvg-convert"), ("a.pdf", "pdftoppm")])
def test_a_drawing_looks_like_the_png(export, tmp_path, name, tool):
    if not shutil.which(tool):
        pytest.skip(f"{tool} isn't installed")
    flags = ["-png", "-r", "96"] * (tool == "pdftoppm")
    seen = subprocess.check_output([tool, *flags, export(name, "--size 1200x800")], timeout=60)
    (tmp_path / "seen.png").write_bytes(seen)
    errors = pixels_of(tmp_path / "seen.png") - pixels_of(export("a.png", "--size 1200x800"))
    assert np.abs(errors).mean() < 4


def test_names_stay_text(export, tmp_path):
    a, b, y = simulated("logistic").values()
    names = "<b>x</b>", "=1+1", '"); import os', "bell\x07"
    table = write_table(tmp_path, **dict(zip(names, (a, b, a * b, a * a), strict=True)), y=y)
    svg = export("a.svg", table, "--view estimates")
    runs = "".join(text.text or "" for text in ElementTree.parse(svg).iter(f"{SVG}text"))
    assert all(name in runs for name in names[:3])  # a new run begins where Greek ends
    assert "<b>x</b>" in words_of(export("b.svg", table, "--view pairs"))


@needs_poppler
def test_a_handout_has_whole_captions_and_no_notes(export, tmp_path):
    long = "Many words in a row. " * 300 + "Finis"
    scenes = (
        Scene(RegressionSpec(*PLANT), title="One", caption="Before\n---\nAfter", notes="Secret"),
        Scene(RegressionSpec(*PLANT), title="Two " * 40 + "ends", caption=long, stops=(0, 2)),
    )
    save_lesson(Lesson("Lecture", scenes=scenes), tmp_path / "l.toml")
    text = subprocess.check_output(
        ["pdftotext", export("a.pdf", tmp_path / "l.toml"), "-"], timeout=60
    )
    one, two, _ = text.decode().split("\f")
    assert all(words in one for words in ("Before", "After", "Lecture · 1 of 2"))
    assert all(words in two for words in ("Finis", "ends", "Step 2 of"))
    assert "Secret" not in one


@needs_poppler
def test_a_handout_can_hold_every_stop_with_its_own_words(export, tmp_path):
    scene = Scene(
        RegressionSpec(*PLANT), caption="One\n---\nTwo\n---\nThree", stops=(0, 2, 10**6, "end")
    )
    save_lesson(Lesson(scenes=(scene,)), tmp_path / "l.toml")
    pdf = export("a.pdf", tmp_path / "l.toml", "--every-stop")
    pages = subprocess.check_output(["pdftotext", pdf, "-"], timeout=60).decode().split("\f")[:-1]
    assert [re.findall("One|Two|Three", page) for page in pages] == [["One"], ["Two"], ["Three"]]
    assert "Step 2 of" in pages[1] and "Brownlee" in pages[1]
    export("a.png", tmp_path / "l.toml", "--every-stop", status=2)


@needs_poppler
def test_a_pdfs_figures_can_be_copied(export):
    text = subprocess.check_output(
        ["pdftotext", export("a.pdf", "--view estimates"), "-"], timeout=60
    ).decode()
    assert all(words in text for words in ("58.075", "−0.899869", "Step 3,154"))


def test_a_step_to_be_predicted_is_revealed(export, tmp_path):
    scene = Scene(
        RegressionSpec(*PLANT), solvers=(SolverConfig("momentum"),), views=Views(predict=True)
    )
    save_lesson(Lesson(scenes=(scene,)), tmp_path / "l.toml")
    assert "land?" not in words_of(export("a.svg", tmp_path / "l.toml", "--step 1"))


def test_films_of_odd_sizes_move(export):
    options = "--solver newton --size 641x361 --seconds 2"
    with av.open(export("a.mp4", options)) as film:
        frames = [frame.to_ndarray(format="rgb24") for frame in film.decode(video=0)]
    assert np.shape(frames) == (60, 362, 642, 3)
    assert np.abs(frames[0].astype(int) - frames[-1]).mean() > 1
    with Image.open(export("a.gif", options)) as gif:
        assert (gif.size, gif.n_frames) == ((641, 361), 10)
        gif.seek(9)
        last = np.asarray(gif.convert("RGB"), int)
    assert np.abs(last - pixels_of(export("a.png", "--solver newton --size 641x361"))).mean() < 1


def test_a_view_that_fails_to_paint_fails_the_export(export, tmp_path, monkeypatch):
    (tmp_path / "a.png").write_text("earlier")
    monkeypatch.setattr(LossCurve, "_draw_names", lambda self, painter: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        export("a.png")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.skipif(sys.platform != "linux", reason="the limit on a file's size stands for a disk")
@pytest.mark.parametrize("name", ["a.png", "a.pdf", "a.mp4", "a.gif", "a.py"])
def test_a_full_disk_keeps_the_earlier_file(export, tmp_path, name):
    import resource

    (tmp_path / name).write_text("earlier")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (4000, limits[1]))
    try:
        export(name, "--solver newton", "--size 640x360" * (name != "a.py"), status=2)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl+C can't be sent there")
def test_it_needs_no_display_and_ctrl_c_keeps_the_earlier_file(qtbot, tmp_path):
    def is_writing():
        return any(draft.stat().st_size for draft in tmp_path.glob(".*"))

    (path := tmp_path / "a.mp4").write_text("earlier")
    bare = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    command = [*MAIN, "--seconds", "600", "-o", path]
    with subprocess.Popen(command, env=bare | {"QT_QPA_PLATFORM": "xcb"}) as process:
        try:
            qtbot.waitUntil(lambda: process.poll() is not None or is_writing(), timeout=120_000)
            process.send_signal(signal.SIGINT)
            process.wait(timeout=60)
        finally:
            process.kill()
    assert process.returncode == 130
    assert [each.read_text() for each in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.parametrize("name", ["a.mp4", "a.gif", "a.png", "a.csv", "a.py"])
def test_ctrl_c_at_the_last_moment_keeps_the_earlier_file(export, tmp_path, monkeypatch, name):
    (tmp_path / name).write_text("earlier")
    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(signal.SIGINT))
    size = "--size 64x64" * (name not in ("a.csv", "a.py"))
    export(name, "--function booth --solver newton", size, status=130)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["earlier"]


def test_ctrl_c_ends_a_frame_that_is_held_for_minutes(export, tmp_path, monkeypatch):
    def film(shots, *_):
        for _, frames in shots:
            filmed.append(frames)
            signal.raise_signal(signal.SIGINT)

    filmed = []
    monkeypatch.setattr("gui.export.video.write_mp4", film)
    export("a.mp4", "--function booth --step 0 --seconds 600 --size 64x64", status=130)
    assert sum(filmed) < 30 and not [*tmp_path.iterdir()]
