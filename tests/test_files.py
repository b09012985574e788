import pickle
import warnings

import h5py
import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import io, sparse

from helpers.files import FileError, _contents, _matlab, _numpy, load

CLEAN = "cell,größe µm,rate\nA,1.5,200\nBé,-0.25,\nC,1200.125,7\n"
EXPECTED = {"cell": ["A", "Bé", "C"], "größe µm": [1.5, -0.25, 1200.125], "rate": [200, np.nan, 7]}
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def write_and_load(content, name="data.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return load(tmp_path / name, **options)

    return write_and_load


def assert_table(got, expected):
    assert list(got) == list(expected)
    for name, column in expected.items():
        np.testing.assert_equal(got[name].tolist(), list(column))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        EUROPEAN,
        EUROPEAN.replace("1200", "1.200"),
        EUROPEAN.replace(";", "\t"),
        "sep=;\n" + EUROPEAN,
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", "|"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        CLEAN.encode("utf-32"),
        "# rig 2\n# one, two, three\n" + CLEAN.replace("C,", "# lights off\nC,") + "#end\n",
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        CLEAN.replace("\n", "\n   \n"),
        "\n" + CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace(",", " ,  "),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace(",\n", ",NA\n").replace("-", "−"),
        CLEAN.replace("1200.125", '"1,200.125"'),
        "Recorded on 3 May; rig 2\n" + CLEAN,
        "My cells,,\nsubject,12,\n\n" + CLEAN,
        "Cells, by size, in May\n\n" + CLEAN,
    ],
)
@pytest.mark.filterwarnings("ignore:Read as")
def test_files_as_people_save_them(read, content):
    assert_table(read(content), EXPECTED)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            'rt,note\n1.234,ok\n2.345,"1,2"\n1.100,slow\n',
            {"rt": [1.234, 2.345, 1.1], "note": ["ok", "1,2", "slow"]},
        ),
        ('rt,keys\n1.234,"1,2"\n2.345,\n', {"rt": [1.234, 2.345], "keys": ["1,2", ""]}),
        ('"a" "b"\n"1" 1.5 3\n"2" 2.5 NA\n', {"column 0": [1, 2], "a": [1.5, 2.5], "b": [3, np.nan]}),
        ("a\tb\nu\t1.5\t3\nv\t2.5\t4\n", {"column 0": ["u", "v"], "a": [1.5, 2.5], "b": [3, 4]}),
        ('"a","b"\n"7",1.5,3\n"4",2.5,4\n', {"column 0": [7, 4], "a": [1.5, 2.5], "b": [3, 4]}),
        ('a,"b\n(ms)"\n1,2\n', {"a": [1], "b\n(ms)": [2]}),
        (",a,b\n0,x,y\n1,z,w\n", {"column 0": [0, 1], "a": ["x", "z"], "b": ["y", "w"]}),
        ("#rig,2\n#rate,30\nx,y\n1,2\n", {"x": [1], "y": [2]}),
        (
            "ann,1.5,0.2,3\nbob,2,1,1\n",
            {"column 0": ["ann", "bob"], "column 1": [1.5, 2], "column 2": [0.2, 1], "column 3": [3, 1]},
        ),
        ("rat 1,1.5\nrat 2,2\n", {"column 0": ["rat 1", "rat 2"], "column 1": [1.5, 2]}),
        ("# rig, day\na,b\nx,y\n", {"a": ["x"], "b": ["y"]}),
        ("# side x\nleft 1\nright 2\n", {"side": ["left", "right"], "x": [1, 2]}),
        ("x\n1 1.5\n2 2.5\n", {"column 0": [1, 2], "x": [1.5, 2.5]}),
        (
            "note\tok\na\tTRUE\nb\tTRUE\nc\tFALSE\n1,2\tTRUE\n",
            {"note": ["a", "b", "c", "1,2"], "ok": [1, 1, 0, 1]},
        ),
        ('"x"\n"u",1.5\n"v",2.5\n', {"column 0": ["u", "v"], "x": [1.5, 2.5]}),
        ("#,ion\n1,Na\n2,Na\n", {"#": [1, 2], "ion": ["Na", "Na"]}),
        ("#trial,side\n1,left\n", {"#trial": [1], "side": ["left"]}),
        ('a,b\n"x\n# y",2\nz,3\n', {"a": ["x\n# y", "z"], "b": [2, 3]}),
        ("a,b\n1,2,\n\n3,4,,\n5,6\n\n", {"a": [1, 3, 5], "b": [2, 4, 6]}),
        ("a;b\n1.250;1.200,5\n", {"a": [1250], "b": [1200.5]}),
        ("1.5,NaN,2\n1.2,NaN,3\n", {"column 0": [1.5, 1.2], "column 1": [np.nan] * 2, "column 2": [2, 3]}),
        ("side x\nleft 1\nright NaN\n", {"side": ["left", "right"], "x": [1, np.nan]}),
        ("Title\n\nside x\nleft 1\nright 2\n", {"side": ["left", "right"], "x": [1, 2]}),
        ("sample,Na\na,1.5\nb,2\n", {"sample": ["a", "b"], "Na": [1.5, 2]}),
        (",0\n0,1.5\n1,2.5\n", {"column 0": [0, 1], "0": [1.5, 2.5]}),
        (",0,1\n0,0,1\n1,2,3\n", {"column 0": [0, 1], "0": [0, 2], "1": [1, 3]}),
        ("x,y\nTRUE,1\nfalse,0\nNA,0\n", {"x": [1, 0, np.nan], "y": [1, 0, 0]}),
        ("x,drug\n1,None\n2,NA\n3,TTX\n", {"x": [1, 2, 3], "drug": ["None", "", "TTX"]}),
        ("x,y\n1,2\n\nNA,NA\n3,4\n,\n", {"x": [1, np.nan, 3], "y": [2, np.nan, 4]}),
        ("# rig 2\n# 30 Hz camera\n1 2\n# pause now\n3 4\n", {"column 0": [1, 3], "column 1": [2, 4]}),
        ("colour,x\n#ff0000,1\n#00ff00,2\n", {"colour": ["#ff0000", "#00ff00"], "x": [1, 2]}),
        ("a,b,\n1,2,\n3,4,late\n", {"a": [1, 3], "b": [2, 4], "column 2": ["", "late"]}),
        ('screen,x\n5" wide,1\nnone of them,2\n', {"screen": ['5" wide', "none of them"], "x": [1, 2]}),
        ("ns,x\n9007199254740993,1\n,2\n", {"ns": np.array([9007199254740993, np.nan], object), "x": [1, 2]}),
        (
            "scorer,D,D\nbodyparts,nose,tail\ncoords,x,x\n0,1.5,2\n1,,\n",
            {"frame": [0, 1], "nose_x": [1.5, np.nan], "tail_x": [2, np.nan]},
        ),
        (
            "scorer,D,D\nindividuals,m1,m2\nbodyparts,nose,nose\ncoords,x,x\n0,1.5,2\n",
            {"frame": [0], "m1_nose_x": [1.5], "m2_nose_x": [2]},
        ),
        ('"a" "b"\n\n"1" 1.5 0.2\n"2" 2.5 3\n', {"column 0": [1, 2], "a": [1.5, 2.5], "b": [0.2, 3]}),
        ('"a" "b"\n# day 2\n"u" 1.5 0.2\n', {"column 0": ["u"], "a": [1.5], "b": [0.2]}),
        ("% rig 2\n% t x\n1.5 2\n% pause\n2.5 1\n", {"t": [1.5, 2.5], "x": [2, 1]}),
        ("% correct,rt\n80,0.5\n", {"% correct": [80], "rt": [0.5]}),
        ("colour\nred\n#00ff00\n#12\n", {"colour": ["red", "#00ff00", "#12"]}),
        ('a,b\n"x\n# y\nw",2\n# note\nz,3\n', {"a": ["x\n# y\nw", "z"], "b": [2, 3]}),
        ("1,2\n3,4\n", {"column 0": [1, 3], "column 1": [2, 4]}),
        ("A title\n1;\n3;4\n", {"column 0": [1, 3], "column 1": [np.nan, 4]}),
        ("a,1.5\nb,2\n", {"column 0": ["a", "b"], "column 1": [1.5, 2]}),
        ("1,5;2\n3;4,5\n", {"column 0": [1.5, 3], "column 1": [2, 4.5]}),
        ("# x y\n  1.0   2e3\n 3 4\n", {"x": [1, 3], "y": [2000, 4]}),
        ("x y\n1,5 2,5\n3,5 4,5\n", {"x": [1.5, 3.5], "y": [2.5, 4.5]}),
        (",x\n0,5\n1,6\n", {"column 0": [0, 1], "x": [5, 6]}),
        ('x\n1\n""\n3\n', {"x": [1, np.nan, 3]}),
        ("name\ntrial 1\ntrial 2\n", {"name": ["trial 1", "trial 2"]}),
        ("stimulus,choice\nA,left\nB,left\n", {"stimulus": ["A", "B"], "choice": ["left", "left"]}),
        ("id,code\n007,1_2\n7,1_3\n", {"id": ["007", "7"], "code": ["1_2", "1_3"]}),
        ("ns\n1700000000000000001\n5\n", {"ns": [1700000000000000001, 5]}),
        ('note,x\n"a, b\nc",1\nd,2\n', {"note": ["a, b\nc", "d"], "x": [1, 2]}),
    ],
)
def test_layouts(read, content, expected):
    assert_table(read(content), expected)


@pytest.mark.parametrize(
    ("content", "message", "options", "expected"),
    [
        ("a;b\nx;1,250\n", "decimal=", {"decimal": ","}, {"a": ["x"], "b": [1.25]}),
        ("a;b\nx;1.250\n", "decimal=", {"decimal": ","}, {"a": ["x"], "b": [1250]}),
        ("x\n1,5\n2,5\n", "decimal=','", {"decimal": ","}, {"x": [1.5, 2.5]}),
        ('x\n1,5\n2,5\n""\n', "decimal=','", {"decimal": ","}, {"x": [1.5, 2.5, np.nan]}),
        ("t,v\ns,mV\n1,2\n3,4\n", r"skip=\[2\]", {"skip": [2]}, {"t": [1, 3], "v": [2, 4]}),
        (
            "a,b\n1,2\n3,4x\n5,6\n",
            "line 3 has '4x'",
            {"text": ["b"]},
            {"a": [1, 3, 5], "b": ["2", "4x", "6"]},
        ),
        ("a,b\n1,2\n3,4\n5,6,7\n", "Line 4 has 3 cells", {"skip": [4]}, {"a": [1, 3], "b": [2, 4]}),
        ("t,10\n1,2\n3,4\n", "header=True", {"header": True}, {"t": [1, 3], "10": [2, 4]}),
        ("0,1\n0.5,2.5\n", "header=True", {"header": True}, {"0": [0.5], "1": [2.5]}),
        ("a,b\nx,1\ny,2\nTotal,3\n", r"skip=\[4\]", {"skip": [4]}, {"a": ["x", "y"], "b": [1, 2]}),
        ("2019,2020\n7,3\n5,5\n", "header=True", {"header": True}, {"2019": [7, 5], "2020": [3, 5]}),
        (
            "x,y\n1,2\n,\n3,4\n",
            "Line 3 is blank",
            {"empty_rows": "keep"},
            {"x": [1, np.nan, 3], "y": [2, np.nan, 4]},
        ),
        ("x\ty\n\t\n3\t4\n", "Line 2 is blank", {"empty_rows": "keep"}, {"x": [np.nan, 3], "y": [np.nan, 4]}),
        ("x y\n1 2\n \n3 4\n", "empty_rows=", {"empty_rows": "skip"}, {"x": [1, 3], "y": [2, 4]}),
        ("rt;k\n1.234;1,2\n", "decimal=", {"decimal": ".", "text": "k"}, {"rt": [1.234], "k": ["1,2"]}),
        ("a;b\n0,5;1.500E+03\n", "one mark", {"text": "b"}, {"a": [0.5], "b": ["1.500E+03"]}),
        (",0,90\na,1,2\n", "header=True", {"header": True}, {"column 0": ["a"], "0": [1], "90": [2]}),
        ("rat,0.5\na,1.5\nb,2\n", "header=True", {"header": True}, {"rat": ["a", "b"], "0.5": [1.5, 2]}),
        (
            "ann,1.5\nbob,2\n",
            "header=False",
            {"header": False},
            {"column 0": ["ann", "bob"], "column 1": [1.5, 2]},
        ),
        ("2019,2020\n7,3\n5,9\n", "header=True", {"header": True}, {"2019": [7, 5], "2020": [3, 9]}),
        ("0\n1.5\n0.2\n", "header=True", {"header": True}, {"0": [1.5, 0.2]}),
        ("Title\nt,10\n1,2\n", r"lines \[1\]", {"header": True, "skip": [1]}, {"t": [1], "10": [2]}),
        ("Title\n\nside\nleft\n", r"skip=\[1\]", {"skip": [1]}, {"side": ["left"]}),
        ("unit,0,90\na,1,2\n", "header=True", {"header": True}, {"unit": ["a"], "0": [1], "90": [2]}),
        ("a,b,2019\nc,d,1.5\n", "header=True", {"header": True}, {"a": ["c"], "b": ["d"], "2019": [1.5]}),
        ("0,22.5,45\n3,1,2\n", "header=True", {"header": True}, {"0": [3], "22.5": [1], "45": [2]}),
        (
            "a b\n3 1 2\n7 2 1\n",
            "header=True",
            {"header": True},
            {"column 0": [3, 7], "a": [1, 2], "b": [2, 1]},
        ),
        ("a,b\nx,1\n# y,2\n", "comment or data", {"skip": [3]}, {"a": ["x"], "b": [1]}),
        ("a,b\n1,2\n3\n5,6\n", "Line 3 has 1 cells", {"skip": [3]}, {"a": [1, 5], "b": [2, 6]}),
        ('a,b\n"x,y",2\nz\nw,6\n', "Line 3 has 1 cells", {"skip": [3]}, {"a": ["x,y", "w"], "b": [2, 6]}),
        ("0,5\n1,05\n", "decimal=','", {"decimal": ","}, {"column 0": [0.5, 1.05]}),
        ("0,5\n2\n1,5\n2,5\n", "decimal=','", {"decimal": ","}, {"column 0": [0.5, 2, 1.5, 2.5]}),
        ("1,5E-3\n2,5E-3\n", "decimal=','", {"decimal": ","}, {"column 0": [0.0015, 0.0025]}),
        ("1,5\n2,07\n", "delimiter=','", {"delimiter": ","}, {"column 0": [1, 2], "column 1": ["5", "07"]}),
        ("a\tb\n\n1\t1.5\t0.2\n", "header=True", {"header": True}, {"column 0": [1], "a": [1.5], "b": [0.2]}),
        ("side\nleft\n#lights off\nright\n", "comment or data", {"skip": [3]}, {"side": ["left", "right"]}),
        ("x\n\n1.5\n2\n", "Line 2 is blank", {"empty_rows": "keep"}, {"x": [np.nan, 1.5, 2]}),
        ("x\n1\n\n3\n", "Line 3 is blank", {"skip": [3]}, {"x": [1, 3]}),
    ],
)
def test_a_doubtful_file_says_what_to_pass(read, content, message, options, expected):
    with pytest.raises(ValueError, match=message):
        read(content)
    assert_table(read(content, **options), expected)


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "a.csv", "empty"),
        ("a,b\n", "a.csv", "no rows"),
        ("a,a\n1,2\n", "a.csv", "Two columns"),
        ('a,b\n1,2\n3,4\n"5,6\n7,8\n', "a.csv", "Line 4.*quotation"),
        ('a,b\n"x,1\ny,2\n"z,3\nw,4\n', "a.csv", "Line 2.*quotation"),
        ('a,b\n1.5,1\n"1,2",2\n', "a.csv", "one mark"),
        ("anything", "a.nwb", "load_spikes"),
        ("a;b\n1.5;2,5\n", "a.csv", "one mark"),
        ("# Created by Octave 9\n# name: x\n", "a.mat", "save -v7"),
        ("not really", "a.mat", "cannot be read"),
        ("not really", "a.xlsx", "cannot be read"),
        ("not really", "a.npz", "cannot be read"),
        (b"\x89PNG\0\0\0", "a.png", "not text"),
    ],
)
def test_refusals(read, content, name, message):
    with pytest.raises(ValueError, match=f"{name}.*{message}"):
        read(content, name)


@given(
    st.lists(st.tuples(st.floats(), st.integers(-(2**40), 2**40)), min_size=1),
    st.sampled_from([",.", ";,", "\t,"]),
)
def test_what_pandas_writes_comes_back_exactly(tmp_path_factory, rows, marks):
    path, frame = (
        tmp_path_factory.mktemp("csv") / "t.csv",
        pd.DataFrame([*rows, (0.5, 1)], columns=["a", "b"]),
    )
    frame.to_csv(path, sep=marks[0], decimal=marks[1], index=False)
    assert_table(load(path), frame.to_dict("list"))


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["go", "a, b", 'say "hi"', "two\nlines", "µ", "a;b", ""]),
            st.sampled_from([1.234, -2.0, np.nan]),
        ),
        max_size=30,
    ),
    st.sampled_from(",;\t"),
    st.sampled_from(["\n", "\r\n"]),
)
def test_text_and_blanks_keep_their_rows(tmp_path_factory, rows, delimiter, ending):
    path = tmp_path_factory.mktemp("csv") / "t.csv"
    frame = pd.DataFrame([("stop", 0.5), *rows, ("stop", 0.5)], columns=["note", "x"])
    frame.to_csv(path, sep=delimiter, index=False, lineterminator=ending)
    table = load(path, empty_rows="keep")
    assert_table(table, frame.to_dict("list"))
    assert np.diff(table.rows).tolist() == [1 + note.count("\n") for note in frame["note"][:-1]]


@pytest.mark.parametrize(
    ("last", "expected"),
    [
        ("1,5;2;", None),
        ("1.000;2;", "decimal="),
        ("1;2;;4", "Line 2002 has 4"),
        ("1;2", "Line 2002 has 2"),
        ("1x;2;", "line 2002"),
    ],
)
def test_what_comes_far_below_the_first_rows_is_still_seen(read, last, expected):
    content = "a;b;note\n" + "1;2;\n" * 1001 + "1;2;late\n" + "1;2;\n" * 998 + last
    if expected is None:
        table = read(content)
        assert table["a"][-1] == 1.5 and table["b"].sum() == 4002 and table["note"][1001] == "late"
    else:
        with pytest.raises(FileError, match=expected):
            read(content)


def test_a_wide_table(tmp_path):
    values = np.random.default_rng(0).random((5, 6000))
    np.savetxt(tmp_path / "t.csv", values, delimiter=",")
    assert (np.transpose(list(load(tmp_path / "t.csv").values())) == values).all()


@pytest.mark.parametrize(
    ("word", "encoding"),
    [
        ("мышь", "cp1251"),
        ("mały", "cp1250"),
        ("größe", "mac_roman"),
        ("刺激", "shift_jis"),
        ("刺激", "gbk"),
    ],
)
def test_other_alphabets_are_never_garbled_without_a_word(read, word, encoding):
    content = f"name,x\n{word},1\n".encode(encoding)
    with warnings.catch_warnings(action="error"), pytest.raises((FileError, UserWarning), match="encoding="):
        read(content)
    assert read(content, encoding=encoding)["name"].tolist() == [word]


@pytest.mark.parametrize(("word", "encoding"), [("µ", "utf-16-le"), ("ť", "cp1250"), ("нейрон", "cp1251")])
def test_text_that_cannot_be_decoded_asks_for_its_encoding(read, word, encoding):
    content = f"name,x\n{word},1\n".encode(encoding)
    with pytest.raises(FileError, match=f"'{encoding}'"):
        read(content)
    assert read(content, encoding=encoding)["name"].tolist() == [word]


@given(st.text(st.characters(min_codepoint=0xA1, categories=["L", "S", "P"]), min_size=1, max_size=8))
def test_utf8_is_never_taken_for_another_encoding(tmp_path_factory, word):
    path = tmp_path_factory.mktemp("csv") / "t.csv"
    path.write_bytes(f"name,x\n{word},1\n".encode())
    assert load(path)["name"].tolist() == [word]


def test_options(read):
    with pytest.raises(FileError, match=r"list of line numbers"):
        read("title\na,b\n1.5,2\n", skip=1)
    assert read("a,b\nDA,1.50\nNA,2\n", text=["a", "b"])["a"].tolist() == ["DA", "NA"]
    assert read('"a" "b"\n"1" 1.5 3\n"2" 2.5 4\n', header=True)["a"].tolist() == [1.5, 2.5]


def test_the_result_is_a_dict_of_writable_arrays_that_knows_its_rows(read):
    table = pickle.loads(pickle.dumps(original := read("Title\n\na,b\n1.5,x\n\n# note\n2,y\n")))
    assert isinstance(table, dict) and table.rows.tolist() == [4, 7]
    assert all(column.flags.writeable for column in original.values())
    with pytest.raises(KeyError, match=r"\['a', 'b'\]"):
        table["c"]


def test_a_workbooks_numbers_never_pass_through_text(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
    for row in (["rt", "keys", "ok"], [1.234, "1,2", True], [2.345, "3,4", False], [3.456, 1, True]):
        book.active.append(row)
    book.active["Z1048576"].number_format = "0.00"  # formatting alone does not make a sheet large
    book.save(path)
    assert_table(load(path), {"rt": [1.234, 2.345, 3.456], "keys": ["1,2", "3,4", "1"], "ok": [1, 0, 1]})
    assert load(path, decimal=",")["rt"].tolist() == [1.234, 2.345, 3.456]


def test_a_lost_frame_in_a_workbook(tmp_path):
    pd.DataFrame({"x": [1, np.nan, 3], "y": [2, np.nan, 4]}).to_excel(
        path := tmp_path / "t.xlsx", index=False
    )
    with pytest.raises(FileError, match="Line 3 is blank"):
        load(path)
    assert_table(load(path, empty_rows="keep"), {"x": [1, np.nan, 3], "y": [2, np.nan, 4]})


def test_workbooks(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
    for row in (
        [None, "My cells"],
        [],
        [None, *EXPECTED],
        [None, "A", 1.5, 200],
        [None, "Bé", -0.25],
        [None, "C", 1200.125, 7],
    ):
        book.active.append(row)
    book.create_sheet("blank")
    book.save(path)
    assert_table(load(path), EXPECTED)
    book["blank"]["A1"] = 1
    book.save(path)
    with pytest.raises(ValueError, match="sheet='Sheet'"):
        load(path)
    assert_table(load(path, sheet="Sheet"), EXPECTED)
    book["blank"]["XFD1000000"] = 1
    book.save(path)
    with pytest.raises(ValueError, match="limit"):
        load(path)


def test_matlab_files(tmp_path):
    trains = np.array([np.array([0.1, 0.2]), np.array([0.3])], dtype=object)
    variables = {
        "R": np.array([[200], [3]], "u1"),
        "s": {"gain": np.int8(100)},
        "trains": trains,
        "m": sparse.eye(2),
    }
    io.savemat(tmp_path / "old.mat", variables)
    data = load(tmp_path / "old.mat")
    assert (data["R"] ** 2).tolist() == [40_000, 9] and data["s.gain"] * 2 == 200
    assert [train.tolist() for train in data["trains"]] == [[0.1, 0.2], [0.3]] and (
        data["m"] == np.eye(2)
    ).all()

    with h5py.File(tmp_path / "new.mat", "w", userblock_size=512) as file:
        file["x"] = np.array([[200, 1, 2], [3, 4, 5]], "u1")  # MATLAB stores the transpose
        file["x"].attrs["MATLAB_class"] = np.bytes_("double")
    with (tmp_path / "new.mat").open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")
    assert (load(tmp_path / "new.mat")["x"] * 2).tolist() == [[400, 6], [2, 8], [4, 10]]


def test_numpy_files_are_widened_and_never_unpickled(tmp_path):
    np.save(tmp_path / "counts.npy", np.array([200], "u1"))
    assert load(tmp_path / "counts.npy")["counts"] ** 2 == 40_000
    np.savez(tmp_path / "objects.npz", a=np.array([{}]))
    with pytest.raises(ValueError, match="pickled"):
        load(tmp_path / "objects.npz")


def test_limits(tmp_path, read, monkeypatch):
    monkeypatch.setattr(_numpy, "MAX_VALUES", 10)
    monkeypatch.setattr(_matlab, "MAX_VALUES", 10)
    monkeypatch.setattr(_contents, "MAX_CELLS", 10)
    np.savez_compressed(tmp_path / "a.npz", a=np.zeros(11))
    io.savemat(tmp_path / "a.mat", {"a": np.zeros(11)}, do_compression=True)
    for attempt in (
        lambda: load(tmp_path / "a.npz"),
        lambda: load(tmp_path / "a.mat"),
        lambda: read("1,2\n" * 6),
    ):
        with pytest.raises(ValueError, match="limit"):
            attempt()
    with pytest.raises(ValueError, match="does not exist"):
        load(tmp_path / "absent.csv")


@pytest.mark.parametrize("mark", [",", "\t", " "])
@pytest.mark.parametrize("code", ["007", '"007"'])
def test_a_code_far_down_keeps_its_zeros(read, mark, code):
    rows = [("box", "n", "rat"), *(("01", str(i), "7") for i in range(300)), ("02", "300", code)]
    table = read("\n".join(map(mark.join, rows)))
    assert_table(table, {"box": ["01"] * 300 + ["02"], "n": range(301), "rat": ["7"] * 300 + ["007"]})


def test_rows_keep_their_lines_around_comments_and_skipped_lines(read):
    table = read("t,x\r\n1,2.5\r\n# pause\r\n2,oops\r\n3,4.5\r\n# end", skip=[4])
    assert_table(table, {"t": [1, 3], "x": [2.5, 4.5]})
    assert table.rows.tolist() == [2, 5]


def test_a_large_table_of_distinct_words_keeps_every_cell(tmp_path, rng):
    n = 150_000  # past 5 MB, where pandas is given the file itself
    names = [f"trial {i}" for i in range(n - 3)] + ["trial 7 ", "NA ", "7"]
    values, sides = rng.normal(size=n), rng.choice(["left", "right", ""], n)
    rows = (f"{name},{value!r},{side}" for name, value, side in zip(names, values.tolist(), sides))
    (path := tmp_path / "large.csv").write_text("\n".join(["name,value,side", *rows]))
    table = load(path)
    assert path.stat().st_size > 5 * 2**20
    assert table["name"].tolist() == names[:-3] + ["trial 7", "", "7"]
    assert np.array_equal(table["value"], values) and np.array_equal(table["side"], sides)
