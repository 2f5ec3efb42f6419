"""Admin pages for results: the full standings, downloads, fresh-seed checks and the archive."""

from django.contrib import messages
from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from competitions import jobs
from competitions.admin.competition_page import AdminVisit, competition_page
from competitions.api.downloads import download
from competitions.judging import fresh_seeds
from competitions.models import BackgroundJob, Batch, Ledger
from competitions.phases.lookup import chosen_phase
from competitions.setup import exports
from leaderboards import downloads, full_standings
from leaderboards.archive import making
from leaderboards.models import Board
from leaderboards.refreshing import organizers_tally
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
    tally = organizers_tally(phase)
    tables = full_standings.tops(phase, tally, MAX_ROWS)
    upgrades = board.values_list("rank_changes", flat=True).first()
    return visit.render(
        "standings", f"Standings of {phase}", phase=phase, tally=tally, tables=tables, upgrades=upgrades
    )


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
    phase = chosen_phase(competition, query.get("phase"))
    if name not in downloads.LISTS:
        if name not in [table.key for table in full_standings.tables(phase)]:
            raise Http404
        filename = f"{competition.slug}-{phase.slug}-{name}.{form}"
    if not downloads.is_large(competition, name, phase):
        return download(downloads.content(competition, name, form, phase.pk), filename)
    job = jobs.request(competition, filename, downloads.content, name, form, phase.pk)
    return redirect("admin:competition-job", competition.slug, job.pk)


@competition_page("jobs/<int:id>/", "job")
def job_page(visit: AdminVisit, id: int) -> FileResponse | HttpResponse:
    job = visit.competition.jobs.defer("compressed_output").filter(pk=id).first()
    if job is None:
        messages.warning(visit.request, "That file is no longer kept. Ask for it again.")
        return redirect("admin:competition-afterwards", visit.competition.slug)
    if "file" in visit.request.GET and job.state == BackgroundJob.State.DONE:
        return download(job.output, job.title)
    return visit.render("job", job.title, tab="afterwards", job=job)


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
            if not downloads.is_large(competition, "submissions", competition.phases.all()[0]):
                making.make(competition)
                return visit.done("Made the public archive. The rules page links to it.")
            job = jobs.request(competition, f"{competition.slug}-archive.zip", making.make)
            then = reverse("admin:competition-job", args=[competition.slug, job.pk])
            return visit.done("Started the public archive. The rules page will link to it.", then)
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
