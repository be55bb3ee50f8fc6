import json
import re
import runpy
from pathlib import Path

import pytest

from grnbridge.compat import energy
from grnbridge.r.migration import replay

EXAMPLES = Path(__file__).parents[2] / "examples" / "migration"
NEEDS = {"pc_network": "pcalg", "dag_study": "pcalg", "minet_comparison": "minet"}


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    """Run a script beside simulated data; an R script under migrate. Returns its report and printed lines."""
    from grnbridge.cli.simulation import simulate

    monkeypatch.chdir(tmp_path)
    simulate(n_genes=15, n_samples=80, model="structural")

    def go(script, **options):
        if isinstance(script, str):
            Path("my script.R").write_text(script)
            script = Path("my script.R")
        capfd.readouterr()
        report = replay.shadow_run(script, **options) if script.suffix == ".R" else runpy.run_path(str(script))
        return report, [line.rstrip() for line in capfd.readouterr().out.splitlines()]

    return go


@pytest.mark.parametrize("name", [script.stem for script in sorted(EXAMPLES.glob("*.R"))])
def test_a_twin_prints_what_r_printed(run, name):
    assert run(EXAMPLES / f"{name}.py")[1] == (EXAMPLES / f"{name}.out").read_text().splitlines()


@pytest.mark.parametrize("name", [script.stem for script in sorted(EXAMPLES.glob("*.R"))])
def test_migrate_agrees_on_an_example(r, run, name):
    if name in NEEDS and not r.package_version(NEEDS[name]):
        pytest.skip(f"Debian has no {NEEDS[name]}; the twin is checked against R's stored output")
    report, printed = run(EXAMPLES / f"{name}.R")
    assert {site.status for site in report.sites} == {"agrees"}
    assert report.agrees
    assert printed == (EXAMPLES / f"{name}.out").read_text().splitlines()


def test_a_loop_is_one_site_with_its_all_pairs_call(r, run):
    report, _ = run(EXAMPLES / "dcov_pairs.R", max_replays=4)
    site = report.sites[0]
    assert (site.line, site.calls, site.replayed) == (7, 15, 4)
    assert site.python == "energy.dcor(x=x.iloc[:, i - 1], y=x.iloc[:, j - 1])"
    assert site.all_pairs == "gb.association(x, 'dcor')"
    assert "import grnbridge as gb\nfrom grnbridge.compat import energy\n" in str(report)


def test_a_wrong_result_is_reported(r, run, monkeypatch):
    monkeypatch.setitem(replay.FUNCTIONS, "energy::dcor", lambda x, y: energy.dcor(x, y) + 1e-6)
    report, _ = run(EXAMPLES / "dcov_pairs.R")
    assert [site.status for site in report.sites] == ["differs", "agrees"]
    assert not report.agrees
    wrong = report.sites[0]
    assert (wrong.python, wrong.all_pairs) == (None, None)
    assert wrong.differences[0].startswith("value: R 0.")


def test_a_difference_names_its_edges_and_known_cause(r, run, monkeypatch):
    def off_in_one_edge(m):
        result = m.copy()
        result.loc["a", "c"] = result.loc["c", "a"] = 0.5
        return result

    monkeypatch.setitem(replay.FUNCTIONS, "corpcor::cor2pcor", off_in_one_edge)
    report, _ = run("""m <- diag(3); dimnames(m) <- list(letters[1:3], letters[1:3]); p <- corpcor::cor2pcor(m)
    d <- energy::dcor(1:9 * 1e-20, (1:9)^2 * 1e-20)""")
    assert re.fullmatch(r"value: 1 edge: a -- c \(R -?0, Python 0.5\)", report.sites[0].differences[0])
    assert "small units" in report.sites[1].known_causes[0]


def test_subscripts_are_proven_or_left_to_translate(r, run):
    report, _ = run("""library(energy); set.seed(1)
    x <- matrix(rexp(120), 30, dimnames = list(NULL, letters[1:4])); df <- as.data.frame(x); out <- -1; k <- 4
    d <- dcor(x[x[, 1] > 0.5, out], df[x[, 1] > 0.5, "b"])
    d <- dcor(x[, 2:k - 1], df[2:3])
    d <- dcor(x[, c(TRUE, FALSE)], rev(df$a))
    for (j in c(1, -1)) d <- dcor(x[, j], df[["a"]])
    sqrt <- function(v) v + 1; d <- dcor(sqrt(x), rnorm(30))
    for (a in 1:2) for (b in 3:4) d <- minerva::mine(x[, a], x[, b])$MAS
    for (a in 1:2) for (b in 3:4) d <- dcor(x[, a], x[, b], index = 0.5)""")
    assert {site.status for site in report.sites} == {"agrees"}
    assert [list(site.left_to_translate) for site in report.sites] == [[], [], ["x", "y"], ["x"], ["x", "y"], [], []]
    assert report.sites[1].python == "energy.dcor(x=x.iloc[:, np.arange(2, k + 1) - 1 - 1], y=df.iloc[:, 1:3])"
    assert [site.all_pairs for site in report.sites[-2:]] == ["gb.association(x, 'mic', statistic='mas')", None]


def test_the_usual_loops_get_their_one_call(r, run):
    report, _ = run("""library(energy); set.seed(1); x <- matrix(rexp(80), 4); df <- as.data.frame(t(x))
    for (i in 1:3) for (j in (i + 1):4) { a <- x[i, ]; b <- x[j, ]; d <- bcdcor(a, b) }
    d <- outer(1:4, 1:4, Vectorize(function(i, j) dcor(df[[i]], df[[j]])))
    d <- combn(4, 2, function(k) minerva::mine_stat(x[k[1], ], x[k[2], ], alpha = 0.7, measure = "tic"))""")
    assert report.sites[0].all_pairs in ("gb.association(x.T, 'bcdcor')", "gb.association(df, 'bcdcor')")
    assert [site.all_pairs for site in report.sites[1:]] == [
        "gb.association(df, 'dcor')",
        "gb.association(x.T, 'mic', statistic='tic', exponent=0.7)",
    ]


def test_the_scripts_text_is_never_run_as_python(r, run):
    report, _ = run("""text <- "open('made', 'w')"; `open('made', 'w')` <- np <- c(1, 4, 2, 8)
    l <- setNames(list(np, np), c(text, "'] + [open('made', 'w')] + ['")); open <- function(...) np
    d <- energy::dcor(`open('made', 'w')`, l$`open('made', 'w')`)
    d <- energy::dcor(l[["'] + [open('made', 'w')] + ['"]], log(np))
    d <- energy::dcor(open("made", "w"), np)""")
    assert not Path("made").exists()
    assert [list(site.left_to_translate) for site in report.sites] == [[], [], ["x"]]
    assert report.sites[1].python.endswith("y=np.log(np_))")


def test_calls_inside_a_package_are_not_the_users(r, run):
    report, _ = run("""library(corpcor); inner <- function() cor2pcor(diag(2))
    environment(inner) <- asNamespace("stats"); p <- inner()
    p <- lapply(list(diag(2)), cor2pcor)""")
    assert [(site.line, site.python) for site in report.sites] == [(3, "corpcor.cor2pcor(m=...)")]


def test_other_packages_get_our_nearest_method(r, run):
    report, _ = run("""if (FALSE) { library(bnlearn); hc(x); GENIE3::GENIE3(x); WGCNA::adjacency(x)
    parmigene::aracne.a(x); other::hc(x) }""")
    methods = [re.search('"(.*)"', site.obstacle)[1] for site in report.sites]
    assert methods == ["hill_climb", "consensus", "relevance", "aracne"]
    assert "Nothing to replace" in str(run("x <- 1")[0])


def test_what_cannot_be_replaced_is_listed_and_the_script_is_undisturbed(r, run):
    script = """rm(list = ls()); library(corpcor)
    m <- cov.shrink(ver = FALSE, matrix(rnorm(40), 10), 0.5)
    cat(commandArgs(TRUE), length(ls()), length(sm2vec(m)), "\\n")
    v <- parallel::mclapply(1:4, function(k) minerva::mine_stat(runif(9), 1:9, p = k), mc.cores = 2)
    d <- energy::dcor(dist(m), factor(c("a", "b", "a", "c")))
    quit(status = 3)"""
    report, printed = run(script, arguments=["a b", "$(c)"])
    assert printed == ["a b $(c) 1 6"]
    assert [(site.line, site.calls, site.status) for site in report.sites] == [
        (2, 1, "agrees"),
        (3, 1, "cannot replace"),
        (4, 4, "cannot replace"),
        (5, 1, "agrees"),
    ]
    assert "lambda_=0.5, verbose=False" in report.sites[0].python
    assert "argument p=" in report.sites[2].obstacle
    assert (report.exit_code, report.agrees) == (3, False)


def test_the_scripts_own_independence_test_is_replayed(r, run):
    if not r.package_version("pcalg"):
        pytest.skip("Debian has no pcalg")
    script = """library(pcalg); power <- 2; raised <- function(p) p^power
    mine <- function(x, y, S, data) raised(gaussCItest(x, y, S, list(C = cor(data), n = nrow(data))))
    fit <- skeleton(matrix(rnorm(100), 20), mine, 0.3, p = 5)"""
    report, _ = run(script)
    assert {site.function for site in report.sites} == {"pcalg::gaussCItest", "pcalg::skeleton"}
    assert {site.status for site in report.sites} == {"agrees"}


def test_the_command_says_that_it_runs_the_script(r, cli, write):
    assert "RUN an R script" in cli("migrate", "--help")[1]
    assert cli("migrate", write("m <- corpcor::cor2pcor(diag(3))", "a.R"), "--json", "m.json")[0] == 0
    assert json.loads(Path("m.json").read_text())["sites"][0]["status"] == "agrees"
    assert cli("migrate", write("m <- 1", "b.R"))[0] == 1
