"""--by: each group gets the fit that it would get alone."""

import csv
import json
import math
import random
from pathlib import Path
from xml.etree import ElementTree

import pytest

HERE = Path(__file__).parent


def rows_of(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def table(labels, rows=25):
    """The groups' rows take turns, and group k is lifted by 10 k."""
    draw = random.Random(3)
    columns = {"g": [], "x": [], "y": []}
    for _ in range(rows):
        for k, label in enumerate(labels):
            x = draw.random()
            columns["g"].append(label)
            columns["x"].append(x)
            columns["y"].append(10 * k + math.sin(4 * x) + draw.gauss(0, 0.1))
    return columns


def only(columns, label):
    kept = [i for i, own in enumerate(columns["g"]) if own == label]
    return {name: [values[i] for i in kept] for name, values in columns.items() if name != "g"}


def extend(columns, *rows):
    for row in rows:
        for values, value in zip(columns.values(), row, strict=True):
            values.append(value)


def without_group(rows, label):
    return [{k: v for k, v in row.items() if k != "g"} for row in rows if row["g"] == label]


@pytest.mark.parametrize("options", ["", "--smoother local-poly --deriv 1", "--robust huber"])
def test_a_group_gets_its_own_fit(lissom, write_table, options):
    columns = table(["b", "a", "c"])
    outputs = ["--curve", "c.csv", "--residuals", "r.csv", "--json", *options.split()]
    whole = json.loads(lissom("fit", write_table(columns), "--by", "g", *outputs).stdout)
    curve, residuals = rows_of("c.csv"), rows_of("r.csv")
    assert (whole["by"], whole["rows"], whole["dropped"], whole["failed"]) == ("g", 75, 0, 0)
    assert [row["g"] for row in residuals] == columns["g"]
    for label, summary in zip("abc", whole["groups"], strict=True):
        alone = json.loads(lissom("fit", write_table(only(columns, label)), *outputs).stdout)
        assert summary == {"group": label, **alone}
        assert without_group(curve, label) == rows_of("c.csv")
        assert without_group(residuals, label) == rows_of("r.csv")


def test_terms_of_groups(lissom, write_table):
    columns = table("ab", rows=40)
    columns["z"] = [(7 * i % 11) / 11 for i in range(80)]
    options = ["-y", "y", "--additive", "--terms", "t.csv"]
    lissom("fit", write_table(columns), "--by", "g", *options)
    terms = rows_of("t.csv")
    lissom("fit", write_table(only(columns, "b")), *options)
    assert without_group(terms, "b") == rows_of("t.csv")


def test_failed_groups_are_named_and_the_others_written(lissom, write_table):
    columns = table(["fine", "infinite"])
    extend(columns, ("tiny", 1, 2), ("infinite", 0.5, "inf"), ("", 0.5, 1), ("NA", 0.5, 1))
    outputs = ["--curve", "c.csv", "--save", "m.json", "--plot", "p.svg", "--json"]
    done = lissom("fit", write_table(columns), "--by", "g", *outputs, status=1)
    assert "line 53, group 'infinite': column 'y'" in done.stderr
    assert "group 'tiny'" in done.stderr
    assert {row["g"] for row in rows_of("c.csv")} == {"fine"}
    summary = json.loads(done.stdout)
    assert (summary["rows"], summary["dropped"], summary["failed"]) == (25, 29, 2)
    assert ["error" in group for group in summary["groups"]] == [False, True, True]
    assert json.loads(lissom("predict", "m.json", "--json").stdout) == summary


def test_nothing_is_written_if_every_group_fails(lissom, write_table):
    done = lissom("fit", write_table(table("ab", 1)), "--by", "g", "--curve", "c.csv", status=1)
    assert "no other group" in done.stderr
    assert not Path("c.csv").exists()


def test_points_are_evaluated_in_their_group_or_in_all(lissom, write_table):
    columns = table("ab")
    extend(columns, ("tiny", 1, 2))
    lissom("fit", write_table(columns), "--by", "g", "--save", "m.json", status=1)

    def fits(points):
        lissom("predict", "m.json", "--at", write_table(points, "at.csv"), "--curve", "c.csv")
        rows = rows_of("c.csv")
        return [(r["g"], r["x"], r["fit"] != "NA" and round(float(r["fit"]))) for r in rows]

    assert fits({"x": [0.4] * 4, "G": ["b", "", "tiny", "a"]}) == [
        ("b", "0.4", 11),
        ("NA", "0.4", False),
        ("tiny", "0.4", False),
        ("a", "0.4", 1),
    ]
    assert fits({"x": [0.4]}) == [("a", "0.4", 1), ("b", "0.4", 11)]
    write_table({"x": [0.4, 0.4], "g": ["a", "q"]}, "at.csv")
    refusal = lissom("predict", "m.json", "--at", "at.csv", status=1).stderr
    assert "line 3, column 'g': the model has no group 'q'" in refusal


@pytest.mark.parametrize(
    "labels", [["-2", "0.5", "3", "10"], ["s2", "s10", "t"], ["2020-01-05", "2020-02-01"]]
)
def test_groups_are_in_natural_order(lissom, write_table, labels):
    lissom("fit", write_table(table(labels[::-1])), "--by", "g", "--grid", "2", "--curve", "c.csv")
    assert [row["g"] for row in rows_of("c.csv")][::2] == labels


def test_a_group_may_be_called_na_or_total(lissom, write_table):
    done = lissom("fit", write_table(table(["NA", "Total"])), "--by", "g", "--na", "?", "--json")
    assert [group["group"] for group in json.loads(done.stdout)["groups"]] == ["NA", "Total"]


@pytest.mark.parametrize("extra", [0, 5])
def test_labels_stay_text(lissom, write_table, extra):
    labels = ['=a "b", c', "`touch ran` x_1^2 <&>", "two\nlines", "Århus", *"pqrst"[:extra]]
    outputs = ["--curve", "c.csv", "--plot", "p.svg", "--json"]
    summary = json.loads(lissom("fit", write_table(table(labels)), "--by", "g", *outputs).stdout)
    assert {group["group"] for group in summary["groups"]} == set(labels)
    assert {row["g"] for row in rows_of("c.csv")} == {"'" + labels[0], *labels[1:]}
    shown = "\n".join(text.strip() for text in ElementTree.parse("p.svg").getroot().itertext())
    assert all(line in shown for label in labels for line in label.splitlines())
    assert not Path("ran").exists()


def test_many_groups_whatever_the_threads(lissom, write_table):
    path = write_table(table([f"{'long name ' * 30}{k}" for k in range(210)], rows=6))
    curves = []
    for threads, plot in (("1", []), ("3", ["--plot", "p.svg"])):
        options = ["--smoother", "local-poly", "--threads", threads, "--grid", "3", *plot]
        curves.append(lissom("fit", path, "--by", "g", *options, "--curve", "-").stdout)
    assert curves[0] == curves[1]
    assert len(curves[0].splitlines()) == 1 + 210 * 3
    assert "200 of them are drawn" in Path("p.svg").read_text()


def test_too_many_groups_are_refused(lissom):
    text = "g,x,y\n" + "".join(f"{k},1,2\n" for k in range(100_001))
    done = lissom("fit", "-", "--by", "g", input=text, status=1)
    assert "line 100002" in done.stderr
    assert "100000" in done.stderr


@pytest.mark.parametrize(
    ("options", "cause"),
    [("-x g -y y", "no other part"), ("-x x,z -y y --style contour --plot p.svg", "slices")],
)
def test_wrong_calls(lissom, write_table, options, cause):
    path = write_table(table("12") | {"z": list(range(50))})
    assert cause in lissom("fit", path, "--by", "g", *options.split(), status=2).stderr


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_grouped_model_refuses_a_smoother(lissom, version):
    stored = HERE.parent / "fixtures" / f"version-{version}" / "groups.json"
    assert "'smoother'" in lissom("predict", stored, "--smoother", "lssvm", status=2).stderr


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_grouped_model_gives_its_curves(lissom, version):
    stored = HERE.parent / "fixtures" / f"version-{version}"
    lissom("predict", stored / "groups.json", "--grid", "4", "--curve", "c.csv")
    for found, expected in zip(rows_of("c.csv"), rows_of(stored / "groups.csv"), strict=True):
        assert found.pop("g") == expected.pop("g")
        assert [float(v) for v in found.values()] == pytest.approx(
            [float(v) for v in expected.values()], abs=1e-6
        )


def test_groups_too_many_to_stay_solved_give_the_same_results(lissom, write_table):
    def outputs(labels):
        rows = [
            (g, i, math.sin(i / 3 + g) + (i * i + g) % 5 / 9) for g in labels for i in range(12)
        ]
        path = write_table(dict(zip("gxy", map(list, zip(*rows, strict=True)), strict=True)))
        files = [
            "--grid",
            "3",
            "--curve",
            "c.csv",
            "--residuals",
            "r.csv",
            "--save",
            "m.json",
            "--json",
        ]
        summary = json.loads(lissom("fit", path, "--by", "g", *files).stdout)
        saved = json.loads(Path("m.json").read_text())
        return (
            rows_of("c.csv")[:6],
            rows_of("r.csv")[:24],
            summary["groups"][:2],
            saved["groups"][:2],
        )

    assert outputs(range(200)) == outputs(range(2))


def test_a_curve_with_guarded_names_serves_as_points(lissom, write_table):
    columns = table(["a", "b"])
    path = write_table({"=g": columns["g"], "-x": columns["x"], "y": columns["y"]})
    lissom("fit", path, "--by", "=g", "--grid", "3", "--curve", "c.csv", "--save", "m.json")
    lissom("predict", "m.json", "--at", "c.csv", "--curve", "again.csv")
    places = [[(row["'=g"], row["'-x"]) for row in rows_of(f)] for f in ("c.csv", "again.csv")]
    assert places[0] == places[1]


def test_a_curve_with_guarded_labels_serves_as_points(lissom, write_table):
    path = write_table(table(["=a", "'=b", "-2.5", "-c"]))
    lissom("fit", path, "--by", "g", "--grid", "3", "--curve", "c.csv", "--save", "m.json")
    assert {row["g"] for row in rows_of("c.csv")} == {"'=a", "'=b", "-2.5", "'-c"}
    lissom("predict", "m.json", "--at", "c.csv", "--curve", "again.csv")
    for first, again in zip(rows_of("c.csv"), rows_of("again.csv"), strict=True):
        assert again["g"] == first["g"]
        assert float(again["fit"]) == pytest.approx(float(first["fit"]))
    Path("at.csv").write_text("g,x\n'=z,0.5\n")
    assert "no group ''=z'" in lissom("predict", "m.json", "--at", "at.csv", status=1).stderr
