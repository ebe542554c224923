"""Text files and sheets as people save them."""

import datetime

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from bcs import InputError
from bcs.files import Layout, bulk, read_array, read_default_model, read_system

A = [[1.5, -2, 0.25], [4, 5.5, 6]]
Y = [1.75, 10]
NAMES = ["S1", "Müller", "S 3"]


@pytest.fixture
def read(tmp_path):
    def read_texts(a="1.5,-2,0.25\n4,5.5,6\n", y="1.75\n10\n", encoding="utf-8", **options):
        (tmp_path / "A.csv").write_bytes(a.encode(encoding))
        (tmp_path / "y.csv").write_bytes((y or "").encode(encoding))
        return read_system(tmp_path / "A.csv", y and tmp_path / "y.csv", **options)

    return read_texts


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff1.5,-2,0.25\r\n4,5.5,6\r\n",
        "1.5,-2,0.25\r4,5.5,6",
        "1,5;-2;0,25\n4;5,5;6\n",
        "sep=;\n1.5;-2;0.25;\n4;5.5;6;\n",
        '"1,5","-2","0,25"\n"4","5,5","6"\n',
        '"1.5", "-2", "0.25"\n4, 5.5, 6\n',
        "1,5\t-2\t0,25\n4\t5,5\t6\n",
        "1,5 -2 0,25\n4 5,5 6\n",
        "  1.5   -2\t0.25\n 4\t 5.5  6  \n",
        "# made today\n\n1.5,-2,.25 # first\n% more\n\n+4,55e-1,6.\n,,\n",
        "1.5D0 \u22122 2.5d-1\n\uff14 5.5 6\n",
        "Four words of title\n1.5 -2 0.25\n4 5.5 6\n",
        "Two words\n1.5 -2 0.25\n4 5.5 6\n",
        "Plate,7\n,,,\n,1.5,-2,0.25\n,4,5.5,6\n\nExported today\n",
        "pool 1,1.5,-2,0.25\npool 2,4,5.5,6\nTotal,5.5,3.5,6.25\n",
    ],
)
def test_spellings_of_a_bare_table(read, text):
    system = read(text)
    assert (system.A.tolist(), system.y.tolist(), system.names) == (A, Y, None)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "S1,Müller,S 3\n1.5,-2,0.25\n4,5.5,6\n",
        "# S1,Müller,S 3\n1.5,-2,0.25\n4,5.5,6\n",
        "Run 7, 2024;;;\n\npool;S1;Müller;S 3\n;mg;-;mg\nP 1;1,5;-2;0,25\nP 2;4;5,5;6\n",
        ",S1,Müller,S 3\n0,1.5,-2,0.25\n1,4,5.5,6\n",
        'id,site,S1,Müller,"S\n3"\n17,north,1.5,-2,0.25\n12,south,4,5.5,6\n',
        '"S1" "Müller" "S 3"\n"1" 1.5 -2 0.25\n"2" 4 5.5 6\n',
    ],
)
def test_names_carry_through(read, text, encoding):
    system = read(text, encoding=encoding)
    assert (system.A.tolist(), system.names) == (A, NAMES)


@pytest.mark.parametrize(
    "text",
    [
        "1.75,10",
        "1.75 10\n",
        "y\n1,75\n10\n",
        "Results of run 7\n1.75\n\n10\n",
        ",0\n0,1.75\n1,10\n",
        "pool,count\nPool 1,1.75\nPool 2,10\n",
        "P1,P2\n1.75,10\n",
        '"x"\n"1" 1.75\n"2" 10\n',
    ],
)
def test_spellings_of_y(read, text):
    assert read(y=text).y.tolist() == Y


def test_other_spellings_of_numbers(read):
    assert read(y="a,\u22121.5\nb,2\n").y.tolist() == [-1.5, 2]
    assert read("1.234,5;2\n3;4\n").A.tolist() == [[1234.5, 2], [3, 4]]
    assert read('"1,234.5",2\n3,4\n').A.tolist() == [[1234.5, 2], [3, 4]]
    assert read("TRUE,FALSE\nfalse,True\n").A.tolist() == [[1, 0], [0, 1]]
    assert read(" (1+2j), (3+-4j)\n5 - 6i,7\n").A.tolist() == [[1 + 2j, 3 - 4j], [5 - 6j, 7]]


@pytest.mark.parametrize(
    ("a", "y", "message"),
    [
        ("1,2,3\n4,,6\n", "1\n2", "A.csv: row 2, column 2 is empty"),
        (",2,3\n4,5,6\n", "1\n2", "row 1, column 1 is empty"),
        ("a,b,c\n1,2,\n4,5,6\n", "1\n2", "row 2, column 3 is empty"),
        ("1,2,3\nNaN,5,6\n", "1\n2", "row 2, column 1 is NaN"),
        ("nan,nan\n4,5\n", "1\n2", "row 1, column 1 is nan"),
        ("#DIV/0!,2\n4,5\n", "1\n2", "row 1, column 1 is #DIV/0!"),
        ("1,2,3\n4,5,1e999\n", "1\n2", "row 2, column 3 holds '1e999'"),
        ("1,x,3\n4,5,6\n", "1\n2", "row 1, column 2 holds 'x'"),
        ("1,2\n3,4,5\n6,7\n", "1\n2\n3", "row 2 has 3 columns"),
        ("a,b,c\n1,2\n4,5\n", "1\n2", "has 3 cells, and the rows have 2"),
        ("1,2\n4,5\n", "1\n-inf", "y.csv: row 2, column 1 is -inf"),
        ("1,2\n4,5\n", "pool,y\np,\nq,2", "row 2, column 2 is empty"),
        ("1,2\n4,5\n", "pool,y\np,2\nq,", "row 3, column 2 is empty"),
        ("1,2\n4,5\n6,7\n", '1\n""\n3', "Row 2, column 1 of y is empty"),
        ("p,1,2,3\nq,4,5,6\nr,1,,\n", "1\n2", "row 3, column 3 is empty"),
        ("5,2\n4,5\n6,7\n", "1\n2", "A is 3 x 2, but y has 2 values.*--transpose"),
        ("5,2\n4,5\n", "1 2\n3 4\n5 6", "must be a column"),
        ("a,b,Total\n1,2,3\n4,5,9\n", "1\n2", "last column of A is 'Total'"),
        ("p,1,2\nq,4,5\n", "q,1\nr,2", "it has 'q' where they have 'p'"),
        ("", "1", "no table of numbers"),
        ("1,2\n4,5\n", None, "--y-var last"),
        ("a,b,c\n1,2,3\n", None, "--y-var: a, b, c"),
    ],
)
def test_refusals_name_the_cause(read, a, y, message):
    with pytest.raises(InputError, match=message):
        read(a, y)


def test_two_readings_stop_until_one_is_chosen(read):
    def both(a, y, option, side, first, second):
        with pytest.raises(InputError, match=option):
            read(a, y)
        return [
            getattr(read(a, y, **{f"{side.lower()}_layout": it}), side).tolist() for it in (first, second)
        ]

    point, comma = Layout(decimal="."), Layout(decimal=",")
    assert both("1 2\n3 4", "1,5\n2,5", "--decimal", "y", point, comma) == [[[1, 5], [2, 5]], [1.5, 2.5]]
    assert both("1,250;2", "1", "--decimal", "A", point, comma) == [[[1250, 2]], [[1.25, 2]]]
    assert both("1.250;2", "1", "--decimal", "A", point, comma) == [[[1.25, 2]], [[1250, 2]]]
    labelled, bare = both(
        "1,5\n2,6\n3,7\n4,8", "1 1 1 1", "--labels", "A", Layout(labels=True), Layout(labels=False)
    )
    assert (labelled, bare) == ([[5], [6], [7], [8]], [[1, 5], [2, 6], [3, 7], [4, 8]])
    with pytest.raises(InputError, match="--header"):
        read("0,1,2\n4,5,6", "0\n9")
    header = Layout(header=True)
    assert read("0,1,2\n4,5,6", "0\n9", a_layout=header, y_layout=header).y.tolist() == [9]


@pytest.mark.parametrize("index", [True, False])
@pytest.mark.parametrize("y_header", [True, False])
def test_default_output_of_pandas(read, planted, index, y_header):
    matrix, y, _ = planted(n=12, m=7)
    y_text = pd.Series(y).to_csv(index=index and y_header, header=y_header)
    system = read(pd.DataFrame(matrix).to_csv(index=index), y_text)
    assert (system.A.tolist(), system.y.tolist()) == (matrix.tolist(), y.tolist())


def test_whatever_is_skipped_or_moved_is_told(read, caplog):
    assert read("My plate\np,1,2\nq,4,5\n", "q,9\np,1\n").y.tolist() == [1, 9]
    assert "skipped line 1 ('My plate')" in caplog.text
    assert "put y in the order of the rows of A" in caplog.text


def test_one_table_with_y_in_it(read):
    named = read("S1,y,Müller,S 3\n1.5,1.75,-2,0.25\n4,10,5.5,6\n", None)
    last = read("1.5,-2,0.25,1.75\n4,5.5,6,10\n", None, y_var="last")
    turned = read(
        "name,P1,P2\nS1,1.5,4\nMüller,-2,5.5\nS 3,0.25,6\nsum of all,1.75,10",
        None,
        y_var="sum of all",
        transpose=True,
    )
    for system in (named, last, turned):
        assert (system.A.tolist(), system.y.tolist()) == (A, Y)
    assert named.names == turned.names == NAMES


def test_y_from_a_chosen_column(read, tmp_path):
    text = "pool,volume,count\np,50,1.75\nq,50,10\n"
    assert read(y=text, y_var="count").y.tolist() == Y
    with pytest.raises(InputError, match="It holds: volume, count"):
        read(y=text, y_var="sum")
    path = workbook(tmp_path / "lab.xlsx", monday=[[7, 8, 9]], tuesday=[[4, 5, 6]])
    assert read_system(path, a_var="tuesday", y_var="last").y.tolist() == [6]


def test_default_model_follows_the_names(tmp_path):
    (tmp_path / "w.csv").write_text("name,guess\nb,0.9\na,0.1\n")
    assert read_default_model(tmp_path / "w.csv", ["a", "b"]).tolist() == [[0.1], [0.9]]


@pytest.mark.parametrize("separator", [",", "\t", " "])
@pytest.mark.parametrize("labelled", [True, False])
def test_the_fast_way_agrees_with_the_slow(tmp_path, monkeypatch, planted, separator, labelled):
    monkeypatch.setattr(bulk, "LEAST_BYTES", 0)
    monkeypatch.setattr(bulk, "BLOCK_BYTES", 500)
    frame = pd.DataFrame(planted(n=4, m=90)[0]).rename(index="r{}".format, columns="c{}".format)
    text = frame.to_csv(sep=separator, index=labelled, header=labelled, lineterminator="\r\n")
    path = tmp_path / "A.csv"
    path.write_bytes(f"{text}\n".encode())
    table = bulk.read_bulk(path, Layout(), False)
    assert table.values.tolist() == frame.to_numpy().tolist()
    assert table.rows == (list(frame.index) if labelled else None)

    for ending in ("#old 1 2 3 4", "Total 1 2 3 4" if labelled else "\nExported today"):
        path.write_bytes((text + ending.replace(" ", separator)).encode())
        assert read_array(path).tolist() == table.values.tolist()
    label = "r " * labelled
    for ending in (f"{label}1 2 nan 4", f"{label}1 2 3\n{label}4 5 6 7 8"):
        path.write_bytes((text + ending.replace(" ", separator)).encode())
        with pytest.raises(InputError, match=f"row {91 + labelled}, column"):
            read_array(path)


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_sheets(tmp_path):
    table = [["Plate", 7], [], [None, "pool", *NAMES], [None, "p", "1.5", -2, 0.25], [None, "q", *A[1]]]
    path = workbook(
        tmp_path / "lab.xlsx", Notes=[["Read this"]], Pools=table, Results=[["q", 10], ["p", 1.75]]
    )
    system = read_system(path)
    assert (system.A.tolist(), system.y.tolist(), system.names) == (A, Y, NAMES)

    workbook(path, one=A, two=[Y], three=[[0, datetime.date(2024, 1, 2), 5], [1, 2, 5]])
    with pytest.raises(InputError, match=r"holds one, two, three.*--a-var"):
        read_system(path)
    assert read_system(path, a_var="one", y_var="two").y.tolist() == Y
    with pytest.raises(InputError, match="row 1, column 2 holds '2024-01-02"):
        read_system(path, a_var="three", y_var="two")


def test_a_stray_cell_far_away_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD99999"] = 1
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(InputError, match="XFD99999, past the limit"):
        read_array(tmp_path / "far.xlsx")


@given(
    arrays(float, array_shapes(min_dims=2, max_dims=2, min_side=3), elements=st.floats(-1e300, 1e300)),
    st.sampled_from([(",", "."), (";", ","), ("\t", "."), ("\t", ","), (" ", ".")]),
    st.booleans(),
)
def test_every_bit_survives_text(tmp_path_factory, values, marks, labelled):
    values[0, 0] = 0.5
    path = tmp_path_factory.mktemp("text") / "A.txt"
    frame = pd.DataFrame(values).rename(index="r{}".format, columns="c{}".format)
    frame.to_csv(path, sep=marks[0], decimal=marks[1], index=labelled, header=labelled)
    assert read_array(path).tolist() == values.tolist()
