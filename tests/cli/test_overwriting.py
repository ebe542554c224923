"""Files that no command may overwrite."""

import json
import os

import numpy as np


def test_no_command_overwrites_an_input_or_a_file_of_the_store(call, tmp_path, monkeypatch, planted):
    A, y, _ = planted(10, 8)
    np.savetxt("A.csv", A, delimiter=",")
    np.savetxt("y.csv", y, delimiter=",")
    call("run problem=file problem.path=A.csv problem.y=y.csv solver=exhaustive out=run")
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")
    assert "is an input" in call("export ../run -o ../A.csv", 2)
    targets = tmp_path / "y.csv", tmp_path / "run/manifest.json", next(tmp_path.glob("run/rows/*"))
    for k, target in enumerate(targets):
        for command, suffix in ("export", "csv"), ("plot", "png"), ("report", "html"), ("train", "npz"):
            os.symlink(target, f"{k}.{suffix}")
            assert "is an input" in call(f"{command} ../run -o {k}.{suffix}", 2)

    manifest = json.loads(targets[1].read_text())
    del manifest["runs"][0]["folder"]  # as in release 0.1.0
    targets[1].write_text(json.dumps(manifest))
    assert "is an input" in call("export ../run -o ../A.csv", 2)
    call("export ../run -o A2.csv")


def test_a_sweep_does_not_draw_over_its_image_nor_a_qubo_replace_its_selector(call, tmp_path):
    from bcs.files import write_image
    from bcs.learning.model import REFERENCE

    write_image(tmp_path / "plot.png", np.eye(4))
    assert "is an input" in call("sweep problem=image problem.path=plot.png out=.", 2)
    (tmp_path / "model.npz").write_bytes(REFERENCE.read_bytes())
    assert "is an input" in call("export-qubo selector=rf selector.model=model.npz -o model.npz", 2)
