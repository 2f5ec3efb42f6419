"""Admin pages for results: the full standings, downloads, fresh-seed checks and the archive."""

import json

from django.contrib import messages
from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import redirect

from competitions.admin.competition_page import AdminVisit, competition_page
from competitions.api.downloads import download
from competitions.judging import fresh_seeds
from competitions.models import Batch, Ledger
from competitions.phases.lookup import chosen_phase
from competitions.setup import exports
from competitions.teams.rosters.safe_csv import as_csv
from leaderboards import downloads, recomputing
from leaderboards.archive import making
from leaderboards.models import Board
from scoring.plugin import SettingsError

MAX_ROWS = 100


@competition_page("standings/", "standings")
def standings(visit: AdminVisit) -> HttpResponse:
    phase = chosen_phase(visit.competition, visit.request.GET.get("phase"))
    board = Board.objects.filter(phase=phase)
    if visit.action == "seen":
        Ledger.lock(visit.competition.pk)
        board.update(rank_changes=None)
        return visit.done(f"Dismissed the changed ranks of {phase}.", visit.request.get_full_path())
    teams = visit.competition.teams.in_bulk()
    tables = [
        (table, len(rows), [(rank, teams[row.team], row) for rank, row in rows[:MAX_ROWS]])
        for table, rows in recomputing.standings(phase)
    ]
    upgrades = board.values_list("rank_changes", flat=True).first()
    return visit.render("standings", f"Standings of {phase}", phase=phase, tables=tables, upgrades=upgrades)


@competition_page("downloads/<slug:name>.<slug:form>", "download")
def download_file(visit: AdminVisit, name: str, form: str) -> FileResponse | HttpResponse:
    competition, query = visit.competition, visit.request.GET
    filename = f"{competition.slug}-{name}.{form}"
    if name == "competition" and form in ("toml", "zip"):
        with_seeds = "seeds" in query
        if form == "zip":
            try:
                content = exports.export_zip(competition, with_seeds=with_seeds)
            except SettingsError as error:
                messages.error(visit.request, str(error))
                return redirect("admin:competition-afterwards", competition.slug)
        else:
            content = exports.export(competition, with_seeds=with_seeds).to_toml().encode()
        return download(content, f"{competition.slug}{'-with-seeds' * with_seeds}.{form}")
    if form not in ("csv", "json"):
        raise Http404
    if name in ("teams", "members", "submissions"):
        rows = getattr(downloads, name)(competition)
    elif table := downloads.tables(phase := chosen_phase(visit.competition, query.get("phase"))).get(name):
        rows, filename = downloads.standings(table), f"{competition.slug}-{phase.slug}-{name}.{form}"
    else:
        raise Http404
    if form == "json":
        document = {"version": 1, "competition": competition.slug, "rows": rows}
        return download(json.dumps(document, indent=1, ensure_ascii=False).encode(), filename)
    header = list(dict.fromkeys(key for row in rows for key in row)) or ["team"]
    return download(as_csv([header, *([row.get(key) for key in header] for row in rows)]), filename)


@competition_page("afterwards/", "afterwards")
def afterwards(visit: AdminVisit) -> HttpResponse:
    competition = visit.competition
    match visit.action:
        case "fresh_seeds":
            batch = fresh_seeds.start(chosen_phase(visit.competition, visit.request.POST.get("phase")))
            return visit.done(f"Started {batch}.", batch)
        case "reveal_seeds":
            making.reveal_seeds(competition)
            effect = "No phase can ever open again, and any hidden seeds become public."
            visit.confirm("Reveal the seeds?", effect, button="Reveal the seeds", is_grave=True)
            return visit.done("Revealed the seeds. You can now make the public archive.")
        case "archive":
            effect = "Anybody who can see the competition can then download it from the rules page."
            visit.confirm("Make the public archive?", effect, button="Make the archive")
            making.make(competition)
            return visit.done("Made the public archive. The rules page links to it.")
    phases = list(competition.phases.all())
    return visit.render(
        "afterwards",
        "Afterwards",
        seeded=[phase for phase in phases if fresh_seeds.on_seeds(phase).exists()],
        checks=Batch.objects.filter(phase__competition=competition, kind=Batch.Kind.FRESH_SEEDS),
        obstacles=list(making.obstacles(competition)),
        has_open_seeds=all(phase.has_open_seeds for phase in phases),
        newer=Ledger.objects.get(pk=competition.pk).length - competition.archived_length,
    )
