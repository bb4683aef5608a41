import contextlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from somviewer import InputError
from somviewer.core.data.columns import Column
from somviewer.core.data.expressions.conditions import rows_found, rows_where
from somviewer.core.data.expressions.formulas import Formula

NAN = np.nan
TIMES = ["2023-12-31T23:00", "2024-03-01", "2024-03-31T12:30", "2024-04-01", "NaT", "2025-01-06"]
TABLE = [
    Column.of(
        "country", ["China", "India", "Bosnia and Herzegovina", "Congo, Dem. Rep.", "Korea (South)", ""], "label"
    ),
    Column.of("note", ["not known", "OR", "R&D", "Cote d'Ivoire", "a > b", "india"], "label"),
    Column.of("year", [1990, 2000, 2005, 2010, 2020, 2020], "label"),
    Column.of("time", np.array(TIMES, "M8[us]"), "time"),
    Column.of("gdp", [10, 20, NAN, 0, 2.5, -4]),
    Column.of("pop", [2, 4, 1, 0, 1, 2]),
    Column.of("gdp per head ($)", [1, 2, 3, 4, 5, 6]),
    Column.of("pop-density", np.array([0.1, 0.2, 0.3, 0.4, 0.5, 0.073], np.float32)),
    Column.of("850", [6, 5, 4, 3, 2, 1]),
    Column.of("not paid", [0, 1, 0, 1, 0, 1]),
]
CONDITIONS = {
    "country = China or country = India": [0, 1],
    "COUNTRY == china OR year>2010": [0, 4, 5],
    "year > 1990 and year < 2010 or pop = 0": [1, 2, 3],
    "year > 1990 & (year < 2005 | pop = 0)": [1, 3],
    "not (country = China or gdp > 15)": [3, 4],
    "not gdp > 5": [3, 4, 5],
    "gdp > 5 or pop = 1": [0, 1, 2, 4],
    "not (gdp > 5 and pop = 2)": [1, 2, 3, 4, 5],
    "country != China": [1, 2, 3, 4],
    "country = Bosnia and Herzegovina and year > 0": [2],
    "(country = Korea (South))": [4],
    "country in (Congo, Dem. Rep., India)": [1, 3],
    "country not in ('China', \"India\")": [2, 3, 4],
    "note = OR or note = R&D or note = Cote d'Ivoire": [1, 2, 3],
    "country = 'Peru'": [],
    "country < D": [0, 2, 3],
    "country contains IN": [0, 1, 2],
    "country > note": [4],
    "country is missing or gdp is missing or time is missing": [2, 4, 5],
    "gdp / pop is not missing": [0, 1, 4, 5],
    "year in (1990,2010)": [0, 3],
    "gdp in (2,5; 10)": [0, 4],
    "year between 2000 and 2010 and pop > 0": [1, 2],
    "2000 <= year < 2010": [1, 2],
    "gdp = 2,5": [4],
    "gdp = -4": [5],
    "gdp < 1,000,000 and gdp < 1.000,5 and gdp < inf and gdp >= 1e1": [0, 1],
    "gdp per head ($) >= 5": [4, 5],
    '"gdp per head ($)" > [pop] + 3': [3, 4, 5],
    "gdp_per_head_($) = `pop`": [],
    "pop-density = 0.1 or pop-density = 7.3%": [0, 5],
    "pop - pop-density > 3": [1],
    "850 > 4": [0, 1],
    "year > 850": [0, 1, 2, 3, 4, 5],
    "not paid = 1": [1, 3, 5],
    "not not paid = 1": [0, 2, 4],
    "time = 2024": [1, 2, 3],
    "time = 2024-03": [1, 2],
    "time <= 31.3.2024": [0, 1, 2],
    "time > 2024-03-31 9:00": [2, 3, 5],
    "2024-03-31 < time": [3, 5],
    "time between 2024-03-01 and 2024/03/31": [1, 2],
    "month(time) in (12, 1, 2)": [0, 5],
}


def picked(mask):
    return np.flatnonzero(mask).tolist()


@pytest.mark.parametrize("condition", CONDITIONS)
def test_a_condition_picks_its_rows_and_means_the_same_as_a_search_and_as_a_stored_formula(condition):
    assert picked(rows_where(TABLE, condition)) == CONDITIONS[condition]
    assert picked(rows_found(TABLE, condition)) == CONDITIONS[condition]
    assert picked(Formula.read(condition, TABLE).values(TABLE) == 1) == CONDITIONS[condition]


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("contry = China", "Did you mean 'country'"),
        ("country = Chnia", "Did you mean 'China'"),
        ("country = China or", "text ends"),
        ("(year > 3", r"'\)'"),
        ("year > 3)", r"not '\)'"),
        ("year >", "a value"),
        ("year > 3 4", "not '4'"),
        ("year > lots", "with a number"),
        ("year > 1,000", "1000 or 1.000"),
        ("year > 1.2.3", "not a number"),
        ("year in (1,5, 2)", "one number or two"),
        ("time > 03/04/2024", "with a date"),
        ("time > 2024-02-30", "with a date"),
        ("gdp is lost", "'missing'"),
        ("country * 2 > 1", "holds text"),
        ("lg(gdp) > 1", "Did you mean 'log'"),
        ("mod(gdp) > 1", "takes 2 values"),
        ("__import__('os').getcwd() = 1", "No function"),
        ("(" * 2000 + "year > 1" + ")" * 2000, "too deeply"),
    ],
    ids=lambda text: text[:24],
)
@pytest.mark.parametrize("read", [rows_where, rows_found])
def test_what_cannot_be_read_is_refused_with_its_cause(read, condition, message):
    with pytest.raises(InputError, match=message):
        read(TABLE, condition)


@pytest.mark.parametrize("condition", ["", "gdp", "China", "gdp and year > 3", "coun = China", "country != Chnia"])
def test_a_condition_for_training_takes_none_of_the_liberties_of_a_search(condition):
    with pytest.raises(InputError):
        rows_where(TABLE, condition)


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("india", [1, 5]),
        ("chi or kor", [0, 4]),
        ("(chi or india) and ye > 1990", [1, 5]),
        ("not india and not (china or congo)", [2, 4]),
        ("not known", [0]),
        ("Korea (South)", [4]),
        ("Korea (South) or china", [0, 4]),
        ("Bosnia and Herzegovina", [2]),
        ("a > b", [4]),
        ("r&d", [2]),
        ('"or" and 2', [1]),
        ("2020 or 1", [0, 4, 5]),
        ("gdp per > 5", [5]),
        ("(gdp + pop) / 2 > 10", [1]),
        ("coun != Peru", [0, 1, 2, 3, 4]),
        ("year", []),
        ("made in Peru", []),
    ],
)
def test_a_search_also_takes_texts_row_numbers_and_the_start_of_a_name(query, rows):
    assert picked(rows_found(TABLE, query)) == rows


def test_a_computed_column_is_made_only_when_named_and_gives_way_to_the_tables_own():
    computed = {"QE": lambda: Column.of("QE", [0, 0, 9, 0, 0, 0]), "Pop": pytest.fail, "Path": pytest.fail}
    assert picked(rows_found(TABLE, "qe > 1 or Pop = 4", computed)) == [1, 2]
    assert picked(rows_where(TABLE, "row <= 2")) == [0, 1]


@pytest.mark.parametrize(
    ("typed", "values"),
    [
        ("gdp / pop", [5, 5, NAN, NAN, 2.5, -2]),
        ("1 / pop", [0.5, 0.25, 1, NAN, 1, 0.5]),
        ("sqrt(gdp) ^ 2", [10, 20, NAN, 0, 2.5, NAN]),
        ("gdp ** 0", [1, 1, NAN, 1, 1, 1]),
        ("-pop^2 + 2^-1 * 2 - 1 - 1", [-5, -17, -2, -1, -2, -5]),
        ("pop / 2 / 2 * 0,5", [0.25, 0.5, 0.125, 0, 0.125, 0.25]),
        ("round(gdp) + max(pop; 1,5)", [12, 24, NAN, 1.5, 4.5, -2]),
        ("if(country = China, pop, -1)", [2, -1, -1, -1, -1, NAN]),
        ("`850` * 850.0 / 850.0", [6, 5, 4, 3, 2, 1]),
        ("floor(time - 2024-03-01)", [-61, 0, 30, 31, NAN, 311]),
        ("year(time) + day(time) / 100", [2023.31, 2024.01, 2024.31, 2024.01, NAN, 2025.06]),
        ("weekday(time) * 100 + hour(time)", [723, 500, 712, 100, NAN, 100]),
        (" + ".join(["pop"] * 1500), [3000, 6000, 1500, 0, 1500, 3000]),
    ],
    ids=lambda each: str(each)[:24],
)
def test_formulas(typed, values):
    np.testing.assert_allclose(Formula.read(typed, TABLE).values(TABLE), values)


@pytest.mark.parametrize(("typed", "message"), [("850 / pop", "both"), ("1 + 2", "no column"), ("time + 1", "dates")])
def test_a_formula_that_would_mislead_is_refused(typed, message):
    with pytest.raises(InputError, match=message):
        Formula.read(typed, TABLE).values(TABLE)


def test_a_stored_formula_means_the_same_in_a_table_with_other_columns():
    formula = Formula.read("GDP-pop + gdp per head ($) * (country = china)", TABLE)
    assert formula.text == 'gdp-pop + `gdp per head ($)` * (country = "china")'
    assert formula.sources == ("gdp", "pop", "gdp per head ($)", "country")
    wider = [Column.of("gdp-pop", np.zeros(6)), Column.of("china", list("abcdef")), *TABLE]
    np.testing.assert_array_equal(formula.values(wider), formula.values(TABLE))
    assert formula.renamed({"pop": "a`b", "gdp": "or"}).sources[:2] == ("or", "a`b")


ARITHMETIC = st.recursive(
    st.sampled_from(["a", "b", "2.0", "0.5"]),
    lambda inner: st.tuples(inner, st.sampled_from("+-*"), inner).map(" ".join) | inner.map("-({})".format),
)


@settings(derandomize=True, deadline=None)
@given(ARITHMETIC)
def test_arithmetic_binds_as_in_python(text):
    cells = {"a": np.array([1.5, -2]), "b": np.array([3, 0.25])}
    columns = [Column(name, values) for name, values in cells.items()]
    np.testing.assert_allclose(Formula(f"0 * a + {text}").values(columns), eval(text, cells))


PIECES = [*"()`\"',;=<-*^ ", "gdp", "country", "time", "China", "850", "2,5", "2024-03-01", "if(", "year(", "1e999"]
PIECES += [" and ", " or ", "not ", " in ", " is ", "missing", " between ", " contains ", "inf", "%"]


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=9).map("".join))
def test_any_text_gives_rows_or_an_input_error(text):
    for read in (rows_where, rows_found, lambda table, text: Formula.read(text, table).values(table)):
        with contextlib.suppress(InputError):
            assert read(TABLE, text).shape == (6,)


def test_true_and_false_are_1_and_0():
    table = [Column.of("paid", [True, False, None])]
    assert rows_where(table, "paid = TRUE").tolist() == [True, False, False]
    assert Formula.read("if(paid = false, 5, 7)", table).values(table)[:2].tolist() == [7, 5]
