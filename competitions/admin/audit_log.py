"""The page of the audit log."""

from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpResponse

from competitions.admin.competition_page import AdminVisit, competition_page

PAGE_ROWS = 100


@competition_page("audit/", "audit")
def audit_log(visit: AdminVisit) -> HttpResponse:
    query = visit.request.GET.get("q", "")
    matches = visit.competition.audit.filter(Q(what__icontains=query) | Q(who__icontains=query))
    page = Paginator(matches, PAGE_ROWS).get_page(visit.request.GET.get("page"))
    return visit.render("audit", "Audit log", q=query, page=page)
