import pytest

from challenges.problem_package import statement
from challenges.problem_package.latex import Latex, mathml
from challenges.problem_package.package import Package
from formats.programs.pages import safe_html
from sandboxing.files import write_tree
from scoring.plugin import SettingsError
from tests.support.programs import ACCEPTS, CURRENT, doubling


def published(tmp_path, changes):
    files = statement.files_of(Package.read(write_tree(tmp_path / "p", doubling(changes).items())))
    return statement.Statement.model_validate_json(files.pop(statement.INDEX)), files


@pytest.mark.parametrize(
    ("source", "html"),
    [
        (r"A \textbf{b} {\it c} d\% % gone", "<p>A <strong>b</strong> <em>c</em> d%</p>"),
        ("``a'' -- b\\ldots\n\nc < d", "<p>\u201ca\u201d \u2013 b\u2026</p>\n<p>c &lt; d</p>"),
        (r"\begin{Input}x\end{Input}", "<h2>Input</h2>\n<p>x</p>"),
        (r"\begin{enumerate}\item a \item b\end{enumerate}", "<ol><li><p>a</p></li><li><p>b</p></li></ol>"),
        (
            r"\begin{tabular}{|l|r|}\hline a&b\\\hline\end{tabular}",
            "<table><tr><td>a</td><td>b</td></tr></table>",
        ),
        ("\\begin{verbatim}\n50% <{\\end{verbatim}", "<pre>50% &lt;{</pre>"),
        (r"\constant{top} \unknown{kept}", "<p>9 kept</p>"),
        ("a \\begin{comment}\nx\n\\end{comment}\\iffalse y\\else b\\fi", "<p>a  b</p>"),
        ("% \\input{gone} \\iffalse\n\\input{more} \\verb|5%|", "<p>more text <code>5%</code></p>"),
        (r"\newcommand{\n}{7}\def\twice#1{#1#1}\twice{\n} \name", "<p>77</p>"),
        (r"\ref{b}\begin{figure}\end{figure}\begin{figure}\label{b}\end{figure}", "<p>2</p>"),
        (
            r"\begin{tabular}{ll}\multicolumn{2}{c}{a}\end{tabular}",
            '<table><tr><td colspan="2">a</td></tr></table>',
        ),
        (r"\illustration{0.3}{map}{A map}", "<p>[map: A map]</p>"),
    ],
)
def test_latex(source, html):
    assert (
        Latex(source, {"top": 9}, lambda name, caption: f"[{name}: {caption}]", "{} text".format).html == html
    )


@pytest.mark.parametrize(
    "source", [r"\textbf", r"\begin{itemize}", "$x^", "}", r"\href{a}", r"$\frac$", r"\illustration"]
)
def test_broken_latex_keeps_the_text_before_it(source):
    assert "Start" in Latex(f"Start {source}", {}, lambda name, caption: "", str).html


def test_only_the_statement_its_pictures_samples_and_attachments_are_public(tmp_path):
    text = "$n \\le {{top}}$ ![](map.png) ![](../data/secret/1.png) "
    text += "<script>alert(1)</script><img src=x onerror=a()>"
    shown, files = published(
        tmp_path,
        {
            "problem.yaml": f"{CURRENT}constants: {{top: 500}}\ncredits: The jury <jury@example.org>",
            "statement/problem.en.md": text,
            "statement/problem.de.md": "Nein",
            "statement/map.png": "",
            "statement/spoiler.png": "",
            "data/secret/1.png": "",
            "data/sample/1.out": "two\n",
            "attachments/tool.py": "",
        },
    )
    assert set(files) == {
        "statement/map.png",
        "attachments/tool.py",
        "data/sample/1.in",
        "data/sample/1.ans",
        "problem.yaml",
    }
    assert (shown.samples[0].output, shown.credit) == ("two\n", "By The jury.")
    html = safe_html(shown.html)
    assert "<mn>500</mn>" in html
    assert 'src="statement/map.png"' in html
    assert not any(each in html for each in ("script", "onerror", "secret"))


def test_an_interactive_sample_shows_its_dialogue_and_not_its_files(tmp_path):
    changes = {"problem.yaml": f"{CURRENT}type: interactive", "output_validator/v.py": ACCEPTS}
    shown, files = published(tmp_path, changes | {"data/sample/2.interaction": ">1\n<2\n"})
    assert (shown.samples, list(files)) == (
        [statement.Sample(interaction=">1\n<2\n")],
        ["data/sample/2.interaction"],
    )


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (r"\input{../data/secret/tricky.ans}", "which is not in its folder"),
        (r"\input{problem.en}", "repeats itself"),
        (r"\def\a{\a\a\a\a\a\a\a\a}\a", "repeats itself"),
    ],
)
def test_latex_reads_no_secret_and_ends(tmp_path, source, message):
    with pytest.raises(SettingsError, match=message):
        published(tmp_path, {"statement/problem.en.md": None, "statement/problem.en.tex": source})


def test_a_formula_inside_text_inside_a_formula():
    assert "$" not in mathml(r"\text{if $x>0$}")
